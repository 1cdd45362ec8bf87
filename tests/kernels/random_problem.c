#include "random_problem.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "folds.h"
#include "problem/keys.h"
#include "reference/sample.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define ONE_OF(seed, ...)                                                                          \
    one_of(seed, (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static int64_t between(uint64_t *seed, int64_t low, int64_t high)
{
    return low + (int64_t)(clp_random(seed) % (uint64_t)(high - low + 1));
}

static bool one_in(uint64_t *seed, int64_t chances)
{
    return between(seed, 1, chances) == 1;
}

static int64_t one_of(uint64_t *seed, const int64_t *values, size_t count)
{
    return values[clp_random(seed) % count];
}

static void add_windows(uint64_t *seed, int spatial, clpool_problem *problem)
{
    problem->pad = (clpool_pad)ONE_OF(seed, 0, 0, 1, 2);
    problem->ceil = problem->pad == CLPOOL_PAD_EXPLICIT && one_in(seed, 3);
    const bool dilates = one_in(seed, 4);
    for (int i = 0; i < spatial; i++) {
        problem->kernel[i] = ONE_OF(seed, 1, 2, 2, 3, 3, 3, 4, 5, 8, 9, 13, 17, 31, 200);
        problem->stride[i] = ONE_OF(seed, 0, 1, 1, 1, 1, 2, 2, 3, 5);
        problem->dilation[i] = dilates ? between(seed, 1, 3) : 1;
        if (problem->pad == CLPOOL_PAD_EXPLICIT && !one_in(seed, 3)) {
            problem->pad_before[i] = between(seed, 0, problem->kernel[i] - 1);
            problem->pad_after[i] = between(seed, 0, problem->kernel[i] - 1);
        }
    }
}

static void add_pool(uint64_t *seed, clpool_problem *problem)
{
    const int spatial = (int)ONE_OF(seed, 1, 2, 2, 2, 3);
    const bool planar = one_in(seed, 3);
    const int64_t channels =
        ONE_OF(seed, 1, 1, 2, 3, 3, 4, 5, 7, 8, 12, 16, 17, 24, 32, 48, 64, 80, 130, 256);
    problem->rank = spatial + 2;
    problem->layout = planar ? CLPOOL_LAYOUT_NCHW : CLPOOL_LAYOUT_NHWC;
    problem->shape[0] = between(seed, 1, ONE_OF(seed, 3, 3, 3, 40));
    problem->shape[planar ? 1 : spatial + 1] = channels;
    for (int i = 0; i < spatial; i++)
        problem->shape[(planar ? 2 : 1) + i] = between(seed, 1, ONE_OF(seed, 5, 12, 40, 150));

    const int64_t form = between(seed, 0, 11);
    if (form == 0)
        problem->global = true;
    else if (form == 1)
        problem->depth = ONE_OF(seed, 1, 2, 3, 4, 16);
    else if (form == 2)
        for (int i = 0; i < spatial; i++)
            problem->adaptive[i] = between(seed, 1, 7);
    else
        add_windows(seed, spatial, problem);

    if (!planar && one_in(seed, 8))
        problem->in_pitch = channels + ONE_OF(seed, 1, 3, 16);
    if (!planar && one_in(seed, 8))
        problem->out_pitch = channels + ONE_OF(seed, 1, 3, 16);
    const bool averages =
        problem->op == CLPOOL_OP_AVG_POOL || problem->op == CLPOOL_OP_AVG_POOL_GRAD;
    problem->count_pad = averages && one_in(seed, 2);
    if (averages && clp_type_in(problem->type, CLP_FLOATS) && one_in(seed, 6))
        problem->divisor = between(seed, 1, 9);
    if (problem->indices || clp_operator_of(problem->op)->traits & CLP_READS_INDICES) {
        problem->index_type = (clpool_index_type)between(seed, 0, 1);
        problem->index_base = (clpool_index_base)between(seed, 0, 1);
    }
}

static void add_reduction(uint64_t *seed, const clp_operator *op, clpool_problem *problem)
{
    problem->rank = (int32_t)ONE_OF(seed, 0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8);
    problem->has_axes = true;
    problem->keep_dims = !(op->traits & CLP_GIVES_ROWS) && one_in(seed, 2);
    for (int i = 0; i < problem->rank; i++) {
        problem->shape[i] = between(seed, !one_in(seed, 20),
                                    problem->rank > 5 ? 4 : ONE_OF(seed, 3, 8, 70, 70, 600, 90000));
        if (one_in(seed, 2))
            problem->axes[problem->axis_count++] = i;
    }
    if (op->traits & CLP_TAKES_ONE_AXIS && problem->axis_count) {
        problem->axes[0] =
            problem->axes[op->traits & CLP_GIVES_INDEX ? 0
                                                       : between(seed, 0, problem->axis_count - 1)];
        problem->axis_count = 1;
    }
    if (op->traits & CLP_RANKS) {
        problem->k = between(seed, 1, ONE_OF(seed, 3, 3, 30, 250, 3000));
        problem->k = clp_min(problem->k, problem->shape[problem->axes[0]]);
        problem->smallest = one_in(seed, 2);
        problem->index_type = (clpool_index_type)(problem->indices && one_in(seed, 2));
    }
    if (op->traits & CLP_INTERPOLATES) {
        problem->q = (double)ONE_OF(seed, 0, 1, 10, 25, 50, 50, 50, 70, 99, 100) / 100;
        problem->has_q = true;
    }
    if (op->traits & CLP_SCANS) {
        problem->exclusive = one_in(seed, 2);
        problem->reverse = one_in(seed, 2);
    }
    if (op->traits & CLP_GIVES_INDEX) {
        problem->tie = (clpool_tie)between(seed, 0, 1);
        problem->index_type = (clpool_index_type)between(seed, 0, 1);
    }
    if (op->traits & CLP_TAKES_CORRECTION)
        problem->correction = (double)between(seed, 0, 2);
}

static void broadcast_operands(uint64_t *seed, clpool_problem *problem)
{
    for (const clp_key *key = clp_keys; key->name; key++) {
        if (key->form != CLP_FORM_BROADCAST || !clp_key_is_given(key, problem))
            continue;
        int64_t *sizes = clp_key_field(key, problem);
        for (int i = 0; i < CLPOOL_MAX_RANK; i++)
            sizes[i] = i < problem->rank && one_in(seed, 2) ? 1 : problem->shape[i];
    }
}

static void add_clamp(uint64_t *seed, const clp_operator *op, clpool_problem *problem)
{
    if (op->traits & (CLP_GIVES_INDEX | CLP_GIVES_ROWS | CLP_GOES_BACK) ||
        problem->type == CLPOOL_TYPE_BOOL)
        return;
    if (one_in(seed, 6))
        problem->act = (clpool_act)between(seed, 1, 3);
    if (one_in(seed, 10)) {
        problem->clamp_min = (double)between(seed, -3, 0);
        problem->clamp_max = (double)between(seed, 1, 100);
    }
}

/* Whatever quantization the fold has, with other scales and zero points. */
static void vary_quantization(uint64_t *seed, clpool_problem *problem)
{
    const clp_type_facts *type = clp_type(problem->type);
    if (problem->scale != 0) {
        problem->scale = (float)between(seed, 1, 64) / 256;
        problem->zero_point = (int32_t)between(seed, type->lowest, type->highest);
    }
    if (problem->has_out_quant) {
        problem->out_scale = (float)between(seed, 1, 64) / 256;
        problem->out_zero_point = (int32_t)between(seed, type->lowest / 2, type->highest / 2);
    }
}

/* A permuted, padded or stepped tensor. An input may also run backwards, or repeat. */
static void add_strides(uint64_t *seed, const clp_tensor *tensor, int64_t *strides)
{
    int order[CLPOOL_MAX_RANK] = {0};
    const bool permutes = one_in(seed, 2), is_odd = one_in(seed, 2);
    for (int i = 0; i < tensor->rank; i++) {
        const int other = permutes ? (int)between(seed, 0, i) : i;
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    int64_t stride = is_odd ? ONE_OF(seed, 1, 1, 2) : 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        strides[order[i]] =
            stride * (is_odd && !tensor->is_written ? ONE_OF(seed, 1, 1, 1, -1, -1, 0) : 1);
        stride = clp_min(
            clp_product(stride, clp_max(tensor->size[order[i]], 1) + ONE_OF(seed, 0, 0, 0, 1, 4)),
            CLP_MAX_ELEMENTS);
    }
}

static bool add_views(uint64_t *seed, clp_layer *layer)
{
    clpool_problem problem = layer->problem;
    problem.has_in_strides = one_in(seed, 4);
    problem.has_out_strides = one_in(seed, 5);
    if (problem.has_in_strides)
        add_strides(seed, &layer->tensors[CLP_INPUT], problem.in_strides);
    if (problem.has_out_strides)
        add_strides(seed, &layer->tensors[CLP_OUTPUT], problem.out_strides);
    return clp_layer_make(&problem, layer, NULL) == CLPOOL_OK;
}

int64_t work_of(const clp_layer *layer)
{
    int64_t work = (int64_t)layer->info.output_elements;
    for (int i = 0; i < CLPOOL_MAX_SPATIAL && clp_layer_is(layer, CLP_POOLS); i++)
        work = clp_product(work, clp_min(layer->axis[i].kernel, layer->axis[i].input));
    return clp_max(clp_max(work, layer->tensors[CLP_INPUT].elements),
                   clp_max(layer->tensors[CLP_INPUT].span, layer->tensors[CLP_OUTPUT].span));
}

/* The fold's own keys, with no shape. */
static clpool_problem problem_of(const char *fold)
{
    char text[256];
    clp_layer layer;
    snprintf(text, sizeof text, "%s shape=1x1x1 %s", fold,
             strstr(fold, "pool") ? "kernel=global" : "axes=0");
    ASSERT_OK(clp_layer_parse(text, &layer, &error));
    clpool_problem problem = layer.problem;
    problem.global = problem.has_axes = false;
    problem.axis_count = 0;
    memset(problem.shape, 0, sizeof problem.shape);
    return problem;
}

clp_layer random_layer_of(const char *fold, uint64_t *seed, int64_t most_work)
{
    const clpool_problem bare = problem_of(fold);
    const clp_operator *op = clp_operator_of(bare.op);
    for (;;) {
        clpool_problem problem = bare;
        if (op->traits & CLP_POOLS)
            add_pool(seed, &problem);
        else
            add_reduction(seed, op, &problem);
        broadcast_operands(seed, &problem);
        add_clamp(seed, op, &problem);
        vary_quantization(seed, &problem);
        clp_layer layer;
        if (clp_layer_make(&problem, &layer, NULL) == CLPOOL_OK && add_views(seed, &layer) &&
            work_of(&layer) <= most_work)
            return layer;
    }
}

clp_layer random_layer(uint64_t *seed, int64_t most_work)
{
    return random_layer_of(folds[clp_random(seed) % (uint64_t)fold_count], seed, most_work);
}

clp_choice random_choice(uint64_t *seed, const clp_variant *variant)
{
    clp_choice choice = {.variant = variant};
    for (int i = 0; i < variant->knob_count; i++)
        if (one_in(seed, 2))
            choice.knobs[variant->knobs[i].knob] =
                variant->knobs[i].values[between(seed, 0, CLP_KNOB_VALUES - 1)];
    return choice;
}
