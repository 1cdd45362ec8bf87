#include "reference/fused.h"

#include "problem/validate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Two factors of this bring any product of doubles into range. */
#define SHRINK 0x1p-513

/* An operand with fewer axes than the input has those of a row. */
double clp_operand_at(const clp_walk *walk, const clpool_tensors *tensors, clp_role role,
                      int64_t ordinal, double otherwise)
{
    const clp_tensor *operand = &walk->box->layer->tensors[role];
    if (!operand->type)
        return otherwise;
    const bool broadcasts = operand->rank == walk->box->rank;
    return clp_load_real(operand->type, clp_origin(tensors, role),
                         broadcasts ? clp_walk_offset_in(walk, operand, ordinal) : ordinal);
}

static bool is_subnormal(const clp_layer *layer, double x)
{
    return x != 0 && fabs(x) < (layer->is_wide ? DBL_MIN : FLT_MIN);
}

/* Adding two floats as doubles, and then rounding, gives their sum as floats. */
static void add_up(const clpool_tensors *tensors, const clp_box *row, clp_fused_row *fused)
{
    const clp_layer *layer = row->layer;
    CLP_FOR_EACH_ELEMENT (row, offset, ordinal) {
        double sum = clp_load_real(layer->problem.type, tensors->input, offset);
        for (clp_role role = CLP_RESIDUAL; role <= CLP_SHIFT; role++) {
            const double term = clp_operand_at(&walk, tensors, role, ordinal, -0.0);
            fused->has_subnormal |= is_subnormal(layer, sum) || is_subnormal(layer, term);
            sum = clp_in_working_precision(layer, sum + term);
        }
        fused->values[ordinal] = clp_rounded_to(layer->problem.type, sum);
    }
}

/* Works them out times `shrink` squared. Returns false if one overflowed. */
static bool find_logits(const clpool_tensors *tensors, const clp_box *row, double shrink,
                        clp_fused_row *fused)
{
    const clp_layer *layer = row->layer;
    const double beta = layer->beta * shrink;
    double peak = -INFINITY, largest = 0;
    CLP_FOR_EACH_ELEMENT (row, offset, ordinal) {
        fused->values[ordinal] = -INFINITY;
        if (clp_walk_is_absent(&walk, offset, ordinal))
            continue;
        const double x = clp_load_real(layer->problem.type, tensors->input, offset);
        const double bias = clp_operand_at(&walk, tensors, CLP_BIAS, ordinal, 0) * shrink * shrink;
        const double size = fabs(beta * (x * shrink)) + fabs(bias);
        if (isinf(size) && isfinite(x) && isfinite(bias))
            return false;
        fused->values[ordinal] = fma(beta, x * shrink, bias);
        fused->has_subnormal |= is_subnormal(layer, x) && !is_subnormal(layer, x * layer->beta);
        largest = isfinite(size) ? fmax(largest, size) : largest;
        peak = fmax(peak, fused->values[ordinal]);
    }
    for (int64_t at = 0; at < row->elements; at++)
        fused->values[at] = (fused->values[at] - peak) / shrink / shrink;
    fused->allowance = largest * (layer->is_wide ? 0x1p-51 : 0x1p-22) / shrink / shrink;
    return true;
}

bool clp_fuse_row(const clpool_tensors *tensors, const clp_box *row, clp_fused_row *fused)
{
    *fused = (clp_fused_row){.values = calloc((size_t)row->elements, sizeof *fused->values)};
    if (!fused->values)
        return false;
    if (row->layer->op->state != CLP_STATE_EXPONENTIALS)
        add_up(tensors, row, fused);
    else if (!find_logits(tensors, row, 1, fused))
        find_logits(tensors, row, SHRINK, fused);
    return true;
}
