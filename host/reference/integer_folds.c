/* Integer and quantized operators, in exact arithmetic. */
#include "base/arithmetic.h"
#include "reference/folds.h"
#include "reference/wide.h"

#include <math.h>

/* Past every code, whatever the zero point. */
#define SATURATED (INT64_C(1) << 20)

/* The value of an integer's low bits in a type. Narrower types arrive in range. */
static clp_wide value_in(clpool_type type, int64_t bits)
{
    switch (type) {
    case CLPOOL_TYPE_BOOL:
        return clp_wide_of(bits != 0);
    case CLPOOL_TYPE_S32:
        return clp_wide_of((int32_t)bits);
    case CLPOOL_TYPE_U32:
        return clp_wide_of((uint32_t)bits);
    case CLPOOL_TYPE_U64:
        return (clp_wide){(uint64_t)bits, 0};
    default:
        return clp_wide_of(bits);
    }
}

static clp_wide element(clpool_type type, const void *input, int64_t offset)
{
    return value_in(type, clp_load_integer(type, input, offset));
}

static clp_wide plus_times(clp_wide sum, int64_t count, int64_t value)
{
    return clp_wide_add(sum, clp_wide_times(clp_wide_of(count), value));
}

static clp_wide divide(clp_wide numerator, clp_wide denominator, clpool_round rule)
{
    clp_wide rest = clp_wide_magnitude(numerator);
    const clp_wide quotient = clp_wide_divide(&rest, denominator);
    const clp_wide twice_rest = clp_wide_scaled(rest, 1);
    const bool to_even = rule == CLPOOL_ROUND_EVEN || rule == CLPOOL_ROUND_EVEN_CENTERED;
    const bool goes_up = rule != CLPOOL_ROUND_ZERO && !clp_wide_less(twice_rest, denominator) &&
                         (!to_even || clp_wide_less(denominator, twice_rest) || quotient.low % 2);
    return clp_wide_negated_if(clp_wide_is_negative(numerator),
                               clp_wide_add(quotient, clp_wide_of(goes_up)));
}

static int64_t saturated_like(clp_wide value)
{
    return clp_wide_is_negative(value) ? -SATURATED : SATURATED;
}

/* centred * r / n, rounded once. */
static int64_t requantize(const clp_layer *layer, clp_wide centred, int64_t n)
{
    const float ratio = layer->in_quant.scale / layer->out_quant.scale;
    /* Settling the extremes first keeps the exact fraction within 128 bits. */
    const double size = clp_wide_size(centred), estimate = size ? size * ratio / (double)n : 0;
    if (estimate < 0.25)
        return 0;
    if (estimate > (double)SATURATED)
        return saturated_like(centred);
    int exponent;
    const clp_wide numerator =
        clp_wide_times(centred, (int64_t)ldexpf(frexpf(ratio, &exponent), 24));
    exponent -= 24;
    const clp_wide code =
        divide(clp_wide_scaled(numerator, exponent > 0 ? exponent : 0),
               clp_wide_scaled(clp_wide_of(n), exponent < 0 ? -exponent : 0), layer->problem.round);
    return (int64_t)code.low;
}

static int64_t litert_mean(const clp_layer *layer, clp_wide centred, int64_t n)
{
    int e;
    const double fraction = frexp((double)layer->in_quant.scale / layer->out_quant.scale, &e);
    int64_t m = llround(ldexp(fraction, 31));
    if (m == INT64_C(1) << 31) {
        m /= 2;
        e++;
    }
    const int t = (int)clp_min(clp_min(clp_lowest_bit((uint64_t)clp_floor_pow2(n)), 32), 31 + e);
    const clp_wide product = clp_wide_times(centred, (t >= 0 ? m << t : m >> clp_min(-t, 63)) / n);
    const int shift = e - t;
    if (ldexp(clp_wide_size(product), shift - 31) > (double)SATURATED)
        return saturated_like(centred);
    const clp_wide scaled = clp_wide_scaled(product, (int)clp_limit(shift, 0, 64));
    const clp_wide high = clp_wide_scaled(clp_wide_add(scaled, clp_wide_of(1 << 30)), -31);
    const clp_wide divisor = clp_wide_scaled(clp_wide_of(1), shift < 0 ? -shift : 0);
    return (int64_t)divide(high, divisor, CLPOOL_ROUND_AWAY).low;
}

