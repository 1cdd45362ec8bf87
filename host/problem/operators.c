#include "problem/operators.h"

#include "base/error.h"

#define BACKWARD (CLP_POOLS | CLP_GOES_BACK)
#define WITH(role) (1U << CLP_##role)
#define ADDENDS (WITH(RESIDUAL) | WITH(SHIFT) | WITH(SUM))

/* clang-format off */
static const clp_operator operators[] = {
    [CLPOOL_OP_AVG_POOL]    = {"avg_pool", CLP_FLOATS | CLP_CODES, WITH(MASK), CLP_POOLS | CLP_AVERAGES, CLP_STATE_SUM, "mean"},
    [CLPOOL_OP_MAX_POOL]    = {"max_pool", CLP_NUMBERS, WITH(INDICES) | WITH(MASK), CLP_POOLS, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_L2_POOL]     = {"l2_pool", CLP_FLOATS, WITH(MASK), CLP_POOLS, CLP_STATE_SUM, "root_mean_square"},
    [CLPOOL_OP_LP_POOL]     = {"lp_pool", CLP_FLOATS, WITH(MASK), CLP_POOLS, CLP_STATE_SUM, "lp"},
    [CLPOOL_OP_MEAN]        = {"mean", CLP_NUMBERS, WITH(MASK), CLP_AVERAGES, CLP_STATE_SUM, "mean"},
    [CLPOOL_OP_SUM]         = {"sum", CLP_NUMBERS, WITH(MASK), CLP_WIDENS, CLP_STATE_SUM, "sum"},
    [CLPOOL_OP_MAX]         = {"max", CLP_NUMBERS, WITH(MASK), 0, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_MIN]         = {"min", CLP_NUMBERS, WITH(MASK), CLP_SEEKS_LEAST, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_PROD]        = {"prod", CLP_NUMBERS, WITH(MASK), CLP_WIDENS | CLP_TAKES_PLAIN, CLP_STATE_PRODUCT, "plain"},
    [CLPOOL_OP_ANY]         = {"any", CLP_TYPE_BIT(BOOL), WITH(MASK), 0, CLP_STATE_EXTREME, "truth"},
    [CLPOOL_OP_ALL]         = {"all", CLP_TYPE_BIT(BOOL), WITH(MASK), CLP_SEEKS_LEAST, CLP_STATE_EXTREME, "truth"},
    [CLPOOL_OP_ARGMAX]      = {"argmax", CLP_NUMBERS, WITH(MASK), CLP_GIVES_INDEX, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_ARGMIN]      = {"argmin", CLP_NUMBERS, WITH(MASK), CLP_GIVES_INDEX | CLP_SEEKS_LEAST, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_L1]          = {"l1", CLP_NUMBERS, WITH(MASK), CLP_WIDENS | CLP_TAKES_PLAIN, CLP_STATE_SUM, "l1"},
    [CLPOOL_OP_L2]          = {"l2", CLP_FLOATS, WITH(MASK), 0, CLP_STATE_SUM, "l2"},
    [CLPOOL_OP_SUM_SQUARE]  = {"sum_square", CLP_NUMBERS, WITH(MASK), CLP_WIDENS | CLP_TAKES_PLAIN, CLP_STATE_SUM, "sum_square"},
    [CLPOOL_OP_LOG_SUM]     = {"log_sum", CLP_FLOATS, WITH(MASK), 0, CLP_STATE_SUM, "log_sum"},
    [CLPOOL_OP_LOG_SUM_EXP] = {"log_sum_exp", CLP_FLOATS, WITH(MASK), 0, CLP_STATE_EXPONENTIALS, "plain"},
    [CLPOOL_OP_VAR]         = {"var", CLP_FLOATS, WITH(MASK), CLP_TAKES_CORRECTION, CLP_STATE_MOMENTS, "var"},
    [CLPOOL_OP_STD]         = {"std", CLP_FLOATS, WITH(MASK), CLP_TAKES_CORRECTION, CLP_STATE_MOMENTS, "std"},
    [CLPOOL_OP_MIN_POOL]    = {"min_pool", CLP_NUMBERS, WITH(MASK), CLP_POOLS | CLP_SEEKS_LEAST, CLP_STATE_EXTREME, "plain"},
    [CLPOOL_OP_SUM_POOL]    = {"sum_pool", CLP_NUMBERS, WITH(MASK), CLP_POOLS | CLP_WIDENS, CLP_STATE_SUM, "sum"},

    [CLPOOL_OP_SOFTMAX]       = {"softmax", CLP_FLOATS | CLP_BYTES, WITH(MASK) | WITH(BIAS), CLP_NORMALIZES, CLP_STATE_EXPONENTIALS, "softmax"},
    [CLPOOL_OP_LOG_SOFTMAX]   = {"log_softmax", CLP_FLOATS, WITH(MASK) | WITH(BIAS), CLP_NORMALIZES, CLP_STATE_EXPONENTIALS, "log_softmax"},
    [CLPOOL_OP_LAYER_NORM]    = {"layer_norm", CLP_FLOATS, WITH(WEIGHT) | WITH(BIAS) | ADDENDS, CLP_NORMALIZES, CLP_STATE_MOMENTS, "layer_norm"},
    [CLPOOL_OP_RMS_NORM]      = {"rms_norm", CLP_FLOATS, WITH(WEIGHT) | ADDENDS, CLP_NORMALIZES, CLP_STATE_SUM, "rms_norm"},
    [CLPOOL_OP_L2_NORMALIZE]  = {"l2_normalize", CLP_FLOATS, 0, CLP_NORMALIZES, CLP_STATE_SUM, "l2_normalize"},
    [CLPOOL_OP_MAX_UNPOOL]    = {"max_unpool", CLP_FLOATS, 0, BACKWARD | CLP_READS_INDICES, CLP_STATE_SUM, "plain"},
    [CLPOOL_OP_MAX_POOL_GRAD] = {"max_pool_grad", CLP_FLOATS, 0, BACKWARD | CLP_READS_INDICES, CLP_STATE_SUM, "plain"},
    [CLPOOL_OP_AVG_POOL_GRAD] = {"avg_pool_grad", CLP_FLOATS, 0, BACKWARD, CLP_STATE_SUM, "plain"},

    [CLPOOL_OP_TOP_K]    = {"top_k", CLP_NUMBERS, WITH(INDICES), CLP_RANKS, CLP_STATE_EXTREME, NULL},
    [CLPOOL_OP_QUANTILE] = {"quantile", CLP_FLOATS, WITH(MASK), CLP_INTERPOLATES, CLP_STATE_EXTREME, NULL},
    [CLPOOL_OP_CUMSUM]   = {"cumsum", CLP_NUMBERS, 0, CLP_SCANS | CLP_WIDENS | CLP_TAKES_PLAIN, CLP_STATE_SUM, NULL},
};
/* clang-format on */

const clp_operator *clp_operator_of(clpool_op op)
{
    return (size_t)op < CLP_COUNT_OF(operators) && operators[op].name ? &operators[op] : NULL;
}
