/* Which keys go with which problems. */
#include "problem/keys.h"
#include "problem/validate.h"

#include <string.h>

static bool all_spatial_are(const int64_t *values, const int64_t *defaults, int count)
{
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++)
        if (values[i] != 0 && (i >= count || values[i] != defaults[i]))
            return false;
    return true;
}

static void drop_window_defaults(clpool_problem *problem, bool pools)
{
    static const int64_t ones[CLPOOL_MAX_SPATIAL] = {1, 1, 1};
    const int spatial = pools ? problem->rank - 2 : CLPOOL_MAX_SPATIAL;
    if (all_spatial_are(problem->dilation, ones, spatial))
        memset(problem->dilation, 0, sizeof problem->dilation);
    if (!pools || clp_any_spatial(problem->kernel) || clp_any_spatial(problem->adaptive))
        return;
    const int64_t *window =
        problem->global ? problem->shape + clp_first_spatial_axis(problem) : ones;
    if (all_spatial_are(problem->stride, window, spatial))
        memset(problem->stride, 0, sizeof problem->stride);
}

static void drop_pitch_defaults(clp_layer *layer, bool pools)
{
    clpool_problem *problem = &layer->problem;
    const bool is_given = problem->in_pitch || problem->out_pitch;
    layer->doubts.idle_pitch = is_given && (!pools || problem->layout != CLPOOL_LAYOUT_NHWC);

    const int64_t channels =
        problem->rank ? problem->shape[pools ? clp_channel_axis(problem) : problem->rank - 1] : 1;
    const int64_t pooled = problem->depth > 0 ? channels / problem->depth : channels;
    const bool goes_back = clp_layer_is(layer, CLP_GOES_BACK);
    if (problem->in_pitch == (goes_back ? pooled : channels))
        problem->in_pitch = 0;
    if (problem->out_pitch == (goes_back ? channels : pooled))
        problem->out_pitch = 0;
}

static bool any_axis(const int64_t values[CLPOOL_MAX_RANK])
{
    static const int64_t zeros[CLPOOL_MAX_RANK];
    return memcmp(values, zeros, sizeof zeros) != 0;
}

static void drop_eps_default(clpool_problem *problem)
{
    problem->has_eps =
        (problem->has_eps || problem->eps != 0) && problem->eps != clp_default_eps(problem->op);
    problem->eps = problem->has_eps ? problem->eps + 0.0 : 0;
}

static void drop_beta_default(clpool_problem *problem)
{
    problem->has_beta = (problem->has_beta || problem->beta != 0) && problem->beta != 1;
    problem->beta = problem->has_beta ? problem->beta + 0.0 : 0;
}

static void drop_selection_defaults(clpool_problem *problem)
{
    problem->has_k |= problem->k != 0;
    problem->has_q = (problem->has_q || problem->q != 0) && problem->q != CLP_DEFAULT_Q;
    problem->q = problem->has_q ? problem->q + 0.0 : 0;
}

void clp_drop_defaults(clp_layer *layer)
{
    clpool_problem *problem = &layer->problem;
    const bool pools = clp_layer_is(layer, CLP_POOLS);
    drop_window_defaults(problem, pools);
    drop_pitch_defaults(layer, pools);
    drop_eps_default(problem);
    drop_beta_default(problem);
    drop_selection_defaults(problem);
    if (problem->p == 2 || problem->p == 0)
        problem->p = 0;
    problem->correction += 0.0; /* -0 becomes 0 */

    for (const clp_key *key = clp_keys; key->name; key++)
        if (key->form == CLP_FORM_STRIDES || key->form == CLP_FORM_BROADCAST)
            *clp_key_flag(key, problem) |= any_axis(clp_key_field(key, problem));
    problem->has_axes |= problem->axis_count != 0;
    problem->has_clamp |= problem->clamp_min != 0 || problem->clamp_max != 0;
    if (!problem->has_clamp)
        problem->clamp_min = problem->clamp_max = 0; /* either may have been -0 */
    problem->has_out_quant |= problem->out_scale != 0 || problem->out_zero_point != 0;
    if (problem->scale == 0)
        problem->scale = 1;
    const clp_quantization usual = clp_default_out_quant(layer);
    if (problem->out_scale == 0)
        problem->out_scale = usual.scale;
    problem->has_out_quant &=
        problem->out_scale != usual.scale || problem->out_zero_point != usual.zero_point;
    if (!problem->has_out_quant) {
        problem->out_scale = 0;
        problem->out_zero_point = 0;
    }
    /* A sum of codes keeps a scale of 1 if nothing else shows that it is meant to saturate. */
    const bool needs_scale =
        clp_layer_saturates(layer) && !problem->out_type && !problem->has_out_quant;
    if (problem->scale == 1 && problem->zero_point == 0 && !needs_scale)
        problem->scale = 0;
}

