/* The axes and output shape of any operator but a pool. */
#include "base/arithmetic.h"
#include "problem/validate.h"

#include <inttypes.h>
#include <string.h>

static clpool_status gather_axes(const clpool_problem *problem, unsigned *axes, clpool_error *error)
{
    if (problem->axis_count < 0 || problem->axis_count > CLPOOL_MAX_RANK)
        return CLP_REFUSE(error, "'axes' has %d entries, outside 0 to %d", problem->axis_count,
                          CLPOOL_MAX_RANK);
    *axes = problem->has_axes ? 0 : (1U << problem->rank) - 1;
    for (int i = 0; i < problem->axis_count; i++) {
        const int32_t axis = problem->axes[i];
        if (axis < -problem->rank || axis >= problem->rank)
            return CLP_REFUSE(error, "'axes' has %d, outside a tensor of rank %d", axis,
                              problem->rank);
        *axes |= 1U << (axis < 0 ? axis + problem->rank : axis);
    }
    return CLPOOL_OK;
}

static clpool_status check_one_axis(const clp_layer *layer, int reduced, clpool_error *error)
{
    if (!layer->problem.has_axes && reduced > 1)
        return CLP_REFUSE(error,
                          "%s takes exactly one axis, and 'axes' is all unless you give one, as "
                          "in axes=-1",
                          layer->op->name);
    if (layer->problem.rank == 0)
        return CLP_REFUSE(error, "%s takes exactly one axis, and a scalar has no axes",
                          layer->op->name);
    if (reduced != 1)
        return CLP_REFUSE(error, "'axes' names %d axes: %s takes exactly one", reduced,
                          layer->op->name);
    return CLPOOL_OK;
}

static clpool_status check_k(const clpool_problem *problem, int axis, clpool_error *error)
{
    if (!problem->has_k)
        return CLP_REFUSE(error, "top_k needs 'k', the number of results along its axis");
    if (problem->k < 0 || problem->k > problem->shape[axis])
        return CLP_REFUSE(
            error, "'k' is %" PRId64 ": it must be from 0 to %" PRId64 ", the size of axis %d",
            problem->k, problem->shape[axis], axis);
    return CLPOOL_OK;
}

clpool_status clp_resolve_reduction(clp_layer *layer, clpool_error *error)
{
    clpool_problem *problem = &layer->problem;
    clpool_problem_info *info = &layer->info;
    CLP_TRY(gather_axes(problem, &layer->reduced_axes, error));
    const int reduced = clp_bit_count(layer->reduced_axes);
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    if (clp_layer_is(layer, CLP_TAKES_ONE_AXIS))
        CLP_TRY(check_one_axis(layer, reduced, error));

    problem->has_axes = reduced != problem->rank;
    problem->axis_count = 0;
    memset(problem->axes, 0, sizeof problem->axes);
    bool empty = false;
    for (int axis = 0; axis < problem->rank; axis++) {
        const bool is_reduced = (layer->reduced_axes >> axis) & 1;
        if (is_reduced && problem->has_axes)
            problem->axes[problem->axis_count++] = axis;
        if (!is_reduced || clp_layer_is(layer, CLP_KEEPS_SHAPE)) {
            info->output_shape[info->output_rank++] = problem->shape[axis];
        } else if (clp_layer_is(layer, CLP_RANKS)) {
            CLP_TRY(check_k(problem, axis, error));
            info->output_shape[info->output_rank++] = problem->k;
        } else if (problem->keep_dims) {
            info->output_shape[info->output_rank++] = 1;
        }
        empty |= is_reduced && problem->shape[axis] == 0;
    }
    const bool integer_mean =
        clp_layer_is(layer, CLP_AVERAGES) && !clp_type_in(info->output_type, CLP_FLOATS);
    if (empty && (gives_index || integer_mean))
        return CLP_REFUSE(error, "an empty %s of %s has no value: a reduced axis has size 0",
                          layer->op->name, clp_type(problem->type)->name);
    return CLPOOL_OK;
}
