/* PyTorch's functions along a dim. */
#include "compat/pytorch.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

/* Without a dim, a position counts through the whole tensor. */
static clpool_status flatten(clpool_problem *draft, clpool_error *error)
{
    int64_t elements = 1;
    for (int i = 0; i < draft->rank; i++) {
        CLP_TRY(clp_require_within("shape", draft->shape[i], 0, CLP_MAX_ELEMENTS, error));
        elements = clp_product(elements, draft->shape[i]);
        draft->shape[i] = draft->keep_dims;
    }
    draft->keep_dims &= draft->rank > 0;
    draft->rank = draft->keep_dims ? draft->rank : 1;
    draft->shape[0] = elements;
    draft->axis_count = 1;
    return CLPOOL_OK;
}

static bool is_softmax(const clpool_problem *draft)
{
    return draft->op == CLPOOL_OP_SOFTMAX || draft->op == CLPOOL_OP_LOG_SOFTMAX;
}

static clpool_status take_dim(const clpool_pytorch_call *call, clpool_problem *draft,
                              clpool_error *error)
{
    const bool gives_index = clp_operator_of(draft->op)->traits & CLP_GIVES_INDEX;
    const bool takes_one =
        clp_operator_of(draft->op)->traits & (CLP_TAKES_ONE_AXIS | CLP_INTERPOLATES) ||
        draft->op == CLPOOL_OP_PROD || is_softmax(draft);
    if (!call->dim.count && (is_softmax(draft) || draft->op == CLPOOL_OP_CUMSUM))
        return CLP_REFUSE(error, "%s needs 'dim'", call->function);
    if (call->dim.count > 1 && takes_one)
        return CLP_REFUSE(error, "%s takes one 'dim', not %zu", call->function, call->dim.count);
    /* A scalar accepts the dims of a vector. */
    clpool_problem vector = {.rank = 1};
    clpool_problem *target = draft->rank ? draft : &vector;
    CLP_TRY(clp_take_axes("dim", call->dim, target, error));
    if ((size_t)target->axis_count != call->dim.count)
        return CLP_REFUSE(error, "'dim' names an axis twice");
    if (draft->axis_count)
        return CLPOOL_OK;
    /* Only any and all tell () from None. */
    draft->has_axes = call->has_dim && (draft->op == CLPOOL_OP_ANY || draft->op == CLPOOL_OP_ALL);
    return gives_index ? flatten(draft, error) : CLPOOL_OK;
}

static clpool_status check_not_empty(const char *who, const clpool_problem *draft,
                                     clpool_error *error)
{
    for (int i = 0; i < (draft->has_axes ? draft->axis_count : draft->rank); i++)
        if (draft->shape[draft->has_axes ? draft->axes[i] : i] == 0)
            return CLP_REFUSE(error, "an empty %s has no value: a reduced dim has size 0", who);
    return CLPOOL_OK;
}

static double norm_type(const clpool_pytorch_call *call)
{
    return call->norm_type != 0 || call->has_norm_type ? call->norm_type : 2;
}

static clpool_status take_dtype(const clpool_pytorch_call *call, clpool_problem *draft,
                                clpool_error *error)
{
    const bool promotes = clp_operator_of(draft->op)->traits & CLP_WIDENS;
    const bool needs_floats = draft->op == CLPOOL_OP_MEAN || draft->op == CLPOOL_OP_LOG_SUM_EXP;
    draft->out_type = call->dtype;
    if (clp_type_in(draft->type, CLP_FLOATS) || !(promotes || needs_floats))
        return CLPOOL_OK;
    if (draft->scale != 0)
        return CLP_REFUSE(error, "%s does not take a quantized tensor", call->function);
    if (!call->dtype && draft->op != CLPOOL_OP_MEAN)
        draft->out_type = promotes ? CLPOOL_TYPE_S64 : CLPOOL_TYPE_F32;
    /* PyTorch's sums of narrow integers wrap, where clpool's saturate. */
    if (!clp_type_in(draft->out_type, promotes ? CLP_FLOATS | CLP_SIGNED_WIDE : CLP_FLOATS))
        return CLP_REFUSE(error, "%s of %s needs a 'dtype' that is a float%s", call->function,
                          clp_type(draft->type)->name, promotes ? ", s32 or s64" : "");
    return CLPOOL_OK;
}