static clpool_status refuse_key(const clp_layer *layer, const char *key, const char *goes_with,
                                clpool_error *error)
{
    return CLP_REFUSE(error, "'%s' does not apply to this %s on %s: it goes with %s", key,
                      layer->op->name, clp_type(layer->problem.type)->name, goes_with);
}

static clpool_status check_operand_key(const clp_layer *layer, const clp_key *key,
                                       clpool_error *error)
{
    char words[512];
    clp_text goes_with = {.data = words, .size = sizeof words};
    const clp_key *asking = clp_operand_key(key->role);
    if (!((layer->op->operands >> key->role) & 1)) {
        for (clpool_op op = 1; clp_operator_of(op); op++)
            if ((clp_operator_of(op)->operands >> key->role) & 1)
                clp_text_add(&goes_with, "%s%s", goes_with.length ? ", " : "",
                             clp_operator_of(op)->name);
    } else if (!clp_key_is_given(asking, &layer->problem)) {
        clp_text_add(&goes_with, "the key '%s'", asking->name);
    }
    return goes_with.length ? refuse_key(layer, key->name, words, error) : CLPOOL_OK;
}

clpool_status clp_check_keys(const clp_layer *layer, clpool_error *error)
{
    const clpool_problem *p = &layer->problem;
    const bool pools = clp_layer_is(layer, CLP_POOLS);
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    const bool numeric = pools && clp_any_spatial(p->kernel);
    const bool normalizes = clp_layer_is(layer, CLP_NORMALIZES);
    const bool folds = !clp_layer_is(layer, CLP_GIVES_ROWS | CLP_GOES_BACK);
    const bool ranks = clp_layer_is(layer, CLP_RANKS), scans = clp_layer_is(layer, CLP_SCANS);
    const bool reads_indices = clp_layer_is(layer, CLP_READS_INDICES);
    const bool averages = p->op == CLPOOL_OP_AVG_POOL || p->op == CLPOOL_OP_AVG_POOL_GRAD;
    const clpool_type result = clp_result_type(p);
    const bool gives_codes = clp_type_in(result, CLP_CODES);
    const bool clamps = folds && !gives_index && result != CLPOOL_TYPE_BOOL;
    const bool channels_last = pools && p->layout == CLPOOL_LAYOUT_NHWC;
    const bool padded = clp_any_spatial(p->pad_before) || clp_any_spatial(p->pad_after);
    const char *const sized_windows = "pools with a window size in numbers";
    const char *const numbers = "pools and reductions whose result is a number";

    /* Each message names one key, so that it cannot be mistaken for another's. */
    const struct {
        const char *key;
        bool given, allowed;
        const char *goes_with;
    } rules[] = {
        {"layout", p->layout != CLPOOL_LAYOUT_NHWC, pools, "pools"},
        {"kernel", clp_any_spatial(p->kernel) || p->global, pools, "pools"},
        {"adaptive", clp_any_spatial(p->adaptive), pools, "pools"},
        {"depth", p->depth != 0, p->op == CLPOOL_OP_MAX_POOL || reads_indices,
         "max_pool, and going back through it"},
        {"stride", clp_any_spatial(p->stride), numeric, sized_windows},
        {"dilation", clp_any_spatial(p->dilation), numeric, sized_windows},
        {"pad", padded || p->pad != CLPOOL_PAD_EXPLICIT, numeric, sized_windows},
        {"ceil", p->ceil, numeric && p->pad == CLPOOL_PAD_EXPLICIT,
         "pools with a window size in numbers, and not with same or same_lower"},
        {"count_pad", p->count_pad, averages, "avg_pool and its gradient"},
        {"divisor", p->divisor != 0, averages && !gives_codes,
         "avg_pool into floats, and its gradient"},
        {"p", p->p != 0, p->op == CLPOOL_OP_LP_POOL, "lp_pool"},
        {"index_type", p->index_type != CLPOOL_INDEX_S64,
         p->indices || gives_index || reads_indices, "problems that return or read positions"},
        {"index_base", p->index_base != CLPOOL_INDEX_PLANE, (pools && p->indices) || reads_indices,
         "a max_pool that returns positions, and going back through it"},
        {"in_pitch", p->in_pitch != 0, channels_last, "nhwc pools"},
        {"out_pitch", p->out_pitch != 0, channels_last, "nhwc pools"},
        {"axes", p->has_axes, !pools, "every operator but pools"},
        {"keep_dims", p->keep_dims, !pools && folds, "reductions"},
        {"k", p->has_k, ranks, "top_k"},
        {"smallest", p->smallest, ranks, "top_k"},
        {"q", p->has_q, clp_layer_is(layer, CLP_INTERPOLATES), "quantile"},
        {"exclusive", p->exclusive, scans, "cumsum"},
        {"reverse", p->reverse, scans, "cumsum"},
        {"skip_nan", p->skip_nan, folds && clp_type_in(p->type, CLP_FLOATS),
         "reductions and forward pools of floats"},
        {"eps", p->has_eps, normalizes && layer->op->state != CLP_STATE_EXPONENTIALS,
         "layer_norm, rms_norm and l2_normalize"},
        {"beta", p->has_beta, normalizes && layer->op->state == CLP_STATE_EXPONENTIALS,
         "softmax and log_softmax"},
        {"bias", p->bias, !gives_codes, "floats"},
        {"tie", p->tie != CLPOOL_TIE_FIRST, gives_index, "argmax and argmin"},
        {"correction", p->correction != 0, clp_layer_is(layer, CLP_TAKES_CORRECTION),
         "var and std"},
        {"act", p->act != CLPOOL_ACT_NONE, clamps, numbers},
        {"clamp", p->has_clamp, clamps, numbers},
        {"quant", p->scale != 0, clp_type_in(p->type, CLP_CODES), "u8, s8, u16 and s16"},
        {"out_quant", p->has_out_quant, !scans && !ranks, "any operator but top_k and cumsum"},
        {"out_quant", p->has_out_quant, gives_codes && !gives_index,
         "results in u8, s8, u16 and s16"},
        {"round", p->round == CLPOOL_ROUND_LITERT, gives_codes && p->op == CLPOOL_OP_MEAN,
         "mean on u8, s8, u16 and s16 when it is litert"},
        {"round", p->round == CLPOOL_ROUND_EVEN_CENTERED,
         gives_codes && clp_layer_is(layer, CLP_AVERAGES),
         "mean and avg_pool on u8, s8, u16 and s16 when it is even_centered"},
        {"round", p->round != CLPOOL_ROUND_AWAY, folds, "pools and reductions"},
        {"round", p->round != CLPOOL_ROUND_AWAY, clp_type_in(result, CLP_CODES | CLP_WIDE_INTEGERS),
         "integer results"},
    };
    if (pools && !numeric && !p->global && !p->depth && !clp_any_spatial(p->adaptive))
        return CLP_REFUSE(error, "%s needs a window: give 'kernel'", layer->op->name);
    for (const clp_key *key = clp_keys; key->name; key++)
        if (key->role >= CLP_FIRST_OPERAND && clp_key_is_given(key, p))
            CLP_TRY(check_operand_key(layer, key, error));
    for (size_t i = 0; i < CLP_COUNT_OF(rules); i++)
        if (rules[i].given && !rules[i].allowed)
            return refuse_key(layer, rules[i].key, rules[i].goes_with, error);
    return CLPOOL_OK;
}
