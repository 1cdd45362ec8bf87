/* The narrowest state and the cheapest arithmetic that are exact for a layer. */
#include "problem/images.h"
#include "recipe/steps/draft.h"

#include <math.h>

/* The power of any float is a double, up to this one. */
#define LARGEST_WIDE_POWER 6
/* Past this many inputs for each output, the cost of finishing one does not show. */
#define FEW_OUTPUTS 257

static int64_t largest_code(clpool_type type)
{
    return clp_max(-clp_type(type)->lowest, clp_type(type)->highest);
}

static bool is_sum(const clp_layer *layer)
{
    return clp_layer_is(layer, CLP_AVERAGES) || layer->problem.op == CLPOOL_OP_SUM ||
           layer->problem.op == CLPOOL_OP_SUM_POOL;
}

/* On a CPU they cost twice what floats do; on a GPU, up to 64 times. The states of shares must not
 * depend on the family. */
static bool has_cheap_doubles(const clp_draft *draft)
{
    return draft->device->is_cpu && draft->device->has_doubles && clp_is_cpu_family(draft) &&
           !draft->layer->share.count;
}

static void set_work(clp_fold *fold, const char *type, int64_t bytes)
{
    fold->work = type;
    fold->work_bytes = bytes;
}

static void set_term(clp_fold *fold, const char *type, int64_t bytes)
{
    fold->term = type;
    fold->term_bytes = bytes;
    set_work(fold, type, bytes);
}

static void set_state(clp_fold *fold, const char *name, int fields)
{
    fold->state = name;
    fold->fields = fields;
}

/* A type that cannot overflow, or one that wraps as the output does. */
static void widen_integers(const clp_draft *draft, clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_type type = layer->problem.type, result = clp_result_type(layer);
    if (clp_type_in(result, CLP_CODES) && !is_sum(layer)) {
        set_term(fold, "long", 8);
        return;
    }
    if (clp_type_in(type, CLP_WIDE_INTEGERS) || !is_sum(layer)) {
        const bool is_real = clp_type_in(result, CLP_FLOATS);
        const bool is_narrow =
            !is_real && clp_type(result)->size == 4 && !clp_layer_is(layer, CLP_AVERAGES);
        set_term(fold,
                 is_narrow                            ? "uint"
                 : is_real && type == CLPOOL_TYPE_S32 ? "long"
                                                      : "ulong",
                 is_narrow ? 4 : 8);
        return;
    }
    const int64_t largest = clp_product(draft->geometry.most_elements, largest_code(type));
    /* Rounding adds half the count to a sum. */
    if (clp_type(type)->lowest == 0 && largest <= UINT16_MAX - UINT8_MAX)
        set_term(fold, "ushort", 2);
    else if (largest <= -INT16_MIN)
        set_term(fold, "short", 2);
    else if (largest <= INT32_MAX)
        set_term(fold, "int", 4);
    else
        set_term(fold, "long", 8);
}

/* A bound on a sum of codes less their zero points. */
static int64_t largest_centred(const clp_draft *draft)
{
    const int64_t summed = is_sum(draft->layer) ? draft->geometry.most_counted : 1;
    return clp_product(summed, INT64_C(1) << (8 * clp_min(draft->element_bytes, 4)));
}

static bool has_few_outputs(const clp_draft *draft)
{
    return draft->geometry.form == CLP_FORM_REDUCTION && is_sum(draft->layer) &&
           draft->geometry.most_counted > FEW_OUTPUTS;
}

const char *clp_exact_type(const clp_draft *draft)
{
    return largest_centred(draft) < 1 << 25 && !has_few_outputs(draft) ? "int" : "long";
}

static const char *result_of_codes(const clp_draft *draft, clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_round round = layer->problem.round;
    if (round == CLPOOL_ROUND_LITERT)
        return "litert";
    if (clp_layer_is(layer, CLP_TAKES_PLAIN))
        return "saturated";
    if (!is_sum(layer) && (!clp_layer_requantizes(layer) || !draft->geometry.most_elements))
        return "whole";
    const bool has_many = !has_few_outputs(draft);
    const bool is_small = has_many && clp_product(draft->geometry.most_counted,
                                                  largest_code(layer->problem.type)) <= 9 << 15;
    const bool scales_bytes = !has_cheap_doubles(draft) && draft->element_bytes == 1 &&
                              clp_type(clp_result_type(layer))->size == 1 &&
                              draft->geometry.most_counted <= FEW_OUTPUTS;
    if (clp_layer_is(layer, CLP_AVERAGES) && is_small &&
        (scales_bytes || !clp_layer_requantizes(layer)) &&
        (round == CLPOOL_ROUND_AWAY || round == CLPOOL_ROUND_ZERO) &&
        !clp_distrusts(draft->device, CLP_DIVISION))
        return "small_average";
    const double ratio = (double)layer->in_quant.scale / layer->out_quant.scale;
    const int64_t largest = largest_centred(draft);
    fold->uses_doubles = has_many && has_cheap_doubles(draft) && largest < 1 << 22 &&
                         (double)largest * ratio < 0x1p30;
    fold->estimates = !fold->uses_doubles;
    return fold->estimates ? "requantize" : "requantize_in_doubles";
}

