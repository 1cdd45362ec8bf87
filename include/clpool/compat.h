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

/* TensorFlow */

/* QuantizedAvgPool or QuantizedMaxPool. */
typedef struct clpool_tensorflow_pool {
    size_t struct_size;
    clpool_list ksize; /* batch, height, width, depth */
    clpool_list strides;
    const char *padding; /* "SAME" or "VALID" */
    float min_input;
    float max_input;
    clpool_op op;
    int32_t reserved; /* zero */
} clpool_tensorflow_pool;

/* Unless it is NULL, output_range receives min_output and max_output. */
CLPOOL_API clpool_status clpool_from_tensorflow(const clpool_tensorflow_pool *pool,
                                                const clpool_tensor *input, clpool_problem *problem,
                                                float output_range[2], clpool_error *error);

/* TensorFlow Lite (LiteRT), and Samsung ONE and nnfw cker, which derive from it */

/* Numbered as TfLitePadding is, not as the .tflite schema's Padding. */
typedef enum clpool_tflite_padding {
    CLPOOL_TFLITE_SAME = 1,
    CLPOOL_TFLITE_VALID = 2,
} clpool_tflite_padding;

/* AVERAGE_POOL_2D, MAX_POOL_2D or L2_POOL_2D. */
typedef struct clpool_tflite_pool {
    size_t struct_size;
    clpool_op op;
    clpool_tflite_padding padding;
    int32_t stride_width;
    int32_t stride_height;
    int32_t filter_width;
    int32_t filter_height;
    float output_scale; /* default: the input's quantization */
    int32_t output_zero_point;
    clpool_act activation; /* numbered as TfLiteFusedActivation is */
    int32_t reserved;      /* zero */
} clpool_tflite_pool;

CLPOOL_API clpool_status clpool_from_tflite_pool(const clpool_tflite_pool *pool,
                                                 const clpool_tensor *input,
                                                 clpool_problem *problem, clpool_error *error);

/* Samsung ONE's AveragePool2D. */
CLPOOL_API clpool_status clpool_from_one_pool(const clpool_tflite_pool *pool,
                                              const clpool_tensor *input, clpool_problem *problem,
                                              clpool_error *error);

/* Where the axes arrive only at run time, call this and plan again when they change. */
typedef struct clpool_tflite_mean {
    size_t struct_size;
    const int32_t *axes;
    size_t axis_count;  /* 0 reduces nothing */
    float output_scale; /* default: the input's quantization */
    int32_t output_zero_point;
    bool keep_dims;
    bool older_kernel; /* u8 with equal quantization truncates */
    bool reserved[6];  /* zero */
} clpool_tflite_mean;

CLPOOL_API clpool_status clpool_from_tflite_mean(const clpool_tflite_mean *mean,
                                                 const clpool_tensor *input,
                                                 clpool_problem *problem, clpool_error *error);

/* SOFTMAX, LOG_SOFTMAX or L2_NORMALIZATION on f32, or SOFTMAX on u8 or s8. */
typedef struct clpool_tflite_normalization {
    size_t struct_size;
    clpool_op op;
    float beta;         /* SOFTMAX's, usually 1: as in LiteRT, 0 makes a row's results equal */
    float output_scale; /* default: 1/256, with the type's lowest code as the zero point */
    int32_t output_zero_point;
} clpool_tflite_normalization;

CLPOOL_API clpool_status clpool_from_tflite_normalization(
    const clpool_tflite_normalization *normalization, const clpool_tensor *input,
    clpool_problem *problem, clpool_error *error);

/* TOPK_V2, along the last axis. Its indices are s32. */
typedef struct clpool_tflite_top_k {
    size_t struct_size;
    int64_t k; /* the value of its second input */
} clpool_tflite_top_k;

CLPOOL_API clpool_status clpool_from_tflite_top_k(const clpool_tflite_top_k *top_k,
                                                  const clpool_tensor *input,
                                                  clpool_problem *problem, clpool_error *error);

typedef struct clpool_tflite_cumsum {
    size_t struct_size;
    int32_t axis; /* the value of its second input */
    bool exclusive;
    bool reverse;
    bool reserved[2]; /* zero */
} clpool_tflite_cumsum;

CLPOOL_API clpool_status clpool_from_tflite_cumsum(const clpool_tflite_cumsum *cumsum,
                                                   const clpool_tensor *input,
                                                   clpool_problem *problem, clpool_error *error);

/* What cker's pooling kernels take: PoolParams and the output's size. */
typedef struct clpool_cker_pool {
    size_t struct_size;
    double activation_min; /* codes, if quantized; the type's finite range without has_activation */
    double activation_max;
    clpool_op op;
    int32_t padding_width; /* before the input; the output's size implies the rest */
    int32_t padding_height;
    int32_t stride_width;
    int32_t stride_height;
    int32_t filter_width;
    int32_t filter_height;
    int32_t output_width;
    int32_t output_height;
    bool has_activation;
    bool reserved[3]; /* zero */
} clpool_cker_pool;

CLPOOL_API clpool_status clpool_from_cker_pool(const clpool_cker_pool *pool,
                                               const clpool_tensor *input, clpool_problem *problem,
                                               clpool_error *error);

/* Android NNAPI */

/* AVERAGE_POOL_2D, MAX_POOL_2D or L2_POOL_2D. */
typedef struct clpool_nnapi_pool {
    size_t struct_size;
    const int32_t *scalars; /* the values of operands 1 and up; the NCHW flag as 0 or 1 */
    uint32_t operand_count; /* 7, 8, 10 or 11: the scalars and the input tensor */
    clpool_op op;
    float output_scale; /* default: the input's quantization */
    int32_t output_zero_point;
} clpool_nnapi_pool;

