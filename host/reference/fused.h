/* What a fused layer normalizes in place of its input. */
#ifndef CLP_REFERENCE_FUSED_H
#define CLP_REFERENCE_FUSED_H

#include "reference/window.h"

typedef struct clp_fused_row {
    /* In row order: a norm's sums, or a softmax's logits less their peak. The caller frees them. */
    double *values;
    double allowance;   /* what rounding the logits adds to a softmax's bound */
    bool has_subnormal; /* that a device may flush, and that could show */
} clp_fused_row;

/* False if it had no memory. */
bool clp_fuse_row(const clpool_tensors *tensors, const clp_box *row, clp_fused_row *fused);

/* An operand's value at an element of the walk's run, or `otherwise` if the layer lacks it. */
double clp_operand_at(const clp_walk *walk, const clpool_tensors *tensors, clp_role role,
                      int64_t ordinal, double otherwise);

#endif
