/* Each framework's own parameters, checked by that framework's rules and turned into a validated
 * problem. docs/frameworks.md lists the rules and the known differences.
 * The caller sets struct_size in every struct, the problem included; other fields left at zero take
 * the framework's default. The problem is written only on success, and no pointer is kept.
 * These functions need no OpenCL driver and may be called from any thread. */
#ifndef CLPOOL_COMPAT_H
#define CLPOOL_COMPAT_H

#include <clpool/problem.h>

/* A layer's input. The scale is 0 unless it is quantized. */
typedef struct clpool_tensor {
    size_t struct_size;
    clpool_type type;
    int32_t rank;
    int64_t shape[CLPOOL_MAX_RANK]; /* in memory order */
    float scale;
    int32_t zero_point;
} clpool_tensor;

/* A list-valued parameter, empty if it is absent. This struct never grows. */
typedef struct clpool_list {
    const int64_t *values;
    size_t count;
} clpool_list;

/* ONNX */

/* Fields carry ONNX's attribute names. Those that op_type lacks must be zero. */
typedef struct clpool_onnx_node {
    size_t struct_size;
    /* AveragePool, MaxPool, LpPool, their Global forms, Reduce..., ArgMax, ArgMin,
     * QLinearAveragePool, QLinearGlobalAveragePool or QLinearReduceMean. With a quantized input, a
     * plain name stands for that node between DequantizeLinear and QuantizeLinear. */
    const char *op_type;
    const char *auto_pad;
    clpool_list kernel_shape;
    clpool_list strides;
    clpool_list dilations;
    clpool_list pads;
    clpool_list axes; /* the attribute, or the second input's values */
    int64_t ceil_mode;
    int64_t count_include_pad;
    int64_t storage_order; /* 1 needs clpool_onnx_order_indices after each run */
    int64_t p;
    int64_t axis;
    int64_t keepdims; /* 1 without has_keepdims */
    int64_t noop_with_empty_axes;
    int64_t select_last_index;
    float y_scale; /* default: the input's quantization */
    int32_t y_zero_point;
    bool has_keepdims;
    bool indices;       /* MaxPool's second output is used */
    bool channels_last; /* pools on NHWC */
    bool reserved[5];   /* zero */
} clpool_onnx_node;

CLPOOL_API clpool_status clpool_from_onnx(const clpool_onnx_node *node, const clpool_tensor *input,
                                          clpool_problem *problem, clpool_error *error);

/* Renumbers the indices that `problem` wrote, in host memory, for MaxPool's storage_order. They are
 * already right for order 0. */
CLPOOL_API clpool_status clpool_onnx_order_indices(const clpool_problem *problem,
                                                   int64_t storage_order, int64_t *indices,
                                                   clpool_error *error);

#endif
