/* Normalizations: a row's statistics first, and then each of its elements. */
#include "reference/folds.h"
#include "reference/fused.h"
#include "reference/reals.h"

#include <stdlib.h>

/* A softmax's bound is relative for the inputs that are this near the largest. */
#define NEAR_THE_PEAK 20

/* An element becomes (x / unit - centre) / divisor. A softmax's centre is its row's peak, and its
 * divisor the sum of the exponentials. */
typedef struct statistics {
    double unit;
    clp_pair centre, divisor;
} statistics;

static statistics exponential_statistics(const clp_reals *row)
{
    int64_t winner;
    const double peak = clp_extreme_of(row, false, &winner);
    /* An infinite peak less itself makes the whole row NaN. */
    return (statistics){1, {peak, 0}, clp_sum_of_exponentials(row, peak)};
}

/* Even an eps that vanishes in these units keeps 0 from being divided by 0. */
static double root_with_eps(const clp_reals *row, clp_pair squares, double unit)
{
    const double eps = row->layer->eps, least = eps > 0 ? fmax(eps / unit / unit, DBL_MIN) : 0;
    const clp_pair mean = clp_pair_over(squares, (double)row->box->present);
    const clp_pair sum = clp_two_sum(mean.high, least);
    return clp_pair_root(clp_corrected(sum.high, sum.low + mean.low));
}

static statistics statistics_of(const clp_reals *row)
{
    const clpool_op op = row->layer->problem.op;
    if (op == CLPOOL_OP_SOFTMAX || op == CLPOOL_OP_LOG_SOFTMAX)
        return exponential_statistics(row);
    const double eps = row->layer->eps;
    const double unit = clp_unit_of(row, op == CLPOOL_OP_L2_NORMALIZE ? eps : sqrt(eps));
    if (op == CLPOOL_OP_LAYER_NORM) {
        const clp_moments moments = clp_moments_of(row, unit);
        return (statistics){unit, moments.mean, {root_with_eps(row, moments.squares, unit), 0}};
    }
    const clp_pair squares = clp_sum_of_powers(row, unit, 2);
    if (op == CLPOOL_OP_RMS_NORM)
        return (statistics){unit, {0, 0}, {root_with_eps(row, squares, unit), 0}};
    const double norm = clp_pair_root(squares);
    return (statistics){unit, {0, 0}, {norm < eps / unit ? eps / unit : norm, 0}};
}

static clp_expected softmax_of(const clp_layer *layer, const statistics *row, double x)
{
    const double value = clp_exponential(x, row->centre.high) / row->divisor.high;
    const bool is_relative = row->centre.high - x <= NEAR_THE_PEAK || isinf(x);
    return clp_expect(layer, value, clp_precision_of(layer)->bound * (is_relative ? value : 1));
}

static double normalized_of(const clp_layer *layer, const statistics *row, double x)
{
    if (layer->problem.op == CLPOOL_OP_LOG_SOFTMAX)
        return x - row->centre.high - clp_pair_log(row->divisor);
    return (x / row->unit - row->centre.high - row->centre.low) / row->divisor.high;
}

/* A bias can bring back into range a product that left it. */
static double weighted(double x, double weight, double bias)
{
    const double value = x * weight + bias;
    return isfinite(value) ? value : 2 * (x / 2 * weight + bias / 2);
}

static clp_expected scaled_of(const clp_walk *walk, const clpool_tensors *tensors,
                              const statistics *row, double x, int64_t ordinal)
{
    const clp_layer *layer = walk->box->layer;
    /* Adding -0 changes no value, not even a zero's sign. */
    const double bias = layer->op->state == CLP_STATE_EXPONENTIALS
                            ? -0.0
                            : clp_operand_at(walk, tensors, CLP_BIAS, ordinal, -0.0);
    const double value = weighted(normalized_of(layer, row, x),
                                  clp_operand_at(walk, tensors, CLP_WEIGHT, ordinal, 1), bias);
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
    const double divisor = found.divisor.high * found.unit;
    const bool is_softmax = problem->op == CLPOOL_OP_SOFTMAX;
    const bool may_show = layer->op->state == CLP_STATE_EXPONENTIALS ||
                          !(divisor > ldexp(clp_precision_of(layer)->smallest, 60));
    const bool hangs_on_subnormals =
        clp_flushable(from, divisor) > 0 || (fused->has_subnormal && may_show);
    CLP_FOR_EACH_ELEMENT (row, offset, ordinal) {
        const double x = clp_real_at(from, from->box == row ? offset : ordinal);
        clp_expected result = is_softmax ? softmax_of(layer, &found, x)
                                         : scaled_of(&walk, tensors, &found, x, ordinal);
        result.tolerance = fmin(result.tolerance + fused->allowance, DBL_MAX);
        result.excuse = hangs_on_subnormals ? INFINITY : 0;
        if (clp_walk_is_absent(&walk, offset, ordinal))
            result = clp_expect_copy(layer, is_softmax ? 0 : -INFINITY);
        sink.take(sink.state, clp_walk_offset_in(&walk, &dense, ordinal), &result,
                  problem->keep_sum ? clp_companion_of(x) : 0);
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
