#include "reference/window.h"

#include "base/arithmetic.h"
#include "problem/validate.h"

#include <math.h>

static int64_t padding_before(const clpool_problem *problem, int i, int64_t input, int64_t span,
                              int64_t *after)
{
    if (problem->pad == CLPOOL_PAD_EXPLICIT) {
        *after = problem->pad_after[i];
        return problem->pad_before[i];
    }
    const int64_t last_start = (input - 1) / problem->stride[i] * problem->stride[i];
    const int64_t total = clp_max(0, last_start + span - input);
    *after = problem->pad == CLPOOL_PAD_SAME ? total - total / 2 : total / 2;
    return total - *after;
}

/* Returns the number of taps inside the input or its declared padding. */
static int64_t place_kernel(const clpool_problem *problem, int axis, int64_t output, clp_box *box)
{
    const int i = axis - clp_first_spatial_axis(problem);
    const int64_t input = problem->shape[axis];
    const int64_t kernel = problem->kernel[i];
    const int64_t dilation = clp_max(problem->dilation[i], 1);
    int64_t after;
    const int64_t start = output * problem->stride[i] -
                          padding_before(problem, i, input, dilation * (kernel - 1) + 1, &after);
    const int64_t skipped = start < 0 ? clp_ceil_div(-start, dilation) : 0;
    box->first[axis] = start + skipped * dilation;
    box->step[axis] = dilation;
    box->count[axis] = clp_min(kernel, clp_ceil_div(input - start, dilation)) - skipped;
    return clp_min(kernel, clp_ceil_div(input + after - start, dilation));
}

static bool is_spatial_axis(const clpool_problem *problem, int axis)
{
    return axis != 0 && axis != clp_channel_axis(problem);
}

static int64_t adaptive_outputs(const clpool_problem *problem, int axis)
{
    return problem->global ? 1 : problem->adaptive[axis - clp_first_spatial_axis(problem)];
}

int64_t clp_place_window(const clpool_problem *problem, int axis, int64_t window, clp_box *box)
{
    const int64_t input = problem->shape[axis];
    const bool is_spatial = is_spatial_axis(problem, axis);
    box->first[axis] = window;
    box->step[axis] = box->count[axis] = 1;
    if (problem->depth && axis == clp_channel_axis(problem)) {
        box->first[axis] = window * problem->depth;
        box->count[axis] = problem->depth;
    } else if (is_spatial && clp_any_spatial(problem->kernel)) {
        const int64_t with_padding = place_kernel(problem, axis, window, box);
        if (problem->count_pad)
            return with_padding;
    } else if (is_spatial && !problem->depth) {
        const int64_t outputs = adaptive_outputs(problem, axis);
        box->first[axis] = window * input / outputs;
        box->count[axis] = clp_ceil_div((window + 1) * input, outputs) - box->first[axis];
    }
    return box->count[axis];
}

void clp_windows_over(const clpool_problem *problem, int axis, int64_t place, int64_t *first,
                      int64_t *last)
{
    const int64_t input = problem->shape[axis];
    if (!is_spatial_axis(problem, axis) || problem->depth) {
        const bool is_deep = problem->depth && axis == clp_channel_axis(problem);
        *first = *last = is_deep ? place / problem->depth : place;
    } else if (clp_any_spatial(problem->kernel)) {
        const int i = axis - clp_first_spatial_axis(problem);
        const int64_t span = clp_max(problem->dilation[i], 1) * (problem->kernel[i] - 1) + 1;
        int64_t after;
        const int64_t padded = place + padding_before(problem, i, input, span, &after);
        *first = clp_ceil_div(clp_max(padded - span + 1, 0), problem->stride[i]);
        *last = clp_min(*last, padded / problem->stride[i]);
    } else {
        *first = place * adaptive_outputs(problem, axis) / input;
        *last = clp_ceil_div((place + 1) * adaptive_outputs(problem, axis), input) - 1;
    }
}

static bool reduces(const clpool_problem *problem, int axis)
{
    for (int i = 0; i < problem->axis_count; i++)
        if (problem->axes[i] == axis)
            return true;
    return !problem->has_axes;
}

