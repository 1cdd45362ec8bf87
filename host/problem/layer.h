/* A problem once it is validated: defaults resolved, shapes inferred, clamp worked out. */
#ifndef CLP_LAYER_H
#define CLP_LAYER_H

#include "problem/operators.h"
#include "problem/tensor.h"

#define CLP_MAX_ELEMENTS (INT64_C(1) << 56)
#define CLP_MAX_WINDOW (INT64_C(1) << 40) /* kernel, stride, padding */
#define CLP_MAX_DILATION (INT64_C(1) << 20)
#define CLP_MAX_ROW_OF_CODES (INT64_C(1) << 26) /* in a softmax */

/* One spatial axis of a pool. An adaptive axis has its largest window as the kernel. */
typedef struct clp_axis {
    int64_t input, output;
    int64_t kernel, stride, dilation;
    int64_t before, after;
    bool adaptive;
} clp_axis;

/* `act` and `clamp` together. Floats use low and high; integers use the codes. */
typedef struct clp_clamp {
    bool active;
    double low, high; /* values that the working precision holds */
    int64_t low_code, high_code;
} clp_clamp;

typedef struct clp_quantization {
    float scale;
    int32_t zero_point;
} clp_quantization;

/* How a problem was written, where that hints at a mistake which its canonical form hides. */
typedef struct clp_doubts {
    bool idle_pitch;   /* a pitch at its default, where no pitch applies */
    bool pythons_none; /* axes=None */
} clp_doubts;

/* A reduction that is too large for the device is folded a slab at a time, into states, which are
 * then merged. All of its shares keep their states alike. */
typedef struct clp_share {
    int64_t count; /* the elements behind a result of the whole; 0 unless this is a share */
    int64_t first_position; /* of its own among those */
    int64_t pieces;         /* the states that its input holds for each result, or 0 for elements */
    bool gives_state;       /* in place of results */
} clp_share;

typedef struct clp_layer {
    clpool_problem problem; /* canonical: problems that print alike have the same bytes */
    clpool_problem_info info;
    const clp_operator *op;
    clp_tensor tensors[CLP_ROLE_COUNT]; /* only a plan's own layer has the scratch */
    clp_clamp clamp;
    clp_quantization in_quant, out_quant;
    clpool_type index_type; /* s32 or s64 */
    bool is_wide;           /* worked in binary64, as one of its tensors is */
    double p, eps, q, beta;
    /* Pools: depth, height and width, with unit axes in front of those the problem has. These and
     * the channels describe the forward pool, even when going back through it. */
    clp_axis axis[CLPOOL_MAX_SPATIAL];
    int64_t channels, out_channels;
    unsigned reduced_axes; /* reductions and normalizations: a bit for each axis */
    clp_doubts doubts;
    clp_share share;
} clp_layer;

/* Takes the caller's struct, of any release's size. */
clpool_status clp_layer_make(const clpool_problem *given, clp_layer *layer, clpool_error *error);
/* The same without its strides. */
clpool_status clp_layer_make_dense(clpool_problem problem, clp_layer *layer, clpool_error *error);

/* Parses, for tests and tools. */
clpool_status clp_layer_parse(const char *text, clp_layer *layer, clpool_error *error);

/* Whether the operator has any of these traits. */
static inline bool clp_layer_is(const clp_layer *layer, unsigned traits)
{
    return (layer->op->traits & traits) != 0;
}

/* Whether it adds codes up into codes, where a total that does not fit saturates. */
bool clp_layer_saturates(const clp_layer *layer);

/* Whether any element may be absent. */
static inline bool clp_layer_leaves_out(const clp_layer *layer)
{
    return layer->problem.has_mask || layer->problem.skip_nan;
}

/* Whether operands enter a normalization before its statistics do. */
static inline bool clp_layer_fuses(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    return problem->residual || problem->shift ||
           (problem->bias && layer->op->state == CLP_STATE_EXPONENTIALS);
}

static inline bool clp_layer_normalizes_codes(const clp_layer *layer)
{
    return clp_layer_is(layer, CLP_NORMALIZES) && clp_type_in(layer->problem.type, CLP_CODES);
}

static inline bool clp_layer_requantizes(const clp_layer *layer)
{
    return layer->problem.has_out_quant;
}

/* The axis of a tensor that lies along one of the input's, or -1. */
int clp_own_axis(const clp_layer *layer, clp_role role, int input_axis);

/* A tensor's stride along an axis of the input. It is 0 where the tensor is broadcast, or lacks
 * that axis, and for one that the layer does not have. */
int64_t clp_stride_along(const clp_layer *layer, clp_role role, int input_axis);

/* Whether a tensor that is written may be one that is read, at the same origin. */
bool clp_layer_may_write_over(const clp_layer *layer, clp_role written, clp_role read);

static inline bool clp_layer_may_work_in_place(const clp_layer *layer)
{
    return clp_layer_may_write_over(layer, CLP_OUTPUT, CLP_INPUT);
}

#endif
