#include "reference/reals.h"

#include "base/arithmetic.h"

#include <string.h>

#define TERMS_IN_PIECE 256
/* Room for 2^63 of the largest terms, under CLP_LARGE_TOTAL. */
#define HEADROOM 128
/* A unit is a normal number. */
#define FARTHEST_UNIT 1022

const clp_precision *clp_precision_of(const clp_layer *layer)
{
    static const clp_precision binary32 = {1e-5, FLT_EPSILON, FLT_MIN};
    static const clp_precision binary64 = {1e-5 * 0x1p-29, DBL_EPSILON, DBL_MIN};
    return layer->is_wide ? &binary64 : &binary32;
}

/* An inexact value gets an odd last bit, so that it never becomes a tie of a narrower type. */
static double double_for_output(const clp_layer *layer, clp_pair value)
{
    uint64_t bits;
    memcpy(&bits, &value.high, sizeof bits);
    if (value.low == 0 || bits % 2 || !isfinite(value.high) ||
        layer->info.output_type == CLPOOL_TYPE_F64)
        return value.high;
    return nextafter(value.high, value.low > 0 ? INFINITY : -INFINITY);
}

clp_pair clp_pair_of_integer(const clp_layer *layer, const void *input, int64_t offset)
{
    const clpool_type type = layer->problem.type;
    const int64_t code = clp_load_integer(type, input, offset);
    if (type == CLPOOL_TYPE_BOOL)
        return (clp_pair){code != 0, 0};
    if (type != CLPOOL_TYPE_S64 && type != CLPOOL_TYPE_U64)
        return (clp_pair){(double)(code - layer->in_quant.zero_point) * layer->in_quant.scale, 0};
    const double upper =
        type == CLPOOL_TYPE_U64 ? (double)((uint64_t)code >> 32) : (double)(code >> 32);
    const clp_pair nearest = clp_two_sum(upper * 0x1p32, (uint32_t)code);
    const double high = double_for_output(layer, nearest);
    return (clp_pair){high, nearest.high - high + nearest.low};
}

double clp_total_make_room(clp_total *total, double term)
{
    if (!total->exponent)
        *total = (clp_total){ldexp(total->rounded, -HEADROOM), ldexp(total->lost, -HEADROOM),
                             ldexp(total->magnitude, -HEADROOM), total->terms, HEADROOM};
    return ldexp(term, -HEADROOM);
}

clp_pair clp_total_over(const clp_total *total, double divisor)
{
    const clp_pair sum = clp_corrected(total->rounded, total->lost);
    return clp_pair_scaled(divisor == 1 ? sum : clp_pair_over(sum, divisor), total->exponent);
}

/* The commonest sum, several times faster: binary64 is ample for a short piece of it. */
static clp_total sum_of_binary32(const float *input, const clp_box *box)
{
    clp_total total = {0};
    double magnitude = 0;
    for (clp_walk walk = clp_walk_start(box); clp_walk_continues(&walk); clp_walk_next(&walk)) {
        for (int64_t first = 0; first < walk.length; first += TERMS_IN_PIECE) {
            double piece = 0, piece_magnitude = 0;
            for (int64_t at = first; at < clp_min(first + TERMS_IN_PIECE, walk.length); at++) {
                piece += input[walk.offset + at * walk.stride];
                piece_magnitude += fabsf(input[walk.offset + at * walk.stride]);
            }
            clp_total_add(&total, piece);
            magnitude += piece_magnitude;
        }
    }
    return (clp_total){total.rounded, total.lost, magnitude, box->elements, total.exponent};
}

clp_total clp_sum_of(const clp_reals *from)
{
    if (from->layer->problem.type == CLPOOL_TYPE_F32 && !from->layer->is_wide &&
        !from->box->tensors)
        return sum_of_binary32(from->input, from->box);
    clp_total total = {0};
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal)
        clp_total_add_pair(&total, clp_pair_at(from, offset));
    return total;
}

double clp_extreme_of(const clp_reals *from, bool least, int64_t *winner)
{
    const bool last = from->layer->problem.tie == CLPOOL_TIE_LAST;
    clp_pair best = {least ? INFINITY : -INFINITY, 0};
    *winner = -1;
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const clp_pair x = clp_pair_at(from, offset);
        const double lead = x.high == best.high ? x.low - best.low : x.high - best.high;
        const bool better = (least ? lead < 0 : lead > 0) || (isnan(x.high) && !isnan(best.high));
        if (*winner < 0 || better || (last && (lead == 0 || (isnan(x.high) && isnan(best.high))))) {
            best = x;
            *winner = ordinal;
        }
    }
    return best.high;
}

