/* What to compute, as a struct or as one line of text. docs/semantics.md defines every field.
 * These functions need no OpenCL driver and may be called from any thread. */
#ifndef CLPOOL_PROBLEM_H
#define CLPOOL_PROBLEM_H

#include <clpool/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLPOOL_MAX_RANK 8
#define CLPOOL_MAX_SPATIAL 3
/* The longest text that parses, and room for any that prints, with its terminator. */
#define CLPOOL_PROBLEM_TEXT_SIZE 4096

typedef enum clpool_op {
    CLPOOL_OP_AVG_POOL = 1,
    CLPOOL_OP_MAX_POOL = 2,
    CLPOOL_OP_L2_POOL = 3,
    CLPOOL_OP_LP_POOL = 4,
    CLPOOL_OP_MEAN = 5,
    CLPOOL_OP_SUM = 6,
    CLPOOL_OP_MAX = 7,
    CLPOOL_OP_MIN = 8,
    CLPOOL_OP_PROD = 9,
    CLPOOL_OP_ANY = 10,
    CLPOOL_OP_ALL = 11,
    CLPOOL_OP_ARGMAX = 12,
    CLPOOL_OP_ARGMIN = 13,
    CLPOOL_OP_L1 = 14,
    CLPOOL_OP_L2 = 15,
    CLPOOL_OP_SUM_SQUARE = 16,
    CLPOOL_OP_LOG_SUM = 17,
    CLPOOL_OP_LOG_SUM_EXP = 18,
    CLPOOL_OP_VAR = 19,
    CLPOOL_OP_STD = 20,
    CLPOOL_OP_MIN_POOL = 21,
    CLPOOL_OP_SUM_POOL = 22,
    CLPOOL_OP_SOFTMAX = 23,
    CLPOOL_OP_LOG_SOFTMAX = 24,
    CLPOOL_OP_LAYER_NORM = 25,
    CLPOOL_OP_RMS_NORM = 26,
    CLPOOL_OP_L2_NORMALIZE = 27,
    CLPOOL_OP_MAX_UNPOOL = 28,
    CLPOOL_OP_MAX_POOL_GRAD = 29,
    CLPOOL_OP_AVG_POOL_GRAD = 30,
    CLPOOL_OP_TOP_K = 31,
    CLPOOL_OP_QUANTILE = 32,
    CLPOOL_OP_CUMSUM = 33,
} clpool_op;

typedef enum clpool_type {
    CLPOOL_TYPE_F32 = 1,
    CLPOOL_TYPE_F16 = 2,
    CLPOOL_TYPE_BF16 = 3,
    CLPOOL_TYPE_U8 = 4,
    CLPOOL_TYPE_S8 = 5,
    CLPOOL_TYPE_S16 = 6,
    CLPOOL_TYPE_S32 = 7,
    CLPOOL_TYPE_S64 = 8,
    CLPOOL_TYPE_BOOL = 9, /* one byte; anything but 0 is true */
    CLPOOL_TYPE_U16 = 10,
    CLPOOL_TYPE_U32 = 11,
    CLPOOL_TYPE_U64 = 12,
    CLPOOL_TYPE_F64 = 13,
} clpool_type;

typedef enum clpool_layout {
    CLPOOL_LAYOUT_NHWC = 0,
    CLPOOL_LAYOUT_NCHW = 1,
} clpool_layout;

typedef enum clpool_pad {
    CLPOOL_PAD_EXPLICIT = 0, /* pad_before and pad_after; all zero is `valid` */
    CLPOOL_PAD_SAME = 1,
    CLPOOL_PAD_SAME_LOWER = 2,
} clpool_pad;

typedef enum clpool_act {
    CLPOOL_ACT_NONE = 0,
    CLPOOL_ACT_RELU = 1,
    CLPOOL_ACT_RELU1 = 2,
    CLPOOL_ACT_RELU6 = 3,
} clpool_act;

