/* ONNX's operators, and ONNX Runtime's quantized averages. */
#include "base/arithmetic.h"
#include "compat/translate.h"

#include <inttypes.h>
#include <string.h>

typedef enum form {
    WINDOWED,
    GLOBAL,
    REDUCTION,
    POSITION,
    UNPOOLING,
    NORMALIZATION,
    SKIPPING, /* a normalization of a sum, over the last axis */
    INSTANCES,
    GROUPS,
    SELECTION,
    SCAN,
} form;

typedef struct onnx_operator {
    const char *name;
    clpool_op op;
    form form;
    unsigned plain_types; /* those it takes without quantization */
} onnx_operator;

#define ARITHMETIC (CLP_FLOATS | CLP_WIDE_INTEGERS)
#define ORDERED (ARITHMETIC | CLP_BYTES | CLP_TYPE_BIT(BOOL))

static const onnx_operator operators[] = {
    {"AveragePool", CLPOOL_OP_AVG_POOL, WINDOWED, CLP_FLOATS},
    {"MaxPool", CLPOOL_OP_MAX_POOL, WINDOWED, CLP_FLOATS | CLP_BYTES},
    {"LpPool", CLPOOL_OP_LP_POOL, WINDOWED, CLP_FLOATS},
    {"GlobalAveragePool", CLPOOL_OP_AVG_POOL, GLOBAL, CLP_FLOATS},
    {"GlobalMaxPool", CLPOOL_OP_MAX_POOL, GLOBAL, CLP_FLOATS},
    {"GlobalLpPool", CLPOOL_OP_LP_POOL, GLOBAL, CLP_FLOATS},
    {"QLinearAveragePool", CLPOOL_OP_AVG_POOL, WINDOWED, 0},
    {"QLinearGlobalAveragePool", CLPOOL_OP_AVG_POOL, GLOBAL, 0},
    {"MaxUnpool", CLPOOL_OP_MAX_UNPOOL, UNPOOLING, CLP_FLOATS},
    {"ReduceMean", CLPOOL_OP_MEAN, REDUCTION, ARITHMETIC},
    {"ReduceSum", CLPOOL_OP_SUM, REDUCTION, ARITHMETIC},
    {"ReduceMax", CLPOOL_OP_MAX, REDUCTION, ORDERED},
    {"ReduceMin", CLPOOL_OP_MIN, REDUCTION, ORDERED},
    {"ReduceProd", CLPOOL_OP_PROD, REDUCTION, ARITHMETIC},
    {"ReduceL1", CLPOOL_OP_L1, REDUCTION, ARITHMETIC},
    {"ReduceL2", CLPOOL_OP_L2, REDUCTION, ARITHMETIC},
    {"ReduceSumSquare", CLPOOL_OP_SUM_SQUARE, REDUCTION, ARITHMETIC},
    {"ReduceLogSum", CLPOOL_OP_LOG_SUM, REDUCTION, ARITHMETIC},
    {"ReduceLogSumExp", CLPOOL_OP_LOG_SUM_EXP, REDUCTION, ARITHMETIC},
    {"ArgMax", CLPOOL_OP_ARGMAX, POSITION, CLP_NUMBERS},
    {"ArgMin", CLPOOL_OP_ARGMIN, POSITION, CLP_NUMBERS},
    {"Softmax", CLPOOL_OP_SOFTMAX, NORMALIZATION, CLP_FLOATS},
    {"LogSoftmax", CLPOOL_OP_LOG_SOFTMAX, NORMALIZATION, CLP_FLOATS},
    {"LayerNormalization", CLPOOL_OP_LAYER_NORM, NORMALIZATION, CLP_FLOATS},
    {"RMSNormalization", CLPOOL_OP_RMS_NORM, NORMALIZATION, CLP_FLOATS},
    {"LpNormalization", CLPOOL_OP_L2_NORMALIZE, NORMALIZATION, CLP_FLOATS},
    {"SimplifiedLayerNormalization", CLPOOL_OP_RMS_NORM, NORMALIZATION, CLP_FLOATS},
    {"SkipLayerNormalization", CLPOOL_OP_LAYER_NORM, SKIPPING, CLP_FLOATS},
    {"SkipSimplifiedLayerNormalization", CLPOOL_OP_RMS_NORM, SKIPPING, CLP_FLOATS},
    {"InstanceNormalization", CLPOOL_OP_LAYER_NORM, INSTANCES, CLP_FLOATS},
    {"GroupNormalization", CLPOOL_OP_LAYER_NORM, GROUPS, CLP_FLOATS},
    {"TopK", CLPOOL_OP_TOP_K, SELECTION, CLP_NUMBERS},
    {"CumSum", CLPOOL_OP_CUMSUM, SCAN, ARITHMETIC},
};