double clp_unit_of(const clp_reals *from, double other)
{
    if (!from->layer->is_wide)
        return 1;
    double peak = other;
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal)
        peak = fmax(peak, fabs(clp_real_at(from, offset)));
    return peak ? ldexp(1, (int)clp_limit(ilogb(peak), -FARTHEST_UNIT, FARTHEST_UNIT)) : 1;
}

clp_pair clp_sum_of_powers(const clp_reals *from, double unit, double p)
{
    clp_total total = {0};
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const double magnitude = fabs(clp_real_at(from, offset));
        const double x = unit == 1 ? magnitude : magnitude / unit;
        clp_total_add(&total, p == 1 ? x : p == 2 ? x * x : pow(x, p));
    }
    return clp_total_over(&total, 1);
}

double clp_exponential(double x, double peak)
{
    const clp_pair distance = clp_two_sum(x, -peak);
    const double power = exp(distance.high);
    return isfinite(distance.low) ? power + power * distance.low : power;
}

clp_pair clp_sum_of_exponentials(const clp_reals *from, double peak)
{
    clp_total total = {0};
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal)
        clp_total_add(&total, clp_exponential(clp_real_at(from, offset), peak));
    return clp_total_over(&total, 1);
}

/* The distances from a first estimate add up without the rounding that large values bring. */
static clp_pair mean_of(const clp_reals *from, double unit)
{
    const clp_total sum = clp_sum_of(from);
    const clp_pair first = {clp_total_over(&sum, (double)sum.terms).high / unit, 0};
    if (!from->layer->is_wide && clp_type(from->layer->problem.type)->size < 8)
        return first;
    clp_total rest = {0};
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const clp_pair x = clp_pair_at(from, offset);
        const clp_pair distance = clp_two_sum(x.high / unit, -first.high);
        clp_total_add_pair(&rest, (clp_pair){distance.high, distance.low + x.low / unit});
    }
    return clp_corrected(first.high, clp_total_over(&rest, (double)rest.terms).high);
}

clp_moments clp_moments_of(const clp_reals *from, double unit)
{
    if (from->box->present == 0)
        return (clp_moments){{NAN, 0}, {NAN, 0}};
    const clp_pair mean = mean_of(from, unit);
    clp_total squares = {0};
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const double distance = clp_distance(clp_pair_at(from, offset), unit, mean);
        clp_total_add(&squares, distance * distance);
    }
    return (clp_moments){mean, clp_total_over(&squares, 1)};
}

bool clp_is_subnormal(const clp_layer *layer, double x)
{
    return x != 0 && fabs(x) < clp_precision_of(layer)->smallest;
}

double clp_flushable(const clp_reals *from, double size)
{
    const clp_precision *precision = clp_precision_of(from->layer);
    if (!(fabs(size) * precision->epsilon < (double)from->box->present * precision->smallest))
        return 0;
    double magnitude = 0;
    CLP_FOR_EACH_PRESENT (from->box, offset, ordinal) {
        const double x = clp_real_at(from, offset);
        if (clp_is_subnormal(from->layer, x))
            magnitude += fabs(x);
    }
    return magnitude;
}

clp_expected clp_expect(const clp_layer *layer, double value, double tolerance)
{
    /* Comparisons, not fmin and fmax, so that NaN survives. */
    const double clamped = value < layer->clamp.low    ? layer->clamp.low
                           : value > layer->clamp.high ? layer->clamp.high
                                                       : value;
    /* What the clamp cuts off uses up the tolerance. */
    const double left = tolerance - fabs(value - clamped);
    return (clp_expected){
        .real = clamped,
        .tolerance = isfinite(value) && left > 0 ? fmin(left, DBL_MAX) : 0,
    };
}

clp_expected clp_expect_pair(const clp_layer *layer, clp_pair value, double tolerance)
{
    return clp_expect(layer, double_for_output(layer, value), tolerance);
}

clp_expected clp_expect_copy(const clp_layer *layer, double value)
{
    clp_expected result = clp_expect(layer, value, 0);
    /* An integer may be rounded on its way to the working precision, and again to the output. */
    result.is_exact = clp_type_in(layer->problem.type, CLP_FLOATS);
    return result;
}

clp_expected clp_expect_sum(const clp_layer *layer, const clp_total *total, double divisor)
{
    const clpool_type type = layer->problem.type;
    const bool adds_exactly = !clp_type_in(type, CLP_FLOATS) && clp_type(type)->size <= 4;
    const clp_pair value = clp_total_over(total, divisor);
    const double bound = clp_precision_of(layer)->bound;
    return clp_expect_pair(layer, value,
                           adds_exactly
                               ? bound * fabs(value.high)
                               : ldexp(bound * total->magnitude / divisor, total->exponent));
}

double clp_mixed_bound(const clp_layer *layer, double value)
{
    return clp_precision_of(layer)->bound * (fabs(value) > 1 ? fabs(value) : 1);
}
