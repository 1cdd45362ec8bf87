/* Normalizations: a row's statistics first, and then each of its elements. */
#include "reference/folds.h"
#include "reference/fused.h"
#include "reference/reals.h"

#include <stdlib.h>

/* A softmax's bound is relative for the inputs that are this near the largest. */
#define NEAR_THE_PEAK 20

/* An element becomes (x - centre - fine_centre) / divisor, or e to that power. */
typedef struct statistics {
    clp_real centre, fine_centre, divisor;
} statistics;

static statistics exponential_statistics(const clp_reals *row)
{
    int64_t winner;
    const clp_real peak = clp_extreme_of(row, false, &winner);
    /* An infinite peak less itself makes the whole row NaN. */
    return (statistics){peak, logl(clp_sum_of_exponentials(row, peak)), 1};
}

static statistics statistics_of(const clp_reals *row)
{
    const clpool_op op = row->layer->problem.op;
    const clp_real eps = row->layer->eps, count = row->box->present;
    if (op == CLPOOL_OP_SOFTMAX || op == CLPOOL_OP_LOG_SOFTMAX)
        return exponential_statistics(row);
    if (op == CLPOOL_OP_LAYER_NORM) {
        const clp_moments moments = clp_moments_of(row);
        return (statistics){moments.first, moments.rest, sqrtl(moments.squares / count + eps)};
    }
    const clp_real squares = clp_sum_of_powers(row, 1, 2);
    if (op == CLPOOL_OP_RMS_NORM)
        return (statistics){0, 0, sqrtl(squares / count + eps)};
    return (statistics){0, 0, sqrtl(squares) < eps ? eps : sqrtl(squares)};
}

static clp_expected softmax_of(const clp_layer *layer, const statistics *row, clp_real x)
{
    const clp_real value = clp_exponential(layer, x - row->centre - row->fine_centre);
    const bool is_relative = row->centre - x <= NEAR_THE_PEAK || isinf(x);
    return clp_expect(layer, value, clp_precision_of(layer)->bound * (is_relative ? value : 1));
}

static clp_expected scaled_of(const clp_walk *walk, const clpool_tensors *tensors,
                              const statistics *row, clp_real x, int64_t ordinal)
{
    const clp_layer *layer = walk->box->layer;
    const clp_real normalized = (x - row->centre - row->fine_centre) / row->divisor;
    /* Adding -0 changes no value, not even a zero's sign. */
    const double bias = layer->op->state == CLP_STATE_EXPONENTIALS
                            ? -0.0
                            : clp_operand_at(walk, tensors, CLP_BIAS, ordinal, -0.0);
    const clp_real value =
        normalized * clp_operand_at(walk, tensors, CLP_WEIGHT, ordinal, 1) + bias;
    return clp_expect(layer, value, clp_mixed_bound(layer, value));
}

/* `from` is the row of the input, or else the fused row as a tensor of its own. */
static void map_row(const clp_reals *from, const clp_fused_row *fused,
                    const clpool_tensors *tensors, const clp_box *row, clp_sink sink)
{
    const clp_layer *layer = row->layer;
    const clpool_problem *problem = &layer->problem;
    const clp_tensor dense =
        clp_tensor_make(CLP_OUTPUT, problem->type, problem->rank, problem->shape, NULL);
    const statistics found = statistics_of(from);
    const bool is_softmax = problem->op == CLPOOL_OP_SOFTMAX;
    const bool may_show = layer->op->state == CLP_STATE_EXPONENTIALS ||
                          !(found.divisor > ldexp(clp_precision_of(layer)->smallest, 60));
    const bool hangs_on_subnormals =
        clp_flushable(from, found.divisor) > 0 || (fused->has_subnormal && may_show);
    CLP_FOR_EACH_ELEMENT (row, offset, ordinal) {
        const clp_real x = clp_real_at(from, fused->values ? ordinal : offset);
        clp_expected result = is_softmax ? softmax_of(layer, &found, x)
                                         : scaled_of(&walk, tensors, &found, x, ordinal);
        result.tolerance = fmin(result.tolerance + fused->allowance, DBL_MAX);
        result.excuse = hangs_on_subnormals ? INFINITY : 0;
        if (clp_walk_is_absent(&walk, offset, ordinal))
            result = clp_expect_copy(layer, is_softmax ? 0 : -INFINITY);
        sink.take(sink.state, clp_walk_offset_in(&walk, &dense, ordinal), &result,
                  problem->keep_sum ? clp_companion_of((double)x) : 0);
    }
}

bool clp_normalize(const clp_layer *layer, const clpool_tensors *tensors, const clp_box *row,
                   clp_sink sink)
{
    clp_fused_row fused = {0};
    if (!clp_layer_fuses(layer) && !layer->problem.has_beta) {
        map_row(&(clp_reals){layer, tensors->input, row}, &fused, tensors, row, sink);
        return true;
    }
    if (!clp_fuse_row(tensors, row, &fused))
        return false;
    clp_layer alone = *layer;
    alone.problem.type = CLPOOL_TYPE_F64;
    alone.tensors[CLP_INPUT] = clp_tensor_make(CLP_INPUT, CLPOOL_TYPE_F64, 1, &row->elements, NULL);
    const clp_box whole = {.rank = 1,
                           .step = {1},
                           .count = {row->elements},
                           .layer = &alone,
                           .elements = row->elements,
                           .present = row->elements};
    map_row(&(clp_reals){&alone, fused.values, &whole}, &fused, tensors, row, sink);
    free(fused.values);
    return true;
}
