/* Samsung ONE's AveragePool2D. */
#include "compat/tflite.h"

#define WHO "ONE's AveragePool2D"

clpool_status clpool_from_one_pool(const clpool_tflite_pool *pool, const clpool_tensor *input,
                                   clpool_problem *problem, clpool_error *error)
{
    clpool_problem draft;
    CLP_TRY(clp_draft_tflite_pool(WHO, pool, input, &draft, error));
    if (draft.op != CLPOOL_OP_AVG_POOL)
        return CLP_REFUSE(error, WHO " is avg_pool, not %s", clpool_op_name(draft.op));
    if (draft.type == CLPOOL_TYPE_S8 || draft.type == CLPOOL_TYPE_S16)
        clp_clamp_symmetric(&draft, (double)clp_type(draft.type)->highest);
    return clp_draft_finish(&draft, problem, error);
}