typedef enum clpool_round {
    CLPOOL_ROUND_AWAY = 0,
    CLPOOL_ROUND_ZERO = 1,
    CLPOOL_ROUND_EVEN = 2,
    CLPOOL_ROUND_LITERT = 3,
    CLPOOL_ROUND_EVEN_CENTERED = 4,
} clpool_round;

typedef enum clpool_index_type {
    CLPOOL_INDEX_S64 = 0,
    CLPOOL_INDEX_S32 = 1,
} clpool_index_type;

typedef enum clpool_index_base {
    CLPOOL_INDEX_PLANE = 0,
    CLPOOL_INDEX_TENSOR = 1,
} clpool_index_base;

typedef enum clpool_tie {
    CLPOOL_TIE_FIRST = 0,
    CLPOOL_TIE_LAST = 1,
} clpool_tie;

/* Fill with designated initialisers and set struct_size to sizeof(clpool_problem). Zero means the
 * default. A has_ flag says that its fields are given even though they are all zero.
 * Spatial arrays use their first rank - 2 entries, outermost first (depth, height, width). */
typedef struct clpool_problem {
    size_t struct_size;
    clpool_op op;
    clpool_type type;
    clpool_layout layout;
    int32_t rank;
    int64_t shape[CLPOOL_MAX_RANK]; /* in memory order */

    /* A pool takes one of kernel, global, adaptive and depth. */
    int64_t kernel[CLPOOL_MAX_SPATIAL];
    int64_t stride[CLPOOL_MAX_SPATIAL]; /* default: the kernel */
    int64_t dilation[CLPOOL_MAX_SPATIAL];
    int64_t pad_before[CLPOOL_MAX_SPATIAL];
    int64_t pad_after[CLPOOL_MAX_SPATIAL];
    int64_t adaptive[CLPOOL_MAX_SPATIAL];
    int64_t depth;
    clpool_pad pad;

    int32_t axis_count; /* 0: every axis, or none with has_axes */
    int32_t axes[CLPOOL_MAX_RANK];

    bool global;
    bool ceil;
    bool count_pad;
    bool indices;
    bool keep_dims;
    bool has_axes;
    bool has_clamp;
    bool has_out_quant;

    clpool_act act;
    clpool_round round;
    double clamp_min; /* in the output's own values: codes, if quantized */
    double clamp_max;
    float scale; /* default: 1 */
    int32_t zero_point;
    float
        out_scale; /* default: the input's quantization; for softmax, 1/256 from the lowest code */
    int32_t out_zero_point;

    clpool_index_type index_type;
    clpool_index_base index_base;
    int64_t in_pitch; /* elements from one pixel to the next */
    int64_t out_pitch;
    int64_t divisor;
    double p; /* default: 2 */
    double correction;
    clpool_tie tie;
    int32_t reserved; /* zero */

    /* Elements from one index to the next, on each axis of that tensor. Default: dense. */
    int64_t in_strides[CLPOOL_MAX_RANK];
    int64_t out_strides[CLPOOL_MAX_RANK];
    int64_t mask_shape[CLPOOL_MAX_RANK]; /* the text's `mask`: each size is 1 or the input's */
    double eps;                          /* default: 1e-5, or 1e-12 for l2_normalize */
    clpool_type out_type;                /* default: type; a sum of plain codes needs it */
    bool has_in_strides;
    bool has_out_strides;
    bool has_mask;
    bool has_eps;
    bool weight;
    bool bias;
    uint8_t reserved_tail[6]; /* zero */

    /* Of the input's rank, and each size is 1 or the input's. Default: the reduced axes' sizes. */
    int64_t weight_shape[CLPOOL_MAX_RANK];
    int64_t bias_shape[CLPOOL_MAX_RANK];
    clpool_type weight_type; /* any float; default: type */
    clpool_type bias_type;
    bool has_weight_shape;
    bool has_bias_shape;
    bool skip_nan; /* a NaN is absent, like an element whose mask is false */

    bool smallest;  /* top_k */
    bool exclusive; /* cumsum: each sum leaves its own element out */
    bool reverse;   /* cumsum: the sums start at the end of the axis */
    bool has_k;
    bool has_q;
    int64_t k; /* top_k needs it */
    double q;  /* quantile; default: 0.5 */

    double beta; /* softmax and log_softmax are of beta * x + bias; default: 1 */
    /* layer_norm and rms_norm are of x + residual + shift. The shapes are as weight_shape is. */
    int64_t residual_shape[CLPOOL_MAX_RANK]; /* default: the input's */
    int64_t shift_shape[CLPOOL_MAX_RANK];    /* default: the weight's */
    clpool_type residual_type;
    clpool_type shift_type;
    bool has_beta;
    bool residual;
    bool shift;
    bool keep_sum; /* also writes that sum, in the input's shape and type */
    bool has_residual_shape;
    bool has_shift_shape;
    uint8_t reserved2[2]; /* zero */
} clpool_problem;

