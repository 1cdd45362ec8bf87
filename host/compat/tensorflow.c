/* TensorFlow's QuantizedAvgPool and QuantizedMaxPool. */
#include "compat/translate.h"

#include <inttypes.h>
#include <string.h>

#define WHO "a quantized TensorFlow pool"

enum {
    BATCH,
    HEIGHT,
    WIDTH,
    DEPTH,
    RANK,
};

static clpool_status take_window(const int64_t *ksize, const int64_t *strides, bool same,
                                 clpool_problem *draft, clpool_error *error)
{
    if (ksize[BATCH] != 1 || strides[BATCH] != 1)
        return CLP_REFUSE(error, "'ksize' and 'strides' must have 1 for the batch");
    if (strides[DEPTH] != ksize[DEPTH])
        return CLP_REFUSE(error, "the depth stride %" PRId64 " must equal the window of %" PRId64,
                          strides[DEPTH], ksize[DEPTH]);
    if (ksize[DEPTH] == 1) {
        memcpy(draft->kernel, ksize + HEIGHT, 2 * sizeof *ksize);
        memcpy(draft->stride, strides + HEIGHT, 2 * sizeof *strides);
        draft->pad = same ? CLPOOL_PAD_SAME : CLPOOL_PAD_EXPLICIT;
        return CLPOOL_OK;
    }
    if (ksize[HEIGHT] != 1 || ksize[WIDTH] != 1 || strides[HEIGHT] != 1 || strides[WIDTH] != 1)
        return CLP_REFUSE(error, "a depth window cannot go with a spatial window or stride");
    draft->depth = ksize[DEPTH];
    return CLPOOL_OK;
}

clpool_status clpool_from_tensorflow(const clpool_tensorflow_pool *pool, const clpool_tensor *input,
                                     clpool_problem *problem, float output_range[2],
                                     clpool_error *error)
{
    clpool_tensorflow_pool given;
    clpool_problem draft;
    CLP_TRY(CLP_READ_TO_RESERVED(given, pool, clpool_tensorflow_pool, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    if (given.op != CLPOOL_OP_AVG_POOL && given.op != CLPOOL_OP_MAX_POOL)
        return CLP_REFUSE(error, WHO " is avg_pool or max_pool, not operator %d", (int)given.op);
    CLP_TRY(clp_require_type(WHO, &draft, CLP_TYPE_BIT(U8), error));
    CLP_TRY(clp_require_rank(WHO, &draft, RANK, RANK, error));
    const char *padding = given.padding ? given.padding : "";
    const bool same = strcmp(padding, "SAME") == 0;
    if (!same && strcmp(padding, "VALID") != 0)
        return CLP_REFUSE(error, "'padding' is '%.80s', not SAME or VALID", padding);

    int64_t ksize[RANK];
    int64_t strides[RANK];
    CLP_TRY(clp_take_sizes("ksize", given.ksize, RANK, 1, ksize, error));
    CLP_TRY(clp_take_sizes("strides", given.strides, RANK, 1, strides, error));
    CLP_TRY(take_window(ksize, strides, same, &draft, error));
    draft.op = given.op;
    if (draft.op == CLPOOL_OP_AVG_POOL)
        draft.round = CLPOOL_ROUND_ZERO;
    CLP_TRY(clp_draft_finish(&draft, problem, error));
    if (output_range) {
        output_range[0] = given.min_input;
        output_range[1] = given.max_input;
    }
    return CLPOOL_OK;
}