static bool has_affine_step(clpool_op op)
{
    return op == CLPOOL_OP_LAYER_NORM || op == CLPOOL_OP_RMS_NORM;
}

static const onnx_operator *find_operator(const char *name)
{
    for (size_t i = 0; i < CLP_COUNT_OF(operators); i++)
        if (strcmp(name, operators[i].name) == 0)
            return &operators[i];
    return NULL;
}

static clpool_status check_attributes(const clpool_onnx_node *node, const onnx_operator *op,
                                      clpool_error *error)
{
    const bool windowed = op->form == WINDOWED;
    const bool pools = windowed || op->form == GLOBAL;
    const bool unpools = op->form == UNPOOLING;
    const bool max_pool = windowed && op->op == CLPOOL_OP_MAX_POOL;
    const clp_parameter attributes[] = {
        {"auto_pad", node->auto_pad && *node->auto_pad, windowed},
        {"kernel_shape", node->kernel_shape.count, windowed || unpools},
        {"strides", node->strides.count, windowed || unpools},
        {"dilations", node->dilations.count, windowed},
        {"pads", node->pads.count, windowed || unpools},
        {"ceil_mode", node->ceil_mode, windowed},
        {"count_include_pad", node->count_include_pad, windowed && op->op == CLPOOL_OP_AVG_POOL},
        {"storage_order", node->storage_order, max_pool},
        {"indices", node->indices, max_pool || op->form == SELECTION},
        {"p", node->p, op->op == CLPOOL_OP_LP_POOL || op->op == CLPOOL_OP_L2_NORMALIZE},
        {"channels_last", node->channels_last, pools},
        {"axes", node->axes.count, op->form == REDUCTION},
        {"noop_with_empty_axes", node->noop_with_empty_axes, op->form == REDUCTION},
        {"keepdims", node->keepdims || node->has_keepdims,
         op->form == REDUCTION || op->form == POSITION},
        {"axis", node->axis || node->has_axis,
         op->form == POSITION || op->form == NORMALIZATION || op->form == SELECTION ||
             op->form == SCAN},
        {"select_last_index", node->select_last_index, op->form == POSITION},
        {"output_shape", node->output_shape.count, unpools},
        {"epsilon", node->epsilon != 0 || node->has_epsilon, has_affine_step(op->op)},
        {"bias", node->bias, op->op == CLPOOL_OP_LAYER_NORM},
        {"shift", node->shift, op->form == SKIPPING},
        {"keep_sum", node->keep_sum, op->form == SKIPPING},
        {"num_groups", node->num_groups, op->form == GROUPS},
        {"k", node->k, op->form == SELECTION},
        {"largest", node->largest || node->has_largest, op->form == SELECTION},
        {"exclusive", node->exclusive, op->form == SCAN},
        {"reverse", node->reverse, op->form == SCAN},
    };
    return clp_require_known(op->name, attributes, CLP_COUNT_OF(attributes), error);
}

static clpool_status take_quantization(const clpool_onnx_node *node, const onnx_operator *op,
                                       clpool_problem *draft, clpool_error *error)
{
    if (draft->scale == 0) {
        if (!op->plain_types || draft->zero_point || node->y_scale != 0 || node->y_zero_point)
            return CLP_REFUSE(error, "a quantized %s needs the input's scale", op->name);
        if (op->op == CLPOOL_OP_MEAN && clp_type_in(draft->type, CLP_WIDE_INTEGERS))
            draft->round = CLPOOL_ROUND_ZERO;
        return clp_require_type(op->name, draft, op->plain_types, error);
    }
    if (clp_operator_of(op->op)->traits & CLP_NORMALIZES)
        return clp_require_type(op->name, draft, CLP_FLOATS, error);
    if (op->form == SCAN)
        return CLP_REFUSE(error, "%s does not take a quantized tensor", op->name);
    if (op->form == SELECTION)
        return clp_keep_quantization(
            op->name, (clp_quantization){node->y_scale, node->y_zero_point}, 0, draft, error);
    draft->out_scale = node->y_scale;
    draft->out_zero_point = node->y_zero_point;
    const bool averages = clp_operator_of(op->op)->traits & CLP_AVERAGES;
    draft->round = averages ? CLPOOL_ROUND_EVEN_CENTERED : CLPOOL_ROUND_EVEN;
    return clp_require_type(op->name, draft, op->plain_types ? CLP_CODES : CLP_BYTES, error);
}