clp_box clp_box_of(const clp_layer *layer, int64_t output)
{
    const clpool_problem *problem = &layer->problem;
    const bool pools = clp_layer_is(layer, CLP_POOLS);
    const clp_tensor *pooled =
        &layer->tensors[clp_layer_is(layer, CLP_GOES_BACK) ? CLP_INPUT : CLP_OUTPUT];
    clp_box box = {.rank = problem->rank, .layer = layer, .elements = 1, .counted = 1};
    for (int axis = problem->rank - 1; axis >= 0; axis--) {
        const bool whole = !pools && reduces(problem, axis);
        const int64_t outputs = pools ? pooled->size[axis] : whole ? 1 : problem->shape[axis];
        const int64_t place = output % outputs;
        output /= outputs;
        box.first[axis] = place;
        box.step[axis] = 1;
        box.count[axis] = whole ? problem->shape[axis] : 1;
        box.counted *= pools ? clp_place_window(problem, axis, place, &box) : box.count[axis];
        box.elements *= box.count[axis];
    }
    box.present = box.elements;
    return box;
}

void clp_box_find_absent(clp_box *box, const clpool_tensors *tensors)
{
    if (!clp_layer_leaves_out(box->layer))
        return;
    box->tensors = tensors;
    int64_t absent = 0;
    CLP_FOR_EACH_ELEMENT (box, offset, ordinal)
        absent += clp_walk_is_absent(&walk, offset, ordinal);
    box->present -= absent;
    box->counted -= absent;
    box->tensors = absent ? tensors : NULL;
}

int64_t clp_box_index(const clp_layer *layer, const clp_box *box, int64_t ordinal)
{
    const clpool_problem *problem = &layer->problem;
    if (!clp_layer_is(layer, CLP_POOLS))
        return ordinal;
    int64_t index = 0;
    int64_t weight = 1;
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        const int64_t place = box->first[axis] + ordinal % box->count[axis] * box->step[axis];
        ordinal /= box->count[axis];
        if (problem->index_base == CLPOOL_INDEX_TENSOR || is_spatial_axis(problem, axis)) {
            index += place * weight;
            weight *= problem->shape[axis];
        }
    }
    return index;
}

int64_t clp_result_position(const clp_box *row, int64_t ordinal)
{
    const clp_layer *layer = row->layer;
    int64_t position = 0;
    for (int axis = 0; axis < row->rank; axis++)
        position = position * layer->info.output_shape[axis] +
                   (reduces(&layer->problem, axis) ? ordinal : row->first[axis]);
    return position;
}

clp_walk clp_walk_start(const clp_box *box)
{
    const int64_t *stride = box->layer->tensors[CLP_INPUT].stride;
    clp_walk walk = {.box = box, .length = 1};
    for (int axis = 0; axis < box->rank; axis++) {
        walk.offset += box->first[axis] * stride[axis];
        if (box->count[axis] > 1) {
            walk.run_axis = axis;
            walk.length = box->count[axis];
            walk.stride = box->step[axis] * stride[axis];
        }
    }
    return walk;
}

void clp_walk_next(clp_walk *walk)
{
    const clp_box *box = walk->box;
    const int64_t *stride = box->layer->tensors[CLP_INPUT].stride;
    walk->ordinal += walk->length;
    for (int axis = walk->run_axis - 1; axis >= 0; axis--) {
        const bool wraps = ++walk->place[axis] == box->count[axis];
        const int64_t move = (wraps ? 1 - box->count[axis] : 1) * box->step[axis];
        walk->offset += move * stride[axis];
        if (!wraps)
            return;
        walk->place[axis] = 0;
    }
}

int64_t clp_walk_offset_in(const clp_walk *walk, const clp_tensor *tensor, int64_t ordinal)
{
    const clp_box *box = walk->box;
    int64_t offset = 0;
    for (int axis = 0; axis < box->rank; axis++) {
        const int64_t steps = axis == walk->run_axis ? ordinal - walk->ordinal : walk->place[axis];
        if (tensor->size[axis] > 1)
            offset += (box->first[axis] + steps * box->step[axis]) * tensor->stride[axis];
    }
    return offset;
}

bool clp_walk_is_absent(const clp_walk *walk, int64_t offset, int64_t ordinal)
{
    const clp_layer *layer = walk->box->layer;
    const clpool_tensors *tensors = walk->box->tensors;
    if (!tensors)
        return false;
    const uint8_t *mask = tensors->mask;
    if (layer->problem.has_mask &&
        !mask[clp_walk_offset_in(walk, &layer->tensors[CLP_MASK], ordinal)])
        return true;
    return layer->problem.skip_nan &&
           isnan(clp_load_real(layer->problem.type, tensors->input, offset));
}