CLPOOL_API clpool_status clpool_from_nnapi_pool(const clpool_nnapi_pool *pool,
                                                const clpool_tensor *input, clpool_problem *problem,
                                                clpool_error *error);

typedef struct clpool_nnapi_mean {
    size_t struct_size;
    const int32_t *axes;
    uint32_t axis_count;
    int32_t keep_dims;  /* true if positive */
    float output_scale; /* default: the input's quantization */
    int32_t output_zero_point;
} clpool_nnapi_mean;

CLPOOL_API clpool_status clpool_from_nnapi_mean(const clpool_nnapi_mean *mean,
                                                const clpool_tensor *input, clpool_problem *problem,
                                                clpool_error *error);

/* ONNX */

/* Fields carry ONNX's attribute names. Those that op_type lacks must be zero. */
typedef struct clpool_onnx_node {
    size_t struct_size;
    /* AveragePool, MaxPool, LpPool, their Global forms, MaxUnpool, Reduce..., ArgMax, ArgMin,
     * Softmax, LogSoftmax, LayerNormalization, RMSNormalization, LpNormalization,
     * InstanceNormalization, GroupNormalization, TopK or CumSum; or the runtime's
     * SimplifiedLayerNormalization, SkipLayerNormalization, SkipSimplifiedLayerNormalization,
     * QLinearAveragePool or QLinearGlobalAveragePool. With a quantized input, a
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
    int64_t axis;     /* 0 is the operator's default without has_axis; CumSum's second input */
    int64_t keepdims; /* 1 without has_keepdims */
    int64_t noop_with_empty_axes;
    int64_t select_last_index;
    float y_scale; /* default: the input's quantization */
    int32_t y_zero_point;
    bool has_keepdims;
    bool indices;       /* MaxPool's or TopK's second output is used */
    bool channels_last; /* pools on NHWC */
    bool reserved[5];   /* zero */

    clpool_list output_shape; /* the values of MaxUnpool's third input */
    double epsilon;           /* without has_epsilon 1e-5, or 1e-12 for the Skip operators */
    int32_t opset;            /* default: the latest. Softmax and LogSoftmax changed at 13, and
                                 GroupNormalization at 21 */
    bool has_axis;
    bool has_epsilon;
    bool bias;             /* LayerNormalization has its B, or SkipLayerNormalization its beta */
    uint8_t reserved_tail; /* zero */

    int64_t k;       /* TopK's attribute, or its second input. The results are always sorted */
    int64_t largest; /* 1 without has_largest */
    int64_t exclusive;
    int64_t reverse;
    int64_t num_groups;
    bool has_largest;
    bool shift;           /* a Skip operator has the input that it calls bias */
    bool keep_sum;        /* its fourth output is used */
    uint8_t reserved2[5]; /* zero */
} clpool_onnx_node;

CLPOOL_API clpool_status clpool_from_onnx(const clpool_onnx_node *node, const clpool_tensor *input,
                                          clpool_problem *problem, clpool_error *error);

/* Renumbers the indices that `problem` wrote, in host memory, for MaxPool's storage_order. They are
 * already right for order 0. */
CLPOOL_API clpool_status clpool_onnx_order_indices(const clpool_problem *problem,
                                                   int64_t storage_order, int64_t *indices,
                                                   clpool_error *error);

/* PyTorch */

/* Fields carry PyTorch's argument names. Those that the function lacks must be zero. A list of one
 * value stands for every spatial axis. An unbatched input gets a batch of 1. */
typedef struct clpool_pytorch_call {
    size_t struct_size;
    /* avg_pool, max_pool, lp_pool, adaptive_avg_pool, adaptive_max_pool or max_unpool with 1d, 2d
     * or 3d after it; or mean, sum, prod, amax, amin, any, all, argmax, argmin, logsumexp, var,
     * std, vector_norm, softmax, log_softmax, layer_norm, rms_norm, normalize, topk, quantile,
     * nanquantile or cumsum. */
    const char *function;
    clpool_list kernel_size;
    clpool_list stride;
    clpool_list padding;
    clpool_list dilation;
    clpool_list output_size; /* -1 for None */
    clpool_list dim;         /* empty is None, or () with has_dim */
    int64_t divisor_override;
    double norm_type;  /* also vector_norm's ord and normalize's p: 2 without has_norm_type */
    double correction; /* 1 without has_correction */
    bool ceil_mode;
    bool count_include_pad; /* true without has_count_include_pad */
    bool return_indices;
    bool keepdim;
    bool channels_last; /* the memory format: the input's shape then ends with the channels */
    bool has_dim;
    bool has_correction;
    bool has_count_include_pad;

    clpool_list normalized_shape;
    clpool_list mask_shape; /* makes mean, sum or amax that of torch.masked */
    double eps;             /* the function's default without has_eps */
    clpool_type dtype;
    bool has_norm_type;
    bool has_eps;
    bool weight; /* that argument is a tensor, not None */
    bool bias;
    /* The gradient of an average or max pool. `input` still describes the pool's input. */
    bool backward;
    uint8_t reserved[7]; /* zero */

    int64_t k;
    double q;
    bool largest; /* true without has_largest */
    bool has_largest;
    uint8_t reserved2[6]; /* zero */
} clpool_pytorch_call;

CLPOOL_API clpool_status clpool_from_pytorch(const clpool_pytorch_call *call,
                                             const clpool_tensor *input, clpool_problem *problem,
                                             clpool_error *error);

#endif
