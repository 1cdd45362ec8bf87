/* Judging results one at a time, and the verdict on them all. */
#ifndef CLP_REFERENCE_COMPARISON_H
#define CLP_REFERENCE_COMPARISON_H

#include "reference/reference.h"

typedef struct clp_comparison {
    const clp_layer *layer;
    const clpool_tensors *tensors;
    bool is_dense;
    clpool_verify_report report;
    char first_fault[128];
} clp_comparison;

clp_comparison clp_comparison_of(const clp_layer *layer, const clpool_tensors *tensors);

/* A sink, whose state is the comparison. */
void clp_compare(void *comparison, int64_t position, const clp_expected *want, int64_t companion);

clpool_status clp_verdict(const clp_comparison *comparison, clpool_error *error);

#endif