static clp_wide average(const clp_layer *layer, clp_wide sum, const clp_box *box)
{
    const int64_t zero_point = layer->in_quant.zero_point;
    const int64_t out_zero_point = layer->out_quant.zero_point;
    const clp_wide centred = plus_times(sum, box->present, -zero_point);
    if (!box->counted)
        return clp_wide_of(out_zero_point);
    if (layer->problem.round == CLPOOL_ROUND_LITERT)
        return clp_wide_of(litert_mean(layer, centred, box->counted) + out_zero_point);
    if (clp_layer_requantizes(layer) || layer->problem.round == CLPOOL_ROUND_EVEN_CENTERED)
        return clp_wide_of(requantize(layer, centred, box->counted) + out_zero_point);
    return divide(plus_times(centred, box->counted, zero_point), clp_wide_of(box->counted),
                  layer->problem.round);
}

static clp_wide extreme_of(const clp_layer *layer, const void *input, const clp_box *box,
                           int64_t *winner)
{
    const clpool_type type = layer->problem.type;
    const bool least = clp_layer_is(layer, CLP_SEEKS_LEAST);
    clp_wide best = value_in(type, least ? clp_type(type)->highest : clp_type(type)->lowest);
    *winner = -1;
    CLP_FOR_EACH_PRESENT (box, offset, ordinal) {
        const clp_wide x = element(type, input, offset);
        const bool wins_tie = *winner < 0 || layer->problem.tie == CLPOOL_TIE_LAST;
        if ((least ? clp_wide_less(x, best) : clp_wide_less(best, x)) ||
            (x.low == best.low && wins_tie)) {
            best = x;
            *winner = ordinal;
        }
    }
    return best;
}

/* The operators that wrap: modulo 2^64 here, and then in the output's type. */
static clp_wide wrapped_fold(const clp_layer *layer, const void *input, const clp_box *box)
{
    const clpool_op op = layer->problem.op;
    uint64_t result = op == CLPOOL_OP_PROD;
    CLP_FOR_EACH_PRESENT (box, offset, ordinal) {
        const clp_wide x = element(layer->problem.type, input, offset);
        if (op == CLPOOL_OP_PROD)
            result *= x.low;
        else if (op == CLPOOL_OP_SUM_SQUARE)
            result += x.low * x.low;
        else
            result += op == CLPOOL_OP_L1 ? clp_wide_magnitude(x).low : x.low;
    }
    return value_in(layer->info.output_type, (int64_t)result);
}

/* The same operators, from codes into codes. A product that is past them stays so, unless it meets
 * a zero. */
static int64_t saturated_fold(const clp_layer *layer, const void *input, const clp_box *box)
{
    const clpool_op op = layer->problem.op;
    int64_t result = op == CLPOOL_OP_PROD;
    CLP_FOR_EACH_PRESENT (box, offset, ordinal) {
        const int64_t x = (int64_t)element(layer->problem.type, input, offset).low;
        result = op == CLPOOL_OP_PROD ? result * x
                                      : result + (op == CLPOOL_OP_L1 ? clp_max(x, -x) : x * x);
        result = clp_limit(result, -SATURATED, SATURATED);
    }
    return result;
}

static clp_wide sum_of(const clp_layer *layer, const void *input, const clp_box *box)
{
    const clpool_type type = layer->problem.type;
    clp_wide sum = {0, 0};
    CLP_FOR_EACH_PRESENT (box, offset, ordinal)
        sum = clp_wide_add(sum, element(type, input, offset));
    return sum;
}

/* The output's code for a sum of `count` codes. */
static clp_wide code_of(const clp_layer *layer, clp_wide sum, int64_t count)
{
    const clp_wide centred = plus_times(sum, count, -(int64_t)layer->in_quant.zero_point);
    return clp_wide_of(requantize(layer, centred, 1) + layer->out_quant.zero_point);
}

static clp_wide fold(const clp_layer *layer, const void *input, const clp_box *box, int64_t *winner)
{
    if (layer->op->state == CLP_STATE_EXTREME) {
        const clp_wide best = extreme_of(layer, input, box, winner);
        return clp_layer_requantizes(layer) && box->present ? code_of(layer, best, 1) : best;
    }
    if (clp_layer_is(layer, CLP_AVERAGES))
        return average(layer, sum_of(layer, input, box), box);
    if (clp_type_in(layer->info.output_type, CLP_CODES) && clp_layer_is(layer, CLP_TAKES_PLAIN))
        return clp_wide_of(saturated_fold(layer, input, box));
    if (clp_type_in(layer->info.output_type, CLP_CODES))
        return code_of(layer, sum_of(layer, input, box), box->present);
    return wrapped_fold(layer, input, box);
}

int64_t clp_fold_integers(const clp_layer *layer, const void *input, const clp_box *box,
                          int64_t *winner)
{
    const clp_wide result = fold(layer, input, box, winner);
    if (clp_wide_less(result, value_in(layer->info.output_type, layer->clamp.low_code)))
        return layer->clamp.low_code;
    if (clp_wide_less(value_in(layer->info.output_type, layer->clamp.high_code), result))
        return layer->clamp.high_code;
    return (int64_t)result.low;
}
