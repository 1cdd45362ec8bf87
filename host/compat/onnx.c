/* ONNX's operators, and ONNX Runtime's quantized averages. */
#include "compat/translate.h"

#include <string.h>

typedef enum form {
    WINDOWED,
    GLOBAL,
    REDUCTION,
    POSITION,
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
};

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
    const bool max_pool = windowed && op->op == CLPOOL_OP_MAX_POOL;
    const clp_parameter attributes[] = {
        {"auto_pad", node->auto_pad && *node->auto_pad, windowed},
        {"kernel_shape", node->kernel_shape.count, windowed},
        {"strides", node->strides.count, windowed},
        {"dilations", node->dilations.count, windowed},
        {"pads", node->pads.count, windowed},
        {"ceil_mode", node->ceil_mode, windowed},
        {"count_include_pad", node->count_include_pad, windowed && op->op == CLPOOL_OP_AVG_POOL},
        {"storage_order", node->storage_order, max_pool},
        {"indices", node->indices, max_pool},
        {"p", node->p, op->op == CLPOOL_OP_LP_POOL},
        {"channels_last", node->channels_last, pools},
        {"axes", node->axes.count, op->form == REDUCTION},
        {"noop_with_empty_axes", node->noop_with_empty_axes, op->form == REDUCTION},
        {"keepdims", node->keepdims || node->has_keepdims, !pools},
        {"axis", node->axis, op->form == POSITION},
        {"select_last_index", node->select_last_index, op->form == POSITION},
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
    draft->out_scale = node->y_scale;
    draft->out_zero_point = node->y_zero_point;
    draft->round = CLPOOL_ROUND_EVEN;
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

static clpool_status take_pool(const clpool_onnx_node *node, const onnx_operator *op,
                               clpool_problem *draft, clpool_error *error)
{
    CLP_TRY(clp_require_rank(op->name, draft, 3, 2 + CLPOOL_MAX_SPATIAL, error));
    draft->layout = node->channels_last ? CLPOOL_LAYOUT_NHWC : CLPOOL_LAYOUT_NCHW;
    draft->p = (double)node->p;
    draft->global = op->form == GLOBAL;
    return draft->global ? CLPOOL_OK : take_window(node, draft, error);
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

clpool_status clpool_from_onnx(const clpool_onnx_node *node, const clpool_tensor *input,
                               clpool_problem *problem, clpool_error *error)
{
    clpool_onnx_node given;
    clpool_problem draft;
    CLP_TRY(CLP_READ_TO_RESERVED(given, node, clpool_onnx_node, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    if (!given.op_type)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "op_type is NULL");
    const onnx_operator *op = find_operator(given.op_type);
    if (!op)
        return CLP_REFUSE(error, "unknown ONNX operator '%.80s'", given.op_type);
    draft.op = op->op;
    CLP_TRY(check_attributes(&given, op, error));
    CLP_TRY(take_quantization(&given, op, &draft, error));
    CLP_TRY(op->form == WINDOWED || op->form == GLOBAL ? take_pool(&given, op, &draft, error)
                                                       : take_reduction(&given, op, &draft, error));
    return clp_draft_finish(&draft, problem, error);
}

/* Only the spatial axes are reversed: the batch and channel keep their weights. */
static int64_t column_major(const clp_axis axis[CLPOOL_MAX_SPATIAL], int64_t index)
{
    int64_t in_plane = 0;
    int64_t plane_size = 1;
    for (int i = CLPOOL_MAX_SPATIAL - 1; i >= 0; i--) {
        in_plane = in_plane * axis[i].input + index % axis[i].input;
        index /= axis[i].input;
        plane_size *= axis[i].input;
    }
    return index * plane_size + in_plane;
}

clpool_status clpool_onnx_order_indices(const clpool_problem *problem, int64_t storage_order,
                                        int64_t *indices, clpool_error *error)
{
    clp_layer layer;
    CLP_TRY(clp_layer_make(problem, &layer, error));
    CLP_TRY(clp_require_within("storage_order", storage_order, 0, 1, error));
    if (layer.problem.index_base != CLPOOL_INDEX_TENSOR || layer.index_type != CLPOOL_TYPE_S64 ||
        layer.problem.layout != CLPOOL_LAYOUT_NCHW)
        return CLP_REFUSE(error, "the problem is not an ONNX MaxPool with indices");
    if (layer.info.output_elements && !indices)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the indices pointer is NULL");
    for (uint64_t at = 0; storage_order && at < layer.info.output_elements; at++)
        indices[at] = column_major(layer.axis, indices[at]);
    return CLPOOL_OK;
}
