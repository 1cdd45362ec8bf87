/* TensorFlow Lite's TOPK_V2 and CUMSUM. */
#include "compat/translate.h"

#define SUMMED (CLP_TYPE_BIT(F32) | CLP_SIGNED_WIDE)

clpool_status clpool_from_tflite_top_k(const clpool_tflite_top_k *top_k, const clpool_tensor *input,
                                       clpool_problem *problem, clpool_error *error)
{
    const char *who = "TensorFlow Lite's TOPK_V2";
    clpool_tflite_top_k given;
    clpool_problem draft;
    CLP_TRY(CLP_READ(given, top_k, clpool_tflite_top_k, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    CLP_TRY(clp_require_type(who, &draft, SUMMED | CLP_BYTES | CLP_TYPE_BIT(S16), error));
    CLP_TRY(clp_require_rank(who, &draft, 1, CLPOOL_MAX_RANK, error));
    clp_take_last_axes(draft.rank - 1, &draft);
    draft.op = CLPOOL_OP_TOP_K;
    draft.k = given.k;
    draft.has_k = draft.indices = true;
    draft.index_type = CLPOOL_INDEX_S32;
    return clp_draft_finish(&draft, problem, error);
}

clpool_status clpool_from_tflite_cumsum(const clpool_tflite_cumsum *cumsum,
                                        const clpool_tensor *input, clpool_problem *problem,
                                        clpool_error *error)
{
    clpool_tflite_cumsum given;
    clpool_problem draft;
    CLP_TRY(CLP_READ_TO_RESERVED(given, cumsum, clpool_tflite_cumsum, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    CLP_TRY(clp_require_type("TensorFlow Lite's CUMSUM", &draft, SUMMED, error));
    const int64_t axis = given.axis;
    CLP_TRY(clp_take_axes("axis", (clpool_list){&axis, 1}, &draft, error));
    draft.op = CLPOOL_OP_CUMSUM;
    draft.exclusive = given.exclusive;
    draft.reverse = given.reverse;
    return clp_draft_finish(&draft, problem, error);
}