static clpool_status take_padding(const clpool_onnx_node *node, size_t spatial,
                                  clpool_problem *draft, clpool_error *error)
{
    if (node->pads.count) {
        int64_t pads[2 * CLPOOL_MAX_SPATIAL];
        CLP_TRY(clp_take_sizes("pads", node->pads, 2 * spatial, 0, pads, error));
        memcpy(draft->pad_before, pads, spatial * sizeof *pads);
        memcpy(draft->pad_after, pads + spatial, spatial * sizeof *pads);
    }
    const char *mode = node->auto_pad && *node->auto_pad ? node->auto_pad : "NOTSET";
    if (strcmp(mode, "SAME_UPPER") == 0)
        draft->pad = CLPOOL_PAD_SAME;
    else if (strcmp(mode, "SAME_LOWER") == 0)
        draft->pad = CLPOOL_PAD_SAME_LOWER;
    else if (strcmp(mode, "VALID") != 0 && strcmp(mode, "NOTSET") != 0)
        return CLP_REFUSE(error, "unknown auto_pad '%.80s'", mode);
    if (strcmp(mode, "NOTSET") != 0 &&
        (clp_any_spatial(draft->pad_before) || clp_any_spatial(draft->pad_after)))
        return CLP_REFUSE(error, "'pads' cannot go with auto_pad %s", mode);
    /* SAME fixes the output's size, whatever ceil_mode says. */
    draft->ceil = node->ceil_mode && draft->pad == CLPOOL_PAD_EXPLICIT;
    return CLPOOL_OK;
}

static clpool_status take_window(const clpool_onnx_node *node, clpool_problem *draft,
                                 clpool_error *error)
{
    const size_t spatial = (size_t)draft->rank - 2;
    CLP_TRY(clp_take_sizes("kernel_shape", node->kernel_shape, spatial, 1, draft->kernel, error));
    for (size_t i = 0; i < spatial; i++)
        draft->stride[i] = 1;
    if (node->strides.count)
        CLP_TRY(clp_take_sizes("strides", node->strides, spatial, 1, draft->stride, error));
    if (node->dilations.count)
        CLP_TRY(clp_take_sizes("dilations", node->dilations, spatial, 1, draft->dilation, error));
    CLP_TRY(clp_require_within("storage_order", node->storage_order, 0, 1, error));
    if (node->indices && node->channels_last)
        return CLP_REFUSE(error,
                          "'indices' number a channels-first input, not a channels_last one");
    draft->count_pad = node->count_include_pad;
    draft->indices = node->indices;
    draft->index_base = node->indices ? CLPOOL_INDEX_TENSOR : CLPOOL_INDEX_PLANE;
    return take_padding(node, spatial, draft, error);
}

static bool window_is_the_plane(const clpool_problem *draft)
{
    for (int i = 0; i < draft->rank - 2; i++)
        if (draft->kernel[i] != draft->shape[clp_first_spatial_axis(draft) + i] ||
            draft->pad_before[i] || draft->pad_after[i] ||
            (draft->pad != CLPOOL_PAD_EXPLICIT && draft->stride[i] < draft->kernel[i]))
            return false;
    return true;
}

static clpool_status take_pool(const clpool_onnx_node *node, const onnx_operator *op,
                               clpool_problem *draft, clpool_error *error)
{
    CLP_TRY(clp_require_rank(op->name, draft, 3, 2 + CLPOOL_MAX_SPATIAL, error));
    draft->layout = node->channels_last ? CLPOOL_LAYOUT_NHWC : CLPOOL_LAYOUT_NCHW;
    draft->p = (double)node->p;
    draft->global = op->form == GLOBAL;
    if (draft->global)
        return CLPOOL_OK;
    CLP_TRY(take_window(node, draft, error));
    /* QLinearAveragePool adds the zero point before it rounds, unless it amounts to a global one.
     */
    if (!op->plain_types && !window_is_the_plane(draft))
        draft->round = CLPOOL_ROUND_EVEN;
    return CLPOOL_OK;
}

