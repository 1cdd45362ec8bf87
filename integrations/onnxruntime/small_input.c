#include "small_input.h"

#include <string.h>

/* Before it, the CPU provider's count_include_pad counts taps beyond the padding too. */
#define OPSET_WITHOUT_OVERHANG 19

typedef struct window {
    int64_t kernel[CLPOOL_MAX_SPATIAL], strides[CLPOOL_MAX_SPATIAL];
    int64_t dilations[CLPOOL_MAX_SPATIAL], pads[2 * CLPOOL_MAX_SPATIAL];
} window;

/* Points the list at a copy that may be changed. */
static void own_list(clpool_list *list, size_t count, int64_t usual, int64_t *copy)
{
    for (size_t i = 0; i < count; i++)
        copy[i] = i < list->count ? list->values[i] : usual;
    *list = (clpool_list){copy, count};
}

/* The CPU provider truncates a negative quotient toward zero, so a window that overhangs the input
 * by less than one stride gives one result, and by less than two, none. */
static bool fit_windows(clpool_onnx_node *node, const clpool_tensor *input, window *own,
                        unsigned *empty_axes)
{
    const size_t spatial = node->kernel_shape.count;
    if ((size_t)input->rank != spatial + 2 || strstr(node->auto_pad, "SAME"))
        return false;
    own_list(&node->kernel_shape, spatial, 1, own->kernel);
    own_list(&node->strides, spatial, 1, own->strides);
    own_list(&node->dilations, spatial, 1, own->dilations);
    own_list(&node->pads, 2 * spatial, 0, own->pads);
    node->auto_pad = NULL;
    for (size_t i = 0; i < spatial; i++) {
        const size_t axis = i + (node->channels_last ? 1 : 2);
        const int64_t padded = input->shape[axis] + own->pads[i] + own->pads[spatial + i];
        const int64_t overhang = own->dilations[i] * (own->kernel[i] - 1) + 1 - padded;
        if (overhang <= 0)
            continue;
        if (overhang >= 2 * own->strides[i])
            return false;
        if (overhang >= own->strides[i])
            *empty_axes |= 1U << axis;
        if (node->count_include_pad && node->opset >= OPSET_WITHOUT_OVERHANG) {
            own->kernel[i] = (padded - 1) / own->dilations[i] + 1;
            own->strides[i] = padded;
        } else {
            own->pads[spatial + i] += overhang;
        }
    }
    return true;
}

/* An integer mean of nothing is 0, as a sum is. An empty result needs
 * no element to point at. */
static bool fit_empty_reduction(clpool_onnx_node *node, clpool_tensor *input)
{
    int empty = 0;
    for (int i = 0; i < input->rank; i++)
        empty += input->shape[i] == 0;
    const int64_t axis = node->axis < 0 ? node->axis + input->rank : node->axis;
    if (empty && strcmp(node->op_type, "ReduceMean") == 0)
        node->op_type = "ReduceSum";
    else if (empty > 1 && strncmp(node->op_type, "Arg", 3) == 0 && axis >= 0 && axis < input->rank)
        input->shape[axis] += input->shape[axis] == 0;
    else
        return false;
    return true;
}

/* A scalar's axes are ignored, and its position is 0. */
static bool fit_scalar(clpool_onnx_node *node, clpool_tensor *input)
{
    node->axes.count = 0;
    if (strncmp(node->op_type, "Arg", 3) == 0) {
        input->shape[input->rank++] = 1;
        node->axis = node->keepdims = 0;
        node->has_keepdims = true;
    }
    return true;
}

/* With no images, a pool's other sizes may be 0 too. Those axes stay empty, unless it is global. */
static void fit_empty_batch(const clpool_onnx_node *node, clpool_tensor *input,
                            unsigned *empty_axes)
{
    const int channel_axis = node->channels_last ? input->rank - 1 : 1;
    for (int axis = 1; axis < input->rank && input->shape[0] == 0; axis++) {
        if (input->shape[axis] == 0 && (axis == channel_axis || node->kernel_shape.count))
            *empty_axes |= 1U << axis;
        input->shape[axis] += input->shape[axis] == 0;
    }
}

bool clp_small_input_problem(clpool_onnx_node node, clpool_tensor input, clpool_problem *problem,
                             unsigned *empty_axes)
{
    window own;
    const bool pools = strstr(node.op_type, "Pool");
    if (pools) {
        fit_empty_batch(&node, &input, empty_axes);
        if (clpool_from_onnx(&node, &input, problem, NULL) == CLPOOL_OK)
            return true;
    }
    return (pools             ? fit_windows(&node, &input, &own, empty_axes)
            : input.rank == 0 ? fit_scalar(&node, &input)
                              : fit_empty_reduction(&node, &input)) &&
           clpool_from_onnx(&node, &input, problem, NULL) == CLPOOL_OK;
}
