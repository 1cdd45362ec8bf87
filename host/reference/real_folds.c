/* Float operators in binary64, each with the error that a binary32 implementation may have. */
#include "reference/folds.h"

#include <float.h>
#include <math.h>

#define RELATIVE_BOUND 1e-5

typedef struct source {
    clpool_type type;
    const void *input;
    const clp_box *box;
} source;

/* A sum, and the sum of its terms' magnitudes. */
typedef struct total {
    double sum, magnitude;
} total;

static double element(const source *from, int64_t offset)
{
    return from->type == CLPOOL_TYPE_F32 ? ((const float *)from->input)[offset]
                                         : clp_load_real(from->type, from->input, offset);
}

static total sum_of(const source *from)
{
    total result = {0, 0};
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal) {
        const double x = element(from, offset);
        result.sum += x;
        result.magnitude += fabs(x);
    }
    return result;
}

static double sum_of_powers(const source *from, double centre, double p)
{
    double sum = 0;
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal) {
        const double distance = fabs(element(from, offset) - centre);
        sum += p == 1 ? distance : p == 2 ? distance * distance : pow(distance, p);
    }
    return sum;
}

static double extreme_of(const source *from, bool least, bool last, int64_t *winner)
{
    double best = least ? INFINITY : -INFINITY;
    *winner = 0;
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal) {
        const double x = element(from, offset);
        const bool better = (least ? x < best : x > best) || (isnan(x) && !isnan(best));
        const bool equal = x == best || (isnan(x) && isnan(best));
        if (better || (last && equal)) {
            best = x;
            *winner = ordinal;
        }
    }
    return best;
}

/* What flushing subnormal terms can take from a sum. */
static double flushed(const source *from)
{
    return (double)from->box->elements * FLT_MIN;
}

static clp_expected linear(const source *from, total sum, double divisor)
{
    return (clp_expected){
        .real = sum.sum / divisor,
        .tolerance =
            (float)fmin((RELATIVE_BOUND * sum.magnitude + flushed(from)) / divisor, FLT_MAX),
        .may_overflow = isfinite(sum.magnitude) && sum.magnitude > FLT_MAX * (1 - RELATIVE_BOUND),
    };
}

/* (sum / divisor)^(1/root), for a sum of terms that are not negative. */
static clp_expected rooted(const source *from, double sum, double divisor, double root)
{
    const double value = root == 2 ? sqrt(sum / divisor) : pow(sum / divisor, 1 / root);
    const double slack = sum * RELATIVE_BOUND < flushed(from) && divisor > 0
                             ? pow((sum + flushed(from)) / divisor, 1 / root)
                             : 0;
    return (clp_expected){
        .real = value,
        .tolerance = (float)fmin(RELATIVE_BOUND * value + slack, FLT_MAX),
        .may_overflow = isfinite(sum) && sum > FLT_MAX * (1 - RELATIVE_BOUND),
    };
}

/* Large exponents take the sum out of binary64's range, though not its root. */
static clp_expected lp_of(const source *from, double p)
{
    const double sum = sum_of_powers(from, 0, p);
    clp_expected result = rooted(from, sum, 1, p);
    if (isnormal(sum) || isnan(sum))
        return result;
    int64_t winner;
    const double peak =
        fmax(extreme_of(from, false, false, &winner), -extreme_of(from, true, false, &winner));
    if (!isnormal(peak))
        return result;
    double scaled = 0;
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal)
        scaled += pow(fabs(element(from, offset)) / peak, p);
    result.real = peak * pow(scaled, 1 / p);
    if (isinf(sum)) {
        result.tolerance = (float)(RELATIVE_BOUND * result.real);
        result.may_overflow = true;
    }
    return result;
}

static clp_expected product_of(const source *from)
{
    /* With its exponent apart, so that no partial product overflows or vanishes. */
    double product = 1;
    int64_t exponent = 0;
    /* The largest and smallest that some order of multiplying can reach. */
    double largest = 1;
    double smallest = 1;
    bool has_nan = false;
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal) {
        const double x = element(from, offset);
        int gained = 0;
        product *= x;
        if (isfinite(product))
            product = frexp(product, &gained);
        exponent += gained;
        has_nan |= isnan(x);
        if (isfinite(x) && x != 0)
            *(fabs(x) > 1 ? &largest : &smallest) *= fabs(x);
    }
    product = scalbln(product, exponent);
    const double bound = (double)from->box->elements * FLT_EPSILON * fabs(product);
    const double underflow = smallest < FLT_MIN ? FLT_MIN * largest : 0;
    return (clp_expected){
        .real = product,
        .tolerance = (float)fmin(bound + underflow, FLT_MAX),
        .may_overflow = !has_nan && (largest > FLT_MAX || (isinf(product) && smallest < FLT_MIN)),
    };
}