static void fold_integers(const clp_draft *draft, clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_type result = clp_result_type(layer);
    set_term(fold, "VALUE", draft->element_bytes);
    if (layer->op->state != CLP_STATE_EXTREME)
        widen_integers(draft, fold);
    if (clp_layer_is(layer, CLP_AVERAGES) && draft->element_bytes == 8)
        set_state(fold, "wide_sum", 2);
    if (clp_type_in(result, CLP_FLOATS))
        fold->result = "dequantize";
    else if (clp_type_in(result, CLP_CODES))
        fold->result = result_of_codes(draft, fold);
    else
        fold->result = clp_layer_is(layer, CLP_AVERAGES) ? "wide_average" : "whole";
    fold->divides_in_doubles =
        clp_layer_is(layer, CLP_AVERAGES) && clp_type_in(result, CLP_WIDE_INTEGERS) &&
        draft->element_bytes == 4 && draft->geometry.most_counted <= FEW_OUTPUTS &&
        has_cheap_doubles(draft);
    fold->uses_doubles |= fold->divides_in_doubles;
}

static bool takes_root(const clp_layer *layer)
{
    return layer->problem.op == CLPOOL_OP_LP_POOL && layer->p != 1 && layer->p != 2;
}

bool clp_scales_powers(const clp_layer *layer, const clp_geometry *geometry)
{
    return takes_root(layer) && (layer->p != 3 || geometry->form != CLP_FORM_WINDOWS);
}

static void fold_powers(const clp_draft *draft, clp_fold *fold)
{
    const double p = draft->layer->p;
    if (p == floor(p) && p <= LARGEST_WIDE_POWER && has_cheap_doubles(draft) &&
        !draft->layer->is_wide) {
        set_state(fold, "wide_powers", 1);
        set_work(fold, "double", 8);
        fold->uses_doubles = true;
        fold->rounds = false;
    } else {
        set_state(fold, "scaled_powers", 2);
    }
}

/* Whether the input's values, or their squares, can add up to more or less than a REAL holds. */
static bool may_leave_range(const clp_draft *draft, const clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const clp_state state = layer->op->state;
    if ((state != CLP_STATE_SUM && state != CLP_STATE_MOMENTS) || fold->scales_powers)
        return false;
    if (clp_layer_is(layer, CLP_GOES_BACK) &&
        (problem->op == CLPOOL_OP_MAX_UNPOOL || draft->geometry.most_elements == 1))
        return false;
    if (layer->is_wide)
        return problem->type == CLPOOL_TYPE_F64;
    return clp_type_in(problem->type, CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(BF16)) ||
           draft->element_bytes == 8 || (fold->reads_real_values && problem->scale != 0);
}

/* Whether flushed partial sums could make a normal result 0. An average's would be subnormal. */
static bool may_cancel_to_zero(const clp_layer *layer)
{
    return clp_layer_is(layer, CLP_GOES_BACK) ||
           (is_sum(layer) && (!clp_layer_is(layer, CLP_AVERAGES) || layer->problem.divisor));
}

