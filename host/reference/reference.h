/* The definition of every result, in plain loops. */
#ifndef CLP_REFERENCE_H
#define CLP_REFERENCE_H

#include "problem/layer.h"

#include <clpool/reference.h>

/* What one output element must be. */
typedef struct clp_expected {
    union {
        double real; /* before rounding to the output's type */
        int64_t integer;
    };
    float tolerance;   /* floats, less the unit in the last place; infinite if anything may come */
    bool may_overflow; /* a binary32 intermediate can reach infinity */
} clp_expected;

/* Output element `at` of the dense output. `index` receives a max pool's index. */
clp_expected clp_reference_element(const clp_layer *layer, const void *input, int64_t at,
                                   int64_t *index);

void clp_reference_run(const clp_layer *layer, const void *input, void *output, void *indices);

/* The report may be NULL. */
clpool_status clp_verify(const clp_layer *layer, const void *input, const void *output,
                         const void *indices, clpool_verify_report *report, clpool_error *error);

/* The reference's answers, kept for comparing many results on one input. */
typedef struct clp_answers {
    clp_expected *values;
    int64_t *indices;
} clp_answers;

clpool_status clp_answers_make(const clp_layer *layer, const void *input, clp_answers *answers,
                               clpool_error *error);
clpool_status clp_answers_verify(const clp_layer *layer, const clp_answers *answers,
                                 const void *output, const void *indices, clpool_error *error);
void clp_answers_free(clp_answers *answers);

/* Refuses a host pointer that is NULL where its tensor has bytes, or misaligned for its elements.
 */
clpool_status clp_check_host_tensors(const clp_layer *layer, const void *input, const void *output,
                                     const void *indices, clpool_error *error);

#endif