static float logarithm_bound(double value)
{
    return (float)(RELATIVE_BOUND * fmax(1, fabs(value)));
}

static clp_expected log_sum_of(const source *from)
{
    const total sum = sum_of(from);
    clp_expected result = linear(from, sum, 1);
    result.real = log(sum.sum);
    /* Where terms cancel, the sum's own allowance is magnified by the logarithm. */
    const double cancelled =
        RELATIVE_BOUND * (sum.magnitude - fabs(sum.sum)) + (sum.magnitude > 0 ? flushed(from) : 0);
    if (isfinite(sum.magnitude) && cancelled > 0 && cancelled >= fabs(sum.sum))
        result.tolerance = INFINITY;
    else if (isfinite(result.real))
        result.tolerance = logarithm_bound(result.real) - (float)log1p(-cancelled / sum.sum);
    else
        result.tolerance = 0;
    return result;
}

static clp_expected log_sum_exp_of(const source *from)
{
    int64_t winner;
    const double peak = extreme_of(from, false, false, &winner);
    if (!isfinite(peak))
        return (clp_expected){.real = peak};
    double sum = 0;
    CLP_FOR_EACH_ELEMENT (from->box, offset, ordinal)
        sum += exp(element(from, offset) - peak);
    const double value = peak + log(sum);
    return (clp_expected){.real = value, .tolerance = logarithm_bound(value)};
}

static clp_expected deviation_of(const source *from, double correction, double root)
{
    const double count = (double)from->box->elements;
    const double squares = count ? sum_of_powers(from, sum_of(from).sum / count, 2) : NAN;
    return rooted(from, squares, fmax(count - correction, 0), root);
}

static clp_expected fold(const clp_layer *layer, const source *from, int64_t *winner)
{
    const clpool_problem *problem = &layer->problem;
    const double counted = (double)(problem->divisor ? problem->divisor : from->box->counted);
    switch (problem->op) {
    case CLPOOL_OP_AVG_POOL:
    case CLPOOL_OP_MEAN:
        return linear(from, sum_of(from), counted);
    case CLPOOL_OP_SUM:
        return linear(from, sum_of(from), 1);
    case CLPOOL_OP_L2_POOL:
        return rooted(from, sum_of_powers(from, 0, 2), counted, 2);
    case CLPOOL_OP_LP_POOL:
        return lp_of(from, layer->p);
    case CLPOOL_OP_L1:
        return rooted(from, sum_of_powers(from, 0, 1), 1, 1);
    case CLPOOL_OP_L2:
        return rooted(from, sum_of_powers(from, 0, 2), 1, 2);
    case CLPOOL_OP_SUM_SQUARE:
        return rooted(from, sum_of_powers(from, 0, 2), 1, 1);
    case CLPOOL_OP_PROD:
        return product_of(from);
    case CLPOOL_OP_LOG_SUM:
        return log_sum_of(from);
    case CLPOOL_OP_LOG_SUM_EXP:
        return log_sum_exp_of(from);
    case CLPOOL_OP_VAR:
        return deviation_of(from, problem->correction, 1);
    case CLPOOL_OP_STD:
        return deviation_of(from, problem->correction, 2);
    default:
        return (clp_expected){.real = extreme_of(from, clp_layer_is(layer, CLP_SEEKS_LEAST),
                                                 problem->tie == CLPOOL_TIE_LAST, winner)};
    }
}

clp_expected clp_fold_reals(const clp_layer *layer, const void *input, const clp_box *box,
                            int64_t *winner)
{
    clp_expected result = fold(layer, &(source){layer->problem.type, input, box}, winner);
    if (!isfinite(result.real) && isfinite(result.tolerance))
        result.tolerance = 0;
    /* Comparisons, not fmin and fmax, so that NaN survives. */
    if (result.real < layer->clamp.low)
        result.real = layer->clamp.low;
    if (result.real > layer->clamp.high)
        result.real = layer->clamp.high;
    return result;
}