static void fold_reals(const clp_draft *draft, clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const clp_state state = layer->op->state;
    const int64_t bytes = layer->is_wide ? 8 : 4;
    set_term(fold, "REAL", bytes);
    fold->result = clp_layer_is(layer, CLP_NORMALIZES) ? "statistics" : "real";
    fold->anchors_whole = state == CLP_STATE_MOMENTS && !layer->is_wide &&
                          draft->element_bytes == 4 &&
                          clp_type_in(problem->type, CLP_WIDE_INTEGERS);
    fold->is_real = !fold->anchors_whole;
    fold->term = fold->anchors_whole ? "VALUE" : fold->term;
    fold->reads_real_values = clp_type_in(problem->type, CLP_CODES) && state != CLP_STATE_MOMENTS;
    fold->rounds = state != CLP_STATE_EXTREME && state != CLP_STATE_PRODUCT;
    fold->folds_several = state == CLP_STATE_MOMENTS || state == CLP_STATE_EXPONENTIALS;
    fold->uses_math =
        state == CLP_STATE_EXPONENTIALS || problem->op == CLPOOL_OP_LOG_SUM || takes_root(layer);
    fold->gives_logits = state == CLP_STATE_EXPONENTIALS && clp_layer_is(layer, CLP_NORMALIZES);
    fold->scales_powers = clp_scales_powers(layer, &draft->geometry);
    fold->keeps_range = may_leave_range(draft, fold);
    fold->lifts = fold->keeps_range && may_cancel_to_zero(layer);
    if (state == CLP_STATE_PRODUCT) {
        const bool is_long = layer->is_wide || draft->geometry.most_elements >= 1 << 23;
        set_state(fold, "scaled_product", 2);
        set_work(fold, is_long ? "long" : "int", is_long ? 8 : 4);
    } else if (fold->scales_powers) {
        fold_powers(draft, fold);
    }
}

/* A softmax of codes has arithmetic of its own, and takes only the types. */
static void leave_fold_to_skeleton(clp_fold *fold)
{
    set_term(fold, "uint", 4);
    set_state(fold, "sum", 1);
    fold->operation = "plain";
    fold->result = "whole";
}

/* Integers stay whole where that is exact, even if the result is a float. */
static bool stays_whole(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    if (clp_type_in(layer->problem.type, CLP_FLOATS))
        return false;
    if (!clp_type_in(clp_result_type(layer), CLP_FLOATS))
        return true;
    if (layer->op->state == CLP_STATE_EXTREME)
        return draft->geometry.most_elements > 0;
    return is_sum(layer) && draft->element_bytes <= 4;
}

/* Whether a result depends on how many elements are present, and its state cannot tell. */
static bool needs_count(const clp_layer *layer, const clp_fold *fold)
{
    if (layer->op->state == CLP_STATE_EXTREME)
        return !fold->ranks && !clp_type_in(layer->problem.type, CLP_FLOATS) &&
               (clp_layer_requantizes(layer) || clp_type_in(clp_result_type(layer), CLP_FLOATS));
    return clp_layer_is(layer, CLP_AVERAGES) || layer->problem.op == CLPOOL_OP_L2_POOL ||
           (fold->adds_values && layer->in_quant.zero_point);
}

bool clp_needs_doubles(const clp_layer *layer)
{
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        if (layer->tensors[role].type == CLPOOL_TYPE_F64)
            return true;
    return false;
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
    clp_fold fold = {.operation = layer->op->fold,
                     .uses_doubles = clp_needs_doubles(layer),
                     .adds_values = is_sum(layer)};
    set_state(&fold, states[state].name, states[state].fields);
    if (clp_layer_normalizes_codes(layer))
        leave_fold_to_skeleton(&fold);
    else if (stays_whole(draft))
        fold_integers(draft, &fold);
    else
        fold_reals(draft, &fold);

    if (layer->problem.indices || clp_layer_is(layer, CLP_GIVES_INDEX)) {
        const bool is_far = layer->share.count ? layer->share.count > CLP_LARGEST_SHORT_OFFSET
                                               : draft->needs_long_offsets;
        const bool is_long = is_far || fold.term_bytes == 8;
        set_state(&fold, "ranked", 2);
        set_work(&fold, is_long ? "long" : "int", is_long ? 8 : 4);
        fold.ranks = fold.folds_several = true;
    } else if (fold.is_real && state == CLP_STATE_EXTREME && draft->element_bytes == 2 &&
               clp_result_type(layer) == layer->problem.type && !clp_layer_has_images(layer)) {
        set_term(&fold, "VALUE", 2);
        fold.orders_bits = true;
        fold.is_real = false;
        fold.result = "ordered_bits";
    }
    fold.counts_present = clp_layer_leaves_out(layer) && needs_count(layer, &fold);
    fold.fields += fold.counts_present;
    return fold;
}

void clp_fold_for_chain(clp_draft *draft, int64_t chain)
{
    clp_fold *fold = &draft->fold;
    if (!fold->rounds || chain <= CLP_SAFE_CHAIN)
        return;
    if (fold->scales_powers) {
        fold->fields = 3;
    } else if (has_cheap_doubles(draft) && !draft->layer->is_wide) {
        set_work(fold, "double", 8);
        fold->uses_doubles = true;
    } else {
        set_state(fold, "compensated_sum", fold->fields + 1);
    }
}
