/* One small program that tries each primitive, as plain data: its source, the questions that it is
 * asked and the judgement of its answers. */
#ifndef CLP_PROBE_H
#define CLP_PROBE_H

#include "recipe/recipe.h"

#define CLP_PROBE_ITEMS 64 /* in work-groups of any power of two */
#define CLP_PROBE_LANES 16
#define CLP_PROBE_ROWS 18

typedef struct clp_question {
    uint32_t words[CLP_PROBE_LANES];
    float floats[CLP_PROBE_LANES]; /* around the range of a half */
    uint32_t reciprocal[2], divisor;
} clp_question;

typedef struct clp_probe {
    clp_question questions[CLP_PROBE_ITEMS];
    uint32_t answers[CLP_PROBE_ITEMS][CLP_PROBE_ROWS][CLP_PROBE_LANES];
} clp_probe;

/* It has the portable form of what the device's facts distrust. Its one kernel takes the questions
 * and the answers. */
void clp_probe_recipe(const clp_device_facts *device, clp_recipe *recipe);

void clp_probe_ask(clp_probe *probe);

/* The primitives, as bits, that gave a wrong answer. */
unsigned clp_probe_judge(const clp_device_facts *device, const clp_probe *probe);

#endif
