/* The narrowest state and the cheapest arithmetic that are exact for a layer. */
#include "recipe/draft.h"

#include <math.h>

static int64_t largest_code(clpool_type type)
{
    return clp_max(-clp_type(type)->lowest, clp_type(type)->highest);
}

static void set_work(clp_fold *fold, const char *type, int64_t bytes)
{
    fold->term = fold->work = type;
    fold->work_bytes = bytes;
}

static void widen_for_sum(const clp_draft *draft, clp_fold *fold)
{
    const clpool_type type = draft->layer->problem.type;
    if (!clp_type_in(type, CLP_CODES)) {
        const bool is_narrow = type == CLPOOL_TYPE_S32 && !clp_layer_is(draft->layer, CLP_AVERAGES);
        set_work(fold, is_narrow ? "uint" : "ulong", is_narrow ? 4 : 8);
        return;
    }
    const int64_t largest = clp_product(draft->geometry.most_elements, largest_code(type));
    /* Rounding adds half the count to a sum. */
    if (type == CLPOOL_TYPE_U8 && largest <= UINT16_MAX - UINT8_MAX)
        set_work(fold, "ushort", 2);
    else if (largest <= -INT16_MIN)
        set_work(fold, "short", 2);
    else if (largest <= INT32_MAX)
        set_work(fold, "int", 4);
    else
        set_work(fold, "long", 8);
}

static const char *result_of(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const bool averages = clp_layer_is(layer, CLP_AVERAGES);
    if (clp_type_in(problem->type, CLP_FLOATS))
        return "real";
    if (!clp_type_in(problem->type, CLP_CODES))
        return averages ? "wide_average" : "whole";
    if (problem->round == CLPOOL_ROUND_LITERT)
        return "litert";
    if (layer->op->state == CLP_STATE_EXTREME)
        return clp_layer_requantizes(layer) && draft->geometry.most_elements ? "requantize"
                                                                             : "whole";
    const bool is_small =
        clp_product(draft->geometry.most_counted, largest_code(problem->type)) <= 9 << 15;
    return averages && is_small && !clp_layer_requantizes(layer) &&
                   problem->round != CLPOOL_ROUND_EVEN
               ? "small_average"
               : "requantize";
}

clp_fold clp_fold_of(const clp_draft *draft)
{
    static const struct {
        const char *name;
        int fields;
    } states[] = {
        [CLP_STATE_SUM] = {"sum", 1},
        [CLP_STATE_PRODUCT] = {"product", 1},
        [CLP_STATE_EXTREME] = {"extreme", 1},
        [CLP_STATE_MOMENTS] = {"moments", 4},
        [CLP_STATE_EXPONENTIALS] = {"exponentials", 2},
    };
    const clp_layer *layer = draft->layer;
    const clp_state state = layer->op->state;
    const bool is_real = clp_type_in(layer->problem.type, CLP_FLOATS);
    clp_fold fold = {
        .state = states[state].name,
        .fields = states[state].fields,
        .result = result_of(draft),
        .rounds = is_real && state != CLP_STATE_EXTREME && state != CLP_STATE_PRODUCT,
    };
    set_work(&fold, "VALUE", is_real ? 4 : draft->element_bytes);
    if (layer->problem.indices || clp_layer_is(layer, CLP_GIVES_INDEX)) {
        const bool is_long = draft->needs_long_offsets || draft->element_bytes == 8;
        fold.state = "ranked";
        fold.fields = 2;
        fold.work = is_long ? "long" : "int";
        fold.work_bytes = is_long ? 8 : 4;
    } else if (!is_real && state != CLP_STATE_EXTREME) {
        widen_for_sum(draft, &fold);
    } else if (is_real && state == CLP_STATE_EXTREME && draft->element_bytes == 2) {
        fold.orders_bits = true;
        fold.result = "ordered_bits";
        fold.work_bytes = 2;
    }
    return fold;
}

void clp_fold_for_chain(clp_draft *draft, int64_t chain)
{
    if (draft->fold.rounds && chain > CLP_SAFE_CHAIN) {
        draft->fold.state = "compensated_sum";
        draft->fold.fields = 2;
    }
}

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
    const int64_t headroom =
        clp_min(clp_min(ilogb((double)clp_floor_pow2(count)), 32), 31 + exponent);
    arguments->litert_multiplier =
        (headroom >= 0 ? multiplier << headroom : multiplier >> clp_min(-headroom, 62)) / count;
    arguments->litert_shift = exponent - headroom;
}

static int64_t clamp_code(const clp_draft *draft, float bound, int64_t code)
{
    if (!draft->fold.orders_bits)
        return code;
    uint16_t bits;
    clp_store_real(draft->layer->problem.type, &bits, 0, bound);
    return bits;
}

void clp_set_fold_arguments(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const int64_t count = draft->geometry.reduction.count;
    clp_arguments *arguments = &draft->recipe->arguments;
    arguments->low = layer->clamp.low;
    arguments->high = layer->clamp.high;
    arguments->low_code = clamp_code(draft, layer->clamp.low, layer->clamp.low_code);
    arguments->high_code = clamp_code(draft, layer->clamp.high, layer->clamp.high_code);
    arguments->zero_point = layer->in_quant.zero_point;
    arguments->out_zero_point = layer->out_quant.zero_point;
    arguments->divisor = (float)(problem->divisor ? (double)problem->divisor
                                                  : fmax((double)count - problem->correction, 0));
    arguments->p = (float)layer->p;
    arguments->inverse_p = (float)(1 / layer->p);
    set_ratio(layer, arguments);
    if (problem->round == CLPOOL_ROUND_LITERT)
        set_litert_multiplier(layer, count, arguments);
}
