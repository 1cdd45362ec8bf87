/* The cases of `clpool check`, and what became of them. */
#ifndef CLP_CLI_CHECK_H
#define CLP_CLI_CHECK_H

#include "cli/device.h"
#include "recipe/recipe.h"

#define CLP_MOST_CASES 256

typedef enum clp_case_outcome {
    CLP_CASE_RIGHT,
    CLP_CASE_WRONG,
    CLP_CASE_FAILED,  /* it did not build or run */
    CLP_CASE_SKIPPED, /* it is past the device's limits, or needs a library that is absent */
    CLP_CASE_OUTCOMES,
} clp_case_outcome;

typedef struct clp_case {
    const clp_variant *variant;
    const char *sample; /* in static storage */
    bool is_timed;      /* with a batch that is large enough for that */

    char problem[256]; /* as it ran */
    char choice[CLP_CHOICE_TEXT_SIZE];
    clp_case_outcome outcome;
    char detail[256]; /* of any other outcome than the first; it holds no path */
    double gbps, copy_gbps;
} clp_case;

/* In the order of the variants. */
typedef struct clp_cases {
    clp_case list[CLP_MOST_CASES];
    size_t count;
} clp_cases;

/* `wanted` is NULL for every variant, "cpu" or "gpu" for a family, or a variant's name. */
clpool_status clp_cases_list(const clp_device_facts *facts, const char *wanted, clp_cases *cases,
                             clpool_error *error);

void clp_check_print_table(const clp_cli_device *device, const clp_cases *cases);
clpool_status clp_check_print_json(const clp_cli_device *device, const clp_cases *cases,
                                   clpool_error *error);

/* Whether some ran, and none was wrong or failed. */
bool clp_cases_passed(const clp_cases *cases);

#endif
