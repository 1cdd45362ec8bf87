/* Android NNAPI's pools and MEAN. */
#include "compat/translate.h"

#define TYPES (CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(F16) | CLP_BYTES)

/* ANEURALNETWORKS_PADDING_SAME and _VALID */
enum {
    PADDING_SAME = 1,
    PADDING_VALID = 2,
};

static clpool_status take_quantization(const char *who, clp_quantization output,
                                       clpool_problem *draft, clpool_error *error)
{
    CLP_TRY(clp_require_scale(who, draft, error));
    return clp_keep_quantization(who, output, 0, draft, error);
}

static clpool_status take_explicit_padding(const int32_t *pads, clpool_problem *draft,
                                           clpool_error *error)
{
    static const char *const names[] = {"padding_left", "padding_right", "padding_top",
                                        "padding_bottom"};
    for (int i = 0; i < 4; i++) {
        const int axis = i < 2;
        CLP_TRY(clp_require_within(names[i], pads[i], 0, draft->kernel[axis] - 1, error));
        (i % 2 ? draft->pad_after : draft->pad_before)[axis] = pads[i];
    }
    return CLPOOL_OK;
}

static clpool_status take_padding_scheme(int32_t scheme, clpool_problem *draft, clpool_error *error)
{
    draft->pad = scheme == PADDING_SAME ? CLPOOL_PAD_SAME : CLPOOL_PAD_EXPLICIT;
    return clp_require_within("padding scheme", scheme, PADDING_SAME, PADDING_VALID, error);
}

clpool_status clpool_from_nnapi_pool(const clpool_nnapi_pool *pool, const clpool_tensor *input,
                                     clpool_problem *problem, clpool_error *error)
{
    const char *who = "an NNAPI pool";
    clpool_nnapi_pool given;
    clpool_problem draft;
    CLP_TRY(CLP_READ(given, pool, clpool_nnapi_pool, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    const bool is_explicit = given.operand_count == 10 || given.operand_count == 11;
    const bool has_layout = given.operand_count == 8 || given.operand_count == 11;
    if (!is_explicit && !has_layout && given.operand_count != 7)
        return CLP_REFUSE(error, "%s has 7, 8, 10 or 11 operands, not %u", who,
                          given.operand_count);
    if (!given.scalars)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the scalars pointer is NULL");

    const int32_t *rest = given.scalars + (is_explicit ? 4 : 1);
    const clp_filter filter = {rest[0], rest[1], rest[2], rest[3]};
    CLP_TRY(clp_take_filter(who, given.op, TYPES, filter, &draft, error));
    CLP_TRY(is_explicit ? take_explicit_padding(given.scalars, &draft, error)
                        : take_padding_scheme(given.scalars[0], &draft, error));
    CLP_TRY(clp_require_within("activation", rest[4], 0, CLPOOL_ACT_RELU6, error));
    draft.act = (clpool_act)rest[4];
    draft.layout = has_layout && rest[5] ? CLPOOL_LAYOUT_NCHW : CLPOOL_LAYOUT_NHWC;
    const clp_quantization output = {given.output_scale, given.output_zero_point};
    CLP_TRY(take_quantization(who, output, &draft, error));
    return clp_draft_finish(&draft, problem, error);
}

clpool_status clpool_from_nnapi_mean(const clpool_nnapi_mean *mean, const clpool_tensor *input,
                                     clpool_problem *problem, clpool_error *error)
{
    const char *who = "NNAPI's MEAN";
    clpool_nnapi_mean given;
    clpool_problem draft;
    CLP_TRY(CLP_READ(given, mean, clpool_nnapi_mean, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    CLP_TRY(clp_require_type(who, &draft, TYPES, error));
    CLP_TRY(clp_require_rank(who, &draft, 1, 4, error));
    const clp_quantization output = {given.output_scale, given.output_zero_point};
    CLP_TRY(take_quantization(who, output, &draft, error));
    CLP_TRY(clp_take_axes32(given.axes, given.axis_count, &draft, error));
    draft.op = CLPOOL_OP_MEAN;
    draft.keep_dims = given.keep_dims > 0;
    if (clp_type_in(draft.type, CLP_BYTES))
        draft.round = CLPOOL_ROUND_ZERO;
    return clp_draft_finish(&draft, problem, error);
}
