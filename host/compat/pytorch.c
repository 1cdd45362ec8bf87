/* PyTorch's functions, and the types and arguments that each takes. */
#include "compat/pytorch.h"

#include <string.h>

typedef enum form {
    WINDOWED,
    ADAPTIVE,
    REDUCTION,
    NORMALIZATION,
    SELECTION,
} form;

typedef struct torch_function {
    const char *name; /* a pool's lacks the "2d" */
    clpool_op op;
    form form;
    unsigned types;
} torch_function;

#define NUMBERS (CLP_FLOATS | CLP_BYTES | CLP_TYPE_BIT(S16) | CLP_SIGNED_WIDE)
#define ORDERED (NUMBERS | CLP_TYPE_BIT(BOOL))
#define EVERY_TYPE (CLP_NUMBERS | CLP_TYPE_BIT(BOOL))

static const torch_function functions[] = {
    {"avg_pool", CLPOOL_OP_AVG_POOL, WINDOWED, CLP_FLOATS | CLP_BYTES},
    {"max_pool", CLPOOL_OP_MAX_POOL, WINDOWED, NUMBERS},
    {"lp_pool", CLPOOL_OP_LP_POOL, WINDOWED, CLP_FLOATS},
    {"adaptive_avg_pool", CLPOOL_OP_AVG_POOL, ADAPTIVE, CLP_FLOATS | CLP_BYTES},
    {"adaptive_max_pool", CLPOOL_OP_MAX_POOL, ADAPTIVE, CLP_FLOATS},
    {"max_unpool", CLPOOL_OP_MAX_UNPOOL, WINDOWED, CLP_FLOATS},
    {"mean", CLPOOL_OP_MEAN, REDUCTION, EVERY_TYPE},
    {"sum", CLPOOL_OP_SUM, REDUCTION, EVERY_TYPE},
    {"prod", CLPOOL_OP_PROD, REDUCTION, EVERY_TYPE},
    {"amax", CLPOOL_OP_MAX, REDUCTION, ORDERED},
    {"amin", CLPOOL_OP_MIN, REDUCTION, ORDERED},
    {"any", CLPOOL_OP_ANY, REDUCTION, CLP_TYPE_BIT(BOOL)},
    {"all", CLPOOL_OP_ALL, REDUCTION, CLP_TYPE_BIT(BOOL)},
    {"argmax", CLPOOL_OP_ARGMAX, REDUCTION, NUMBERS},
    {"argmin", CLPOOL_OP_ARGMIN, REDUCTION, NUMBERS},
    {"logsumexp", CLPOOL_OP_LOG_SUM_EXP, REDUCTION, EVERY_TYPE},
    {"var", CLPOOL_OP_VAR, REDUCTION, CLP_FLOATS},
    {"std", CLPOOL_OP_STD, REDUCTION, CLP_FLOATS},
    {"vector_norm", CLPOOL_OP_L2, REDUCTION, CLP_FLOATS},
    {"softmax", CLPOOL_OP_SOFTMAX, NORMALIZATION, CLP_FLOATS},
    {"log_softmax", CLPOOL_OP_LOG_SOFTMAX, NORMALIZATION, CLP_FLOATS},
    {"layer_norm", CLPOOL_OP_LAYER_NORM, NORMALIZATION, CLP_FLOATS},
    {"rms_norm", CLPOOL_OP_RMS_NORM, NORMALIZATION, CLP_FLOATS},
    {"normalize", CLPOOL_OP_L2_NORMALIZE, NORMALIZATION, CLP_FLOATS},
    {"topk", CLPOOL_OP_TOP_K, SELECTION, NUMBERS},
    {"quantile", CLPOOL_OP_QUANTILE, REDUCTION, CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(F64)},
    {"nanquantile", CLPOOL_OP_QUANTILE, REDUCTION, CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(F64)},
    {"cumsum", CLPOOL_OP_CUMSUM, REDUCTION, EVERY_TYPE},
};

#define OP(name) (UINT64_C(1) << CLPOOL_OP_##name)

static bool is_pool(const torch_function *function)
{
    return function->form == WINDOWED || function->form == ADAPTIVE;
}

static const torch_function *find_function(const char *name, int *spatial)
{
    static const char *const suffixes[] = {"", "1d", "2d", "3d"};
    for (size_t i = 0; i < CLP_COUNT_OF(functions); i++) {
        const size_t length = strlen(functions[i].name);
        if (strncmp(name, functions[i].name, length) != 0)
            continue;
        for (*spatial = 0; *spatial <= CLPOOL_MAX_SPATIAL; ++*spatial)
            if (strcmp(name + length, suffixes[*spatial]) == 0 &&
                (*spatial != 0) == is_pool(&functions[i]))
                return &functions[i];
    }
    return NULL;
}