static clpool_status take_unpooling(const clpool_onnx_node *node, const onnx_operator *op,
                                    clpool_problem *draft, clpool_error *error)
{
    CLP_TRY(take_pool(node, op, draft, error));
    draft->index_base = CLPOOL_INDEX_TENSOR;
    if (!node->output_shape.count)
        return clp_take_unpooled_sizes("output_shape", NULL, draft, error);
    int64_t shape[CLPOOL_MAX_RANK];
    CLP_TRY(
        clp_take_sizes("output_shape", node->output_shape, (size_t)draft->rank, 0, shape, error));
    if (shape[0] != draft->shape[0] || shape[1] != draft->shape[1])
        return CLP_REFUSE(error, "'output_shape' changes the input's batch or channels");
    return clp_take_unpooled_sizes("output_shape", shape + 2, draft, error);
}

static clpool_status take_lp_normalization(const clpool_onnx_node *node, clpool_problem *draft,
                                           clpool_error *error)
{
    if (node->p != 0 && node->p != 2)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "LpNormalization's 'p' is %" PRId64 ", not 2",
                        node->p);
    /* ONNX has no eps, but keeps a row of zeros. Under these norms, the squares underflow. */
    draft->eps = draft->type == CLPOOL_TYPE_F64 ? 1e-154 : 1e-19;
    return CLPOOL_OK;
}

static void take_affine_step(const clpool_onnx_node *node, float usual_epsilon,
                             clpool_problem *draft)
{
    draft->eps = node->epsilon != 0 || node->has_epsilon ? node->epsilon : (double)usual_epsilon;
    draft->has_eps = draft->weight = true;
    draft->bias = node->bias;
}

static clpool_status take_skipping(const clpool_onnx_node *node, const onnx_operator *op,
                                   clpool_problem *draft, clpool_error *error)
{
    CLP_TRY(clp_require_rank(op->name, draft, 1, CLPOOL_MAX_RANK, error));
    clp_take_last_axes(draft->rank - 1, draft);
    take_affine_step(node, 1e-12F, draft);
    draft->residual = true;
    draft->shift = node->shift;
    draft->keep_sum = node->keep_sum;
    return CLPOOL_OK;
}

/* The shape becomes images, groups, the channels in a group, and pixels. */
static clpool_status split_channels(int64_t groups, clpool_problem *draft, clpool_error *error)
{
    const int64_t channels = draft->shape[1];
    if (groups < 1 || channels % groups)
        return CLP_REFUSE(
            error, "'num_groups' is %" PRId64 ", which does not divide the %" PRId64 " channels",
            groups, channels);
    int64_t pixels = 1;
    for (int axis = 2; axis < draft->rank; axis++) {
        CLP_TRY(clp_require_within("shape", draft->shape[axis], 0, CLP_MAX_ELEMENTS, error));
        pixels = clp_product(pixels, draft->shape[axis]);
    }
    const int64_t shape[CLPOOL_MAX_RANK] = {draft->shape[0], groups, channels / groups, pixels};
    memcpy(draft->shape, shape, sizeof shape);
    draft->rank = 4;
    return CLPOOL_OK;
}

/* Each channel has a scale and a bias. Before opset 21, each group had. */
static clpool_status take_channels(const clpool_onnx_node *node, const onnx_operator *op,
                                   clpool_problem *draft, clpool_error *error)
{
    const bool has_groups = op->form == GROUPS;
    CLP_TRY(clp_require_rank(op->name, draft, has_groups ? 2 : 3, CLPOOL_MAX_RANK, error));
    if (has_groups)
        CLP_TRY(split_channels(node->num_groups, draft, error));
    clp_take_last_axes(2, draft);
    take_affine_step(node, 1e-5F, draft);
    draft->bias = draft->has_weight_shape = draft->has_bias_shape = true;
    const int last = has_groups && (node->opset == 0 || node->opset >= 21) ? 2 : 1;
    for (int axis = 0; axis < draft->rank; axis++)
        draft->weight_shape[axis] = draft->bias_shape[axis] =
            axis >= 1 && axis <= last ? draft->shape[axis] : 1;
    return CLPOOL_OK;
}

