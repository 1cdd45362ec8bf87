/* The numbers that a fold takes at launch: clamps, scales and divisors. */
#include "recipe/steps/draft.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define LOG2_E 1.4426950408889634

static int64_t wrapped_shift(uint64_t value, int bits)
{
    return bits < 64 ? (int64_t)(value << bits) : 0;
}

static void set_ratio(const clp_layer *layer, clp_arguments *arguments)
{
    /* Past these limits every result is already the zero point, or saturated. */
    arguments->ratio =
        fminf(fmaxf(layer->in_quant.scale / layer->out_quant.scale, 0x1p-90F), 0x1p90F);
    int exponent;
    const uint64_t significand = (uint64_t)ldexpf(frexpf(arguments->ratio, &exponent), 24);
    exponent -= 24;
    arguments->ratio_numerator = wrapped_shift(2 * significand, exponent > 0 ? exponent : 0);
    arguments->ratio_denominator = wrapped_shift(1, exponent < 0 ? -exponent : 0);
}

static void set_litert_multiplier(const clp_layer *layer, int64_t count, clp_arguments *arguments)
{
    int exponent;
    const double ratio = (double)layer->in_quant.scale / layer->out_quant.scale;
    int64_t multiplier = llround(frexp(ratio, &exponent) * 0x1p31);
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        exponent++;
    }
    /* Only the kernel then knows the count. */
    count = clp_layer_leaves_out(layer) ? 1 : count;
    const int64_t headroom =
        clp_layer_leaves_out(layer)
            ? 0
            : clp_min(clp_min(ilogb((double)clp_floor_pow2(count)), 32), 31 + exponent);
    arguments->litert_multiplier =
        (headroom >= 0 ? multiplier << headroom : multiplier >> clp_min(-headroom, 62)) / count;
    arguments->litert_shift = exponent - headroom;
}

/* See common/code_softmax.cl. */
static void set_code_softmax(const clp_layer *layer, clp_arguments *arguments)
{
    const double halvings = fabs(layer->beta) * layer->in_quant.scale * LOG2_E;
    int exponent;
    arguments->step = (unsigned)llround(fmin(halvings, 256) * 0x1p23);
    arguments->farthest = (unsigned)clp_min(UINT32_MAX / clp_max(arguments->step, 1), UINT8_MAX);
    arguments->flip =
        (layer->problem.type == CLPOOL_TYPE_S8 ? 0x80U : 0) ^ (layer->beta < 0 ? 0xffU : 0);
    arguments->inverse_scale = (unsigned)(0x1p29 / frexpf(layer->out_quant.scale, &exponent));
    arguments->scale_exponent = exponent;
}

/* Large enough that logits do not overflow, and small enough that any which underflow cannot show.
 * A beta that would itself underflow makes none overflow. */
int clp_logit_exponent(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const int exponent = layer->is_wide ? 900 : 80;
    const bool is_tiny =
        layer->beta != 0 && fabs(layer->beta) < ldexp(layer->is_wide ? DBL_MIN : FLT_MIN, exponent);
    return draft->fold.gives_logits && !is_tiny ? exponent : 0;
}

static int64_t clamp_code(const clp_draft *draft, double bound, int64_t code)
{
    if (!draft->fold.orders_bits)
        return code;
    uint16_t bits;
    clp_store_real(draft->layer->problem.type, &bits, 0, bound);
    return bits;
}

int64_t clp_real_bits(const clp_layer *layer, double value)
{
    const float narrow = (float)value;
    int32_t narrow_bits;
    int64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&bits, &value, sizeof value);
    return layer->is_wide ? bits : narrow_bits;
}

void clp_set_fold_arguments(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const int64_t count = draft->geometry.reduction.count;
    clp_arguments *arguments = &draft->recipe->arguments;
    arguments->low = clp_real_bits(layer, layer->clamp.low);
    arguments->high = clp_real_bits(layer, layer->clamp.high);
    arguments->low_code = clamp_code(draft, layer->clamp.low, layer->clamp.low_code);
    arguments->high_code = clamp_code(draft, layer->clamp.high, layer->clamp.high_code);
    arguments->zero_point = layer->in_quant.zero_point;
    arguments->out_zero_point = layer->out_quant.zero_point;
    arguments->scale = clp_real_bits(layer, layer->in_quant.scale);
    const double freedom = clp_layer_leaves_out(layer)
                               ? problem->correction
                               : fmax((double)count - problem->correction, 0);
    arguments->divisor =
        clp_real_bits(layer, problem->divisor ? (double)problem->divisor : freedom);
    /* Kernels take its reciprocal, which must be finite. */
    arguments->eps = clp_real_bits(
        layer, layer->eps > 0 ? fmax(layer->eps, layer->is_wide ? DBL_MIN : FLT_MIN) : 0);
    arguments->raised_eps = clp_real_bits(layer, ldexp(layer->eps, layer->is_wide ? 600 : 96));
    /* Each term may lose the smallest normal number, and all of them must not show. */
    arguments->least_trusted =
        clp_real_bits(layer, ldexp((double)clp_max(draft->geometry.most_elements, 1),
                                   layer->is_wide ? -966 : -100));
    arguments->beta = clp_real_bits(layer, ldexp(layer->beta, -clp_logit_exponent(draft)));
    if (clp_layer_normalizes_codes(layer))
        set_code_softmax(layer, arguments);
    set_ratio(layer, arguments);
    if (problem->round == CLPOOL_ROUND_LITERT && count)
        set_litert_multiplier(layer, count, arguments);
}
