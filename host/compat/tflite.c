/* TensorFlow Lite's pools, MEAN and normalizations. */
#include "compat/tflite.h"

#include "base/text.h"

#include <float.h>

#define POOLED (CLP_TYPE_BIT(F32) | CLP_BYTES | CLP_TYPE_BIT(S16))
#define SCALE_SLACK 1e-6
#define SMALLEST_NORM 1e-6

static clpool_status check_symmetric(const char *who, const clpool_problem *draft,
                                     clpool_error *error)
{
    const int32_t zero_point = draft->zero_point ? draft->zero_point : draft->out_zero_point;
    if (draft->type == CLPOOL_TYPE_S16 && zero_point != 0)
        return CLP_REFUSE(error, "%s on s16 needs a zero point of 0, not %d", who, zero_point);
    return CLPOOL_OK;
}

clpool_status clp_draft_tflite_pool(const char *who, const clpool_tflite_pool *pool,
                                    const clpool_tensor *input, clpool_problem *draft,
                                    clpool_error *error)
{
    clpool_tflite_pool given;
    CLP_TRY(CLP_READ_TO_RESERVED(given, pool, clpool_tflite_pool, error));
    CLP_TRY(clp_draft_start(input, draft, error));
    const clp_filter filter = {given.stride_width, given.stride_height, given.filter_width,
                               given.filter_height};
    CLP_TRY(clp_take_filter(who, given.op, POOLED, filter, draft, error));
    CLP_TRY(clp_require_within("padding", given.padding, CLPOOL_TFLITE_SAME, CLPOOL_TFLITE_VALID,
                               error));
    CLP_TRY(clp_require_within("activation", given.activation, 0, CLPOOL_ACT_RELU6, error));
    if (given.activation != CLPOOL_ACT_NONE)
        CLP_TRY(clp_require_scale(who, draft, error));
    const clp_quantization output = {given.output_scale, given.output_zero_point};
    CLP_TRY(clp_keep_quantization(who, output, SCALE_SLACK, draft, error));
    draft->pad = given.padding == CLPOOL_TFLITE_SAME ? CLPOOL_PAD_SAME : CLPOOL_PAD_EXPLICIT;
    draft->act = given.activation;
    if (draft->type == CLPOOL_TYPE_F32)
        clp_clamp_symmetric(draft, FLT_MAX);
    return check_symmetric(who, draft, error);
}

clpool_status clpool_from_tflite_pool(const clpool_tflite_pool *pool, const clpool_tensor *input,
                                      clpool_problem *problem, clpool_error *error)
{
    clpool_problem draft;
    CLP_TRY(clp_draft_tflite_pool("a TensorFlow Lite pool", pool, input, &draft, error));
    return clp_draft_finish(&draft, problem, error);
}

static clpool_status take_rounding(const char *who, const clpool_tflite_mean *mean,
                                   clpool_problem *draft, clpool_error *error)
{
    if (mean->older_kernel && clp_type_in(draft->type, CLP_CODES)) {
        const char *older = "the older MEAN kernel";
        const clp_quantization output = {mean->output_scale, mean->output_zero_point};
        draft->round = CLPOOL_ROUND_ZERO;
        CLP_TRY(clp_require_type(older, draft, CLP_TYPE_BIT(U8), error));
        return clp_keep_quantization(older, output, 0, draft, error);
    }
    if (draft->type != CLPOOL_TYPE_F32)
        draft->round =
            clp_type_in(draft->type, CLP_CODES) ? CLPOOL_ROUND_LITERT : CLPOOL_ROUND_ZERO;
    draft->out_scale = mean->output_scale;
    draft->out_zero_point = mean->output_zero_point;
    CLP_TRY(clp_require_scale(who, draft, error));
    return check_symmetric(who, draft, error);
}

clpool_status clpool_from_tflite_mean(const clpool_tflite_mean *mean, const clpool_tensor *input,
                                      clpool_problem *problem, clpool_error *error)
{
    const char *who = "TensorFlow Lite's MEAN";
    clpool_tflite_mean given;
    clpool_problem draft;
    CLP_TRY(CLP_READ_TO_RESERVED(given, mean, clpool_tflite_mean, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    CLP_TRY(clp_require_type(who, &draft, POOLED | CLP_SIGNED_WIDE, error));
    CLP_TRY(take_rounding(who, &given, &draft, error));
    /* A scalar's axes are ignored. */
    CLP_TRY(clp_take_axes32(given.axes, draft.rank ? given.axis_count : 0, &draft, error));
    draft.op = CLPOOL_OP_MEAN;
    draft.keep_dims = given.keep_dims;
    return clp_draft_finish(&draft, problem, error);
}

clpool_status clpool_from_tflite_normalization(const clpool_tflite_normalization *normalization,
                                               const clpool_tensor *input, clpool_problem *problem,
                                               clpool_error *error)
{
    const char *who = "a TensorFlow Lite normalization";
    clpool_tflite_normalization given;
    clpool_problem draft;
    CLP_TRY(CLP_READ(given, normalization, clpool_tflite_normalization, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    const bool has_beta = given.op == CLPOOL_OP_SOFTMAX;
    if (!has_beta && given.op != CLPOOL_OP_LOG_SOFTMAX && given.op != CLPOOL_OP_L2_NORMALIZE)
        return CLP_REFUSE(error, "%s is softmax, log_softmax or l2_normalize, not operator %d", who,
                          (int)given.op);
    CLP_TRY(clp_require_type(who, &draft, CLP_TYPE_BIT(F32) | (has_beta ? CLP_BYTES : 0), error));
    CLP_TRY(clp_require_scale(who, &draft, error));
    CLP_TRY(clp_require_rank(who, &draft, 1, CLPOOL_MAX_RANK, error));
    const clp_parameter beta = {"beta", given.beta != 0, has_beta};
    CLP_TRY(clp_require_known(clpool_op_name(given.op), &beta, 1, error));
    draft.beta = given.beta;
    draft.has_beta = has_beta;
    draft.out_scale = given.output_scale;
    draft.out_zero_point = given.output_zero_point;
    draft.op = given.op;
    draft.eps = given.op == CLPOOL_OP_L2_NORMALIZE ? SMALLEST_NORM : 0;
    clp_take_last_axes(draft.rank - 1, &draft);
    return clp_draft_finish(&draft, problem, error);
}
