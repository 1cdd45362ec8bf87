/* A reduction's kept and reduced axes, in the order of its input's memory. A depth pool reduces
 * groups of channels, and any other pool that comes here its whole plane. */
#include "base/arithmetic.h"
#include "problem/validate.h"
#include "recipe/steps/geometry.h"

static bool is_reduced(const clp_layer *layer, int axis)
{
    if (!clp_layer_is(layer, CLP_POOLS))
        return (layer->reduced_axes >> axis) & 1;
    return !layer->problem.depth && axis != 0 && axis != clp_channel_axis(&layer->problem);
}

static void gather_axes(const clp_layer *layer, const int64_t *position, clp_reduction *reduction)
{
    const clpool_problem *problem = &layer->problem;
    const clp_tensor *tensors = layer->tensors;
    const clp_role indices = clp_layer_is(layer, CLP_GIVES_INDEX) ? CLP_OUTPUT : CLP_INDICES;
    const bool keeps_rank = tensors[CLP_OUTPUT].rank == problem->rank;
    int output_axis = tensors[CLP_OUTPUT].rank;
    for (int i = problem->rank - 1; i >= 0; i--) {
        const bool reduced = is_reduced(layer, i);
        output_axis -= keeps_rank || !reduced;
        clp_dimension axis = clp_input_axis(layer, i);
        axis.stride[CLP_POSITIONS] = position[i];
        if (problem->depth && i == clp_channel_axis(problem)) {
            axis.size = problem->depth;
            clp_axes_add(&reduction->reduced, axis);
            axis.size = layer->out_channels;
            for (int kind = 0; kind < CLP_STRIDE_KINDS; kind++)
                axis.stride[kind] *= problem->depth;
        }
        if (!reduced || clp_layer_is(layer, CLP_GIVES_ROWS)) {
            axis.stride[CLP_OUTPUT] = tensors[CLP_OUTPUT].stride[output_axis];
            axis.stride[CLP_INDICES] = tensors[indices].stride[output_axis];
        }
        clp_axes_add(reduced ? &reduction->reduced : &reduction->kept, axis);
    }
}

static int64_t distance_at(const clp_axes *axes, int index)
{
    return axes->rank ? clp_distance_along(&axes->axis[index]) : INT64_MAX;
}

/* The batch is the first axis, where that is outermost in memory too. */
static void mark_batch(const clp_layer *layer, clp_reduction *reduction)
{
    clp_axes *own = is_reduced(layer, 0) ? &reduction->reduced : &reduction->kept;
    const clp_axes *other = is_reduced(layer, 0) ? &reduction->kept : &reduction->reduced;
    const clp_dimension batch = {.size = layer->problem.shape[0],
                                 .stride = {layer->tensors[CLP_INPUT].stride[0]}};
    if (!own->rank)
        return;
    const int64_t farthest = distance_at(own, own->rank - 1);
    own->axis[own->rank - 1].holds_batch =
        clp_distance_along(&batch) >= farthest &&
        (!other->rank || farthest >= distance_at(other, other->rank - 1));
}

/* Along an axis of one element, any stride will do, and 1 is the quickest. */
static void settle_unit_axis(clp_dimension *axis)
{
    for (int role = CLP_INPUT; role <= CLP_INDICES && axis->size <= 1; role++)
        axis->stride[role] = 1;
}

clp_reduction clp_reduction_of(const clp_layer *layer, const int64_t *position)
{
    clp_reduction reduction = {0};
    clp_axes *kept = &reduction.kept, *reduced = &reduction.reduced;
    gather_axes(layer, position, &reduction);
    reduction.outputs = clp_axes_size(kept, 0);
    reduction.count = clp_axes_size(reduced, 0);
    if (!layer->info.output_elements)
        reduction.outputs = 0;
    if (!reduction.outputs || !reduction.count) {
        /* Nothing is read, so the output sets the order. */
        *reduced = (clp_axes){.rank = 1};
        kept->rank *= reduction.outputs != 0;
        for (int i = 0; i < kept->rank; i++)
            kept->axis[i].stride[CLP_INPUT] = kept->axis[i].stride[CLP_OUTPUT];
    }
    clp_axes_sort(kept);
    /* A position is a place in row order. */
    if (!layer->problem.indices)
        clp_axes_sort(reduced);
    mark_batch(layer, &reduction);
    /* One channel with a pitch is a column. */
    reduction.along_rows = distance_at(reduced, 0) < distance_at(kept, 0) &&
                           (distance_at(reduced, 0) == 1 || layer->problem.has_in_strides);
    if (!kept->rank && !reduced->rank && layer->problem.rank)
        reduction.along_rows = reduction.outputs && is_reduced(layer, 0);
    clp_axes_merge(kept, 2);
    clp_axes_merge(reduced, 1);
    settle_unit_axis(&kept->axis[0]);
    settle_unit_axis(&reduced->axis[0]);
    return reduction;
}