static clpool_status check_arguments(const clpool_pytorch_call *call,
                                     const torch_function *function, clpool_error *error)
{
    const uint64_t op = UINT64_C(1) << function->op;
    const bool windowed = function->form == WINDOWED;
    const bool averages = windowed && op == OP(AVG_POOL);
    const bool is_affine = op & (OP(LAYER_NORM) | OP(RMS_NORM));
    const clp_parameter arguments[] = {
        {"kernel_size", call->kernel_size.count, windowed},
        {"stride", call->stride.count, windowed},
        {"ceil_mode", call->ceil_mode, windowed && op != OP(MAX_UNPOOL)},
        {"padding", call->padding.count, windowed && op != OP(LP_POOL)},
        {"dilation", call->dilation.count, windowed && op == OP(MAX_POOL)},
        {"count_include_pad", call->count_include_pad || call->has_count_include_pad, averages},
        {"divisor_override", call->divisor_override, averages},
        {"output_size", call->output_size.count,
         function->form == ADAPTIVE || op == OP(MAX_UNPOOL)},
        {"return_indices", call->return_indices, op == OP(MAX_POOL)},
        {"channels_last", call->channels_last, is_pool(function)},
        {"backward", call->backward, op & (OP(AVG_POOL) | OP(MAX_POOL))},
        {"norm_type", call->norm_type != 0 || call->has_norm_type,
         op & (OP(LP_POOL) | OP(L2) | OP(L2_NORMALIZE))},
        {"dim", call->dim.count || call->has_dim, !is_pool(function) && !is_affine},
        {"keepdim", call->keepdim, function->form == REDUCTION && op != OP(CUMSUM)},
        {"correction", call->correction != 0 || call->has_correction, op & (OP(VAR) | OP(STD))},
        {"dtype", call->dtype,
         op &
             (OP(MEAN) | OP(SUM) | OP(PROD) | OP(L2) | OP(SOFTMAX) | OP(LOG_SOFTMAX) | OP(CUMSUM))},
        {"mask_shape", call->mask_shape.count, op & (OP(MEAN) | OP(SUM) | OP(MAX))},
        {"normalized_shape", call->normalized_shape.count, is_affine},
        {"weight", call->weight, is_affine},
        {"bias", call->bias, op == OP(LAYER_NORM)},
        {"eps", call->eps != 0 || call->has_eps, is_affine || op == OP(L2_NORMALIZE)},
        {"k", call->k, op == OP(TOP_K)},
        {"largest", call->largest || call->has_largest, op == OP(TOP_K)},
        {"q", call->q != 0, op == OP(QUANTILE)},
    };
    return clp_require_known(call->function, arguments, CLP_COUNT_OF(arguments), error);
}

static clpool_status read_call(const clpool_pytorch_call *call, clpool_pytorch_call *given,
                               clpool_error *error)
{
    static const uint8_t unset[sizeof given->reserved];
    CLP_TRY(clp_sized_read(given, offsetof(clpool_pytorch_call, reserved2), call,
                           "clpool_pytorch_call", error));
    if (memcmp(given->reserved, unset, sizeof unset) != 0)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "the clpool_pytorch_call sets a field from a newer clpool");
    return CLPOOL_OK;
}

clpool_status clpool_from_pytorch(const clpool_pytorch_call *call, const clpool_tensor *input,
                                  clpool_problem *problem, clpool_error *error)
{
    clpool_pytorch_call given;
    clpool_problem draft;
    CLP_TRY(read_call(call, &given, error));
    CLP_TRY(clp_draft_start(input, &draft, error));
    if (!given.function)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the function's name is NULL");
    int spatial;
    const torch_function *function = find_function(given.function, &spatial);
    if (!function)
        return CLP_REFUSE(error, "unknown PyTorch function '%.80s'", given.function);
    draft.op = function->op;
    CLP_TRY(check_arguments(&given, function, error));
    CLP_TRY(clp_require_type(given.function, &draft, function->types, error));
    if (given.dtype && !clp_type(given.dtype))
        return CLP_REFUSE(error, "unknown 'dtype' %d", (int)given.dtype);
    if (is_pool(function))
        CLP_TRY(clp_take_torch_pool(&given, function->form == ADAPTIVE, spatial, &draft, error));
    else if (function->form == REDUCTION)
        CLP_TRY(clp_take_torch_reduction(&given, &draft, error));
    else if (function->form == SELECTION)
        CLP_TRY(clp_take_torch_top_k(&given, &draft, error));
    else
        CLP_TRY(clp_take_torch_normalization(&given, &draft, error));
    return clp_draft_finish(&draft, problem, error);
}