/* What a problem reads and writes. The caller sets struct_size. */
typedef struct clpool_problem_info {
    size_t struct_size;
    clpool_type output_type; /* the index type, for argmax and argmin */
    int32_t output_rank;
    int64_t output_shape[CLPOOL_MAX_RANK];
    uint64_t input_elements;
    uint64_t output_elements;
    /* From a tensor's first byte to its last, with the gaps that a pitch or strides leave. */
    uint64_t input_bytes;
    uint64_t output_bytes;
    /* Indices have the shape of the output, or their pool's, and are always dense. 0 without them.
     */
    uint64_t indices_bytes;
    /* How many of input_bytes lie before the element whose indices are all 0, which is the one
     * that a pointer or an offset names. Only negative strides put any there. */
    uint64_t input_bytes_before;
    /* The problem's `shape`, except when going back through a pool: then that pool's output's. */
    int64_t input_shape[CLPOOL_MAX_RANK];
    /* These are dense. 0 where the problem has no such operand. */
    uint64_t mask_bytes;
    uint64_t weight_bytes;
    uint64_t bias_bytes;
    uint64_t residual_bytes;
    uint64_t shift_bytes;
    uint64_t sum_bytes;
} clpool_problem_info;

/* A problem's tensors in host memory. The caller sets struct_size. Each pointer names the element
 * whose indices are all 0, and may be NULL where clpool_problem_info gives its tensor no bytes. */
typedef struct clpool_tensors {
    size_t struct_size;
    const void *input;
    void *output;
    void *indices;      /* written by max_pool and top_k; read by max_pool_grad and max_unpool */
    const void *mask;   /* a byte for each element: 0 where the input's is absent */
    const void *weight; /* in weight_type, as the bias is in bias_type */
    const void *bias;
    const void *residual;
    const void *shift;
    void *sum; /* written; it may be the input or the residual, as the output may */
} clpool_tensors;

/* Validates the problem and, unless info is NULL, describes its tensors. */
CLPOOL_API clpool_status clpool_problem_check(const clpool_problem *problem,
                                              clpool_problem_info *info, clpool_error *error);

/* Reads and validates one line, whatever the locale. The caller sets problem->struct_size. */
CLPOOL_API clpool_status clpool_problem_parse(const char *text, clpool_problem *problem,
                                              clpool_error *error);

/* The same for a known input tensor: the text may leave out `type` and `shape`, and is refused if
 * it contradicts them. With no `type` or `out_type` in the text, sums and products of plain
 * integers give 64 bits, so take the output's size from clpool_problem_check. */
CLPOOL_API clpool_status clpool_problem_parse_for_input(const char *text, clpool_type type,
                                                        int32_t rank, const int64_t *shape,
                                                        clpool_problem *problem,
                                                        clpool_error *error);

/* Writes the canonical line, which parses back to the same problem. */
CLPOOL_API clpool_status clpool_problem_print(const clpool_problem *problem, char *text,
                                              size_t size, clpool_error *error);

/* The name used in problem text and the bytes in an element: NULL and 0 for an unknown value. */
CLPOOL_API const char *clpool_op_name(clpool_op op);
CLPOOL_API const char *clpool_type_name(clpool_type type);
CLPOOL_API size_t clpool_type_size(clpool_type type);

#endif