static clpool_status take_normalization(const clpool_onnx_node *node, clpool_problem *draft,
                                        clpool_error *error)
{
    const bool is_softmax = draft->op == CLPOOL_OP_SOFTMAX || draft->op == CLPOOL_OP_LOG_SOFTMAX;
    const bool flattens = is_softmax && node->opset != 0 && node->opset < 13;
    const int64_t usual_axis = flattens ? 1 : -1;
    const int64_t axis = node->axis || node->has_axis ? node->axis : usual_axis;
    CLP_TRY(clp_take_axes("axis", (clpool_list){&axis, 1}, draft, error));
    if (flattens || has_affine_step(draft->op))
        clp_take_last_axes(draft->axes[0], draft);
    if (has_affine_step(draft->op))
        take_affine_step(node, 1e-5F, draft);
    return draft->op == CLPOOL_OP_L2_NORMALIZE ? take_lp_normalization(node, draft, error)
                                               : CLPOOL_OK;
}

static clpool_status take_reduction(const clpool_onnx_node *node, const onnx_operator *op,
                                    clpool_problem *draft, clpool_error *error)
{
    draft->keep_dims = node->keepdims || !node->has_keepdims;
    draft->tie = node->select_last_index ? CLPOOL_TIE_LAST : CLPOOL_TIE_FIRST;
    if (draft->type == CLPOOL_TYPE_BOOL)
        draft->op = op->op == CLPOOL_OP_MAX ? CLPOOL_OP_ANY : CLPOOL_OP_ALL;
    if (op->form == POSITION)
        return clp_take_axes("axis", (clpool_list){&node->axis, 1}, draft, error);
    if (node->axes.count == 0 && !node->noop_with_empty_axes)
        return CLPOOL_OK;
    return clp_take_axes("axes", node->axes, draft, error);
}

static clpool_status take_selection(const clpool_onnx_node *node, clpool_problem *draft,
                                    clpool_error *error)
{
    const int64_t axis = node->axis || node->has_axis ? node->axis : -1;
    draft->k = node->k;
    draft->has_k = true;
    draft->smallest = node->has_largest && !node->largest;
    draft->indices = node->indices;
    return clp_take_axes("axis", (clpool_list){&axis, 1}, draft, error);
}

static clpool_status take_scan(const clpool_onnx_node *node, clpool_problem *draft,
                               clpool_error *error)
{
    CLP_TRY(clp_require_within("exclusive", node->exclusive, 0, 1, error));
    CLP_TRY(clp_require_within("reverse", node->reverse, 0, 1, error));
    draft->exclusive = node->exclusive;
    draft->reverse = node->reverse;
    return clp_take_axes("axis", (clpool_list){&node->axis, 1}, draft, error);
}

static clpool_status take_operator(const clpool_onnx_node *node, const onnx_operator *op,
                                   clpool_problem *draft, clpool_error *error)
{
    switch (op->form) {
    case WINDOWED:
    case GLOBAL:
        return take_pool(node, op, draft, error);
    case UNPOOLING:
        return take_unpooling(node, op, draft, error);
    case NORMALIZATION:
        return take_normalization(node, draft, error);
    case SKIPPING:
        return take_skipping(node, op, draft, error);
    case INSTANCES:
    case GROUPS:
        return take_channels(node, op, draft, error);
    case SELECTION:
        return take_selection(node, draft, error);
    case SCAN:
        return take_scan(node, draft, error);
    default:
        return take_reduction(node, op, draft, error);
    }
}

static clpool_status read_node(const clpool_onnx_node *node, clpool_onnx_node *given,
                               clpool_error *error)
{
    static const bool unset[sizeof given->reserved];
    CLP_TRY(clp_sized_read(given, offsetof(clpool_onnx_node, reserved2), node, "clpool_onnx_node",
                           error));
    if (memcmp(given->reserved, unset, sizeof unset) != 0 || given->reserved_tail)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "the clpool_onnx_node sets a field from a newer clpool");
    if (!given->op_type)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "op_type is NULL");
    return clp_require_within("opset", given->opset, 0, INT32_MAX, error);
}

clpool_status clpool_from_onnx(const clpool_onnx_node *node, const clpool_tensor *input,
                               clpool_problem *problem, clpool_error *error)
{
    clpool_onnx_node given;
    clpool_problem draft;
    CLP_TRY(read_node(node, &given, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    const onnx_operator *op = find_operator(given.op_type);
    if (!op)
        return CLP_REFUSE(error, "unknown ONNX operator '%.80s'", given.op_type);
    draft.op = op->op;
    CLP_TRY(check_attributes(&given, op, error));
    CLP_TRY(take_quantization(&given, op, &draft, error));
    CLP_TRY(take_operator(&given, op, &draft, error));
    return clp_draft_finish(&draft, problem, error);
}
