/* Pools and reductions into floats, each with the error that a device may have. */
#include "base/arithmetic.h"
#include "reference/folds.h"
#include "reference/reals.h"

/* Past this, a product is infinite or 0 in any type. */
#define FARTHEST_EXPONENT 4096
#define LOG_OF_TWO 0.69314718055994530942

static double root_of(clp_pair value, double root)
{
    return root == 1 ? value.high : root == 2 ? clp_pair_root(value) : pow(value.high, 1 / root);
}

/* A result that is made of terms that are not negative. */
static clp_expected norm_of(const clp_reals *from, double value)
{
    clp_expected result =
        clp_expect(from->layer, value, clp_precision_of(from->layer)->bound * value);
    result.excuse = clp_flushable(from, value);
    return result;
}

static clp_expected lp_of(const clp_reals *from, double p)
{
    if (p <= 2 || !from->box->present) {
        const double unit = clp_unit_of(from, 0);
        return norm_of(from, unit * root_of(clp_sum_of_powers(from, unit, p), p));
    }
    int64_t winner;
    const double most = clp_extreme_of(from, false, &winner);
    const double least = clp_extreme_of(from, true, &winner);
    const double peak = most > -least ? most : -least;
    if (!isfinite(peak) || peak == 0)
        return clp_expect(from->layer, peak, 0);
    return norm_of(from, peak * root_of(clp_sum_of_powers(from, peak, p), p));
}

static clp_expected root_mean_square_of(const clp_reals *from)
{
    const double unit = clp_unit_of(from, 0);
    const clp_pair squares = clp_sum_of_powers(from, unit, 2);
    return norm_of(from, unit * clp_pair_root(clp_pair_over(squares, (double)from->box->counted)));
}

static clp_expected sum_square_of(const clp_reals *from)
{
    const double unit = clp_unit_of(from, 0);
    return norm_of(from, clp_sum_of_powers(from, unit, 2).high * unit * unit);
}

/* Moves a far exponent into `exponent`, so that no product of two overflows or vanishes. */
static clp_pair near_one(clp_pair x, int64_t *exponent)
{
    if (!isfinite(x.high) || x.high == 0 || (fabs(x.high) < 0x1p300 && fabs(x.high) > 0x1p-300))
        return x;
    const int own = ilogb(x.high);
    *exponent += own;
    return clp_pair_scaled(x, -own);
}

static clp_expected product_of(const clp_reals *from)
{
    clp_pair product = {1, 0};
    int64_t exponent = 0;
    bool has_subnormal = false;
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const clp_pair x = clp_pair_at(from, offset);
        has_subnormal |= clp_is_subnormal(from->layer, x.high);
        product = near_one(clp_pair_times(product, near_one(x, &exponent)), &exponent);
    }
    product =
        clp_pair_scaled(product, (int)clp_limit(exponent, -FARTHEST_EXPONENT, FARTHEST_EXPONENT));
    const double bound = (double)from->box->present * clp_precision_of(from->layer)->epsilon;
    clp_expected result = clp_expect_pair(from->layer, product, bound * fabs(product.high));
    result.may_be_zero = has_subnormal;
    return result;
}

static clp_expected log_sum_of(const clp_reals *from)
{
    const clp_layer *layer = from->layer;
    const clp_total total = clp_sum_of(from);
    const clp_pair sum = clp_corrected(total.rounded, total.lost);
    const double log_of_unit = total.exponent * LOG_OF_TWO;
    const clp_pair whole = clp_total_over(&total, 1);
    const double value = isfinite(whole.high) ? clp_pair_log(whole) : log(sum.high) + log_of_unit;
    if (!isfinite(sum.high) || total.magnitude == 0)
        return clp_expect(layer, value, 0);
    /* Where terms cancel, the sum's own allowance is magnified by the logarithm. Both of these are
     * shares of the terms' magnitudes. */
    const double left = fabs(sum.high) / total.magnitude;
    const double cancelled = clp_precision_of(layer)->bound * (1 - left);
    clp_expected result =
        clp_expect(layer, value, clp_mixed_bound(layer, value) - log1p(-cancelled / left));
    if (cancelled >= left) {
        const double most = log(left + 2 * cancelled) + log(total.magnitude) + log_of_unit;
        result.cancels = true;
        result.tolerance = clp_expect(layer, most + clp_mixed_bound(layer, most), 0).real;
    }
    const double lost = clp_flushable(from, total.magnitude) / total.magnitude;
    result.excuse = 2 * lost < left + cancelled ? 2 * lost / (left + cancelled) : INFINITY;
    return result;
}