/* A mask broadcasts, so it may lack the first axes. */
static clpool_status take_mask(clpool_list shape, clpool_problem *draft, clpool_error *error)
{
    if (!shape.count)
        return CLPOOL_OK;
    if (shape.count > (size_t)draft->rank)
        return CLP_REFUSE(error, "'mask_shape' has more axes than the input's %d", draft->rank);
    const size_t lacking = (size_t)draft->rank - shape.count;
    for (size_t i = 0; i < lacking; i++)
        draft->mask_shape[i] = 1;
    draft->has_mask = true;
    return clp_take_sizes("mask_shape", shape, shape.count, 0, draft->mask_shape + lacking, error);
}

clpool_status clp_take_torch_reduction(const clpool_pytorch_call *call, clpool_problem *draft,
                                       clpool_error *error)
{
    draft->keep_dims = call->keepdim;
    CLP_TRY(take_dim(call, draft, error));
    CLP_TRY(take_dtype(call, draft, error));
    CLP_TRY(take_mask(call->mask_shape, draft, error));
    if (draft->op == CLPOOL_OP_MAX || draft->op == CLPOOL_OP_MIN) {
        CLP_TRY(check_not_empty(call->function, draft, error));
        if (draft->type == CLPOOL_TYPE_BOOL)
            draft->op = draft->op == CLPOOL_OP_MAX ? CLPOOL_OP_ANY : CLPOOL_OP_ALL;
    }
    if (draft->op == CLPOOL_OP_QUANTILE) {
        draft->q = call->q;
        draft->has_q = true;
        draft->skip_nan = strcmp(call->function, "nanquantile") == 0;
    }
    if (draft->op == CLPOOL_OP_VAR || draft->op == CLPOOL_OP_STD)
        draft->correction = call->correction != 0 || call->has_correction ? call->correction : 1;
    if (norm_type(call) == 1)
        draft->op = CLPOOL_OP_L1;
    else if (norm_type(call) != 2)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "vector_norm's ord is %s, not 1 or 2",
                        clp_real_digits(call->norm_type, false).text);
    return CLPOOL_OK;
}

clpool_status clp_take_torch_top_k(const clpool_pytorch_call *call, clpool_problem *draft,
                                   clpool_error *error)
{
    draft->k = call->k;
    draft->has_k = draft->indices = true;
    draft->smallest = call->has_largest && !call->largest;
    if (call->dim.count)
        return take_dim(call, draft, error);
    return clp_take_axes("dim", (clpool_list){(const int64_t[]){-1}, 1}, draft, error);
}

static clpool_status take_normalized_shape(const clpool_pytorch_call *call, clpool_problem *draft,
                                           clpool_error *error)
{
    const size_t count = call->normalized_shape.count;
    if (count < 1 || count > (size_t)draft->rank)
        return CLP_REFUSE(error, "'normalized_shape' has %zu entries, outside 1 to %d", count,
                          draft->rank);
    int64_t sizes[CLPOOL_MAX_RANK];
    CLP_TRY(clp_take_sizes("normalized_shape", call->normalized_shape, count, 0, sizes, error));
    clp_take_last_axes(draft->rank - (int)count, draft);
    for (size_t i = 0; i < count; i++)
        if (sizes[i] != draft->shape[draft->axes[i]])
            return CLP_REFUSE(error,
                              "'normalized_shape' has %" PRId64 " where the input has %" PRId64,
                              sizes[i], draft->shape[draft->axes[i]]);
    if (draft->op == CLPOOL_OP_RMS_NORM && !draft->has_eps)
        draft->eps = draft->type == CLPOOL_TYPE_F64 ? DBL_EPSILON : FLT_EPSILON;
    draft->weight = call->weight;
    draft->bias = call->bias;
    return CLPOOL_OK;
}

clpool_status clp_take_torch_normalization(const clpool_pytorch_call *call, clpool_problem *draft,
                                           clpool_error *error)
{
    draft->eps = call->eps;
    draft->has_eps = call->eps != 0 || call->has_eps;
    draft->out_type = call->dtype;
    if (draft->op == CLPOOL_OP_LAYER_NORM || draft->op == CLPOOL_OP_RMS_NORM)
        return take_normalized_shape(call, draft, error);
    if (norm_type(call) != 2)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "normalize's p is %s, not 2",
                        clp_real_digits(call->norm_type, false).text);
    if (is_softmax(draft) || call->dim.count || call->has_dim)
        return take_dim(call, draft, error);
    return clp_take_axes("dim", (clpool_list){(const int64_t[]){1}, 1}, draft, error);
}