static clp_expected log_sum_exp_of(const clp_reals *from)
{
    int64_t winner;
    const double peak = clp_extreme_of(from, false, &winner);
    const double value =
        isfinite(peak) ? peak + clp_pair_log(clp_sum_of_exponentials(from, peak)) : peak;
    return clp_expect(from->layer, value, clp_mixed_bound(from->layer, value));
}

/* How far, in Euclidean distance, the elements move if they are converted first. */
static double conversion_error(const clp_reals *from)
{
    double squares = 0;
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const clp_pair x = clp_pair_at(from, offset);
        const double converted = from->layer->is_wide ? x.high + x.low : (float)x.high;
        const double moved = x.high - converted + x.low;
        squares += moved * moved;
    }
    return sqrt(squares);
}

static clp_expected deviation_of(const clp_reals *from, double root)
{
    const clp_layer *layer = from->layer;
    const double divisor = fmax((double)from->box->present - layer->problem.correction, 0);
    const double unit = clp_unit_of(from, 0);
    const clp_pair squares = clp_moments_of(from, unit).squares;
    const double value =
        root_of(clp_pair_over(squares, divisor), root) * unit * (root == 1 ? unit : 1);
    clp_expected result = norm_of(from, value);
    if (clp_type_in(layer->problem.type, CLP_TYPE_BIT(S64) | CLP_TYPE_BIT(U64)) && divisor > 0) {
        const double most = clp_pair_root(squares) * unit + conversion_error(from);
        const double converted = root_of((clp_pair){most * most / divisor, 0}, root);
        result.tolerance += (converted - value) * (1 + clp_precision_of(layer)->bound);
    }
    return result;
}

static clp_expected linear_of(const clp_reals *from)
{
    const clp_layer *layer = from->layer;
    const clp_total total = clp_sum_of(from);
    const int64_t divisor = layer->problem.divisor ? layer->problem.divisor : from->box->counted;
    clp_expected result =
        clp_expect_sum(layer, &total, clp_layer_is(layer, CLP_AVERAGES) ? (double)divisor : 1);
    result.excuse = clp_flushable(from, total.magnitude);
    return result;
}

static clp_expected extreme_of(const clp_reals *from, int64_t *winner)
{
    const clp_layer *layer = from->layer;
    const double best = clp_extreme_of(from, clp_layer_is(layer, CLP_SEEKS_LEAST), winner);
    return clp_expect_copy(layer, *winner < 0 && layer->problem.skip_nan ? NAN : best);
}

clp_expected clp_fold_reals(const clp_layer *layer, const void *input, const clp_box *box,
                            int64_t *winner)
{
    const clp_reals *from = &(clp_reals){layer, input, box};
    switch (layer->problem.op) {
    case CLPOOL_OP_AVG_POOL:
    case CLPOOL_OP_SUM_POOL:
    case CLPOOL_OP_MEAN:
    case CLPOOL_OP_SUM:
        return linear_of(from);
    case CLPOOL_OP_L2_POOL:
        return root_mean_square_of(from);
    case CLPOOL_OP_LP_POOL:
        return lp_of(from, layer->p);
    case CLPOOL_OP_L1:
        return lp_of(from, 1);
    case CLPOOL_OP_L2:
        return lp_of(from, 2);
    case CLPOOL_OP_SUM_SQUARE:
        return sum_square_of(from);
    case CLPOOL_OP_PROD:
        return product_of(from);
    case CLPOOL_OP_LOG_SUM:
        return log_sum_of(from);
    case CLPOOL_OP_LOG_SUM_EXP:
        return log_sum_exp_of(from);
    case CLPOOL_OP_VAR:
        return deviation_of(from, 1);
    case CLPOOL_OP_STD:
        return deviation_of(from, 2);
    default:
        return extreme_of(from, winner);
    }
}
