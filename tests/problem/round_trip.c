/* Printing a problem and parsing it back is the identity, under any locale. */
#include "base/error.h"
#include "problem/keys.h"
#include "reference/sample.h"
#include "support/suite.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PROBLEM_COUNT 20000

static int below(uint64_t *state, int bound)
{
    return (int)(clp_random(state) % (uint64_t)bound);
}

/* Mostly the default of 0, since each key goes with few problems. */
static int seldom_below(uint64_t *state, int bound)
{
    return below(state, 8) ? 0 : below(state, bound);
}

/* Every significant bit is random. */
static double seldom_real(uint64_t *state)
{
    if (below(state, 8))
        return 0;
    const int exponent = below(state, 120) - 113;
    return ldexp((double)(clp_random(state) >> 11), exponent);
}

static void draw_window(uint64_t *state, clpool_problem *problem)
{
    const int form = below(state, 8);
    problem->layout = (clpool_layout)below(state, 2);
    problem->global = form == 0;
    problem->depth = form == 1 ? 2 : 0;
    problem->pad = (clpool_pad)seldom_below(state, 3);
    for (int i = 0; form >= 2 && i < problem->rank - 2; i++) {
        (form == 2 ? problem->adaptive : problem->kernel)[i] = 1 + below(state, 4);
        problem->stride[i] = seldom_below(state, 4);
        problem->dilation[i] = seldom_below(state, 3);
        problem->pad_before[i] = seldom_below(state, 3);
        problem->pad_after[i] = seldom_below(state, 3);
    }
    problem->ceil = seldom_below(state, 2);
    problem->count_pad = seldom_below(state, 2);
    problem->divisor = seldom_below(state, 100);
    problem->indices = problem->op == CLPOOL_OP_MAX_POOL && below(state, 2);
    problem->index_base = (clpool_index_base)seldom_below(state, 2);
    problem->in_pitch = seldom_below(state, 40);
    problem->out_pitch = seldom_below(state, 40);
    problem->p = seldom_real(state);
}

static void draw_axes(uint64_t *state, clpool_problem *problem)
{
    problem->has_axes = below(state, 2);
    problem->axis_count = below(state, 4);
    for (int i = 0; i < problem->axis_count; i++)
        problem->axes[i] = below(state, 2 * problem->rank + 1) - problem->rank;
    problem->keep_dims = below(state, 2);
    problem->tie = (clpool_tie)seldom_below(state, 2);
    problem->correction = seldom_real(state);
    problem->has_k = problem->op == CLPOOL_OP_TOP_K;
    problem->k = problem->has_k ? below(state, 4) : 0;
    problem->smallest = problem->has_k && below(state, 2);
    problem->has_q = problem->op == CLPOOL_OP_QUANTILE && below(state, 2);
    problem->q = problem->has_q ? below(state, 11) / 10.0 : 0;
    problem->exclusive = problem->op == CLPOOL_OP_CUMSUM && below(state, 2);
    problem->reverse = problem->op == CLPOOL_OP_CUMSUM && below(state, 2);
}

static void draw_operands(uint64_t *state, clpool_problem *problem)
{
    problem->has_in_strides = seldom_below(state, 2);
    problem->has_out_strides = seldom_below(state, 2);
    problem->has_mask = seldom_below(state, 2);
    problem->skip_nan = seldom_below(state, 2);
    problem->weight = seldom_below(state, 2);
    problem->bias = seldom_below(state, 2);
    problem->has_weight_shape = problem->weight && below(state, 2);
    problem->has_bias_shape = problem->bias && below(state, 2);
    problem->weight_type = (clpool_type)(problem->weight ? below(state, CLPOOL_TYPE_U8) : 0);
    problem->bias_type = (clpool_type)(problem->bias ? below(state, CLPOOL_TYPE_U8) : 0);
    for (int i = 0; i < problem->rank; i++) {
        problem->in_strides[i] = problem->has_in_strides ? below(state, 200) - 100 : 0;
        problem->out_strides[i] = problem->has_out_strides ? below(state, 1 << 20) : 0;
        problem->mask_shape[i] = !problem->has_mask ? 0 : below(state, 2) ? 1 : problem->shape[i];
        problem->weight_shape[i] = !problem->has_weight_shape ? 0
                                   : below(state, 2)          ? 1
                                                              : problem->shape[i];
        problem->bias_shape[i] = !problem->has_bias_shape ? 0
                                 : below(state, 2)        ? 1
                                                          : problem->shape[i];
    }
    if (problem->op == CLPOOL_OP_LAYER_NORM || problem->op == CLPOOL_OP_RMS_NORM) {
        problem->residual = below(state, 2);
        problem->shift = below(state, 2);
        problem->keep_sum = below(state, 2);
        problem->has_residual_shape = problem->residual && below(state, 2);
        problem->has_shift_shape = problem->shift && below(state, 2);
        problem->residual_type =
            (clpool_type)(problem->residual ? below(state, CLPOOL_TYPE_U8) : 0);
        problem->shift_type = (clpool_type)(problem->shift ? below(state, CLPOOL_TYPE_U8) : 0);
        for (int i = 0; i < problem->rank; i++) {
            problem->residual_shape[i] = problem->has_residual_shape ? problem->shape[i] : 0;
            problem->shift_shape[i] = problem->has_shift_shape;
        }
    }
    problem->has_beta = problem->op == CLPOOL_OP_SOFTMAX && below(state, 2);
    problem->beta = problem->has_beta ? (below(state, 9) - 4) / 3.0 : 0;
    problem->out_type = (clpool_type)seldom_below(state, CLPOOL_TYPE_F64 + 1);
    problem->has_eps = seldom_below(state, 2);
    problem->eps = problem->has_eps ? seldom_real(state) : 0;
}

/* Often not valid. */
static clpool_problem draw_problem(uint64_t *state)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    problem.op = (clpool_op)(1 + below(state, CLPOOL_OP_CUMSUM));
    problem.type = (clpool_type)(1 + below(state, CLPOOL_TYPE_F64));
    const bool pools = clp_operator_of(problem.op)->traits & CLP_POOLS;
    problem.rank = pools ? 3 + below(state, 3) : below(state, CLPOOL_MAX_RANK + 1);
    for (int i = 0; i < problem.rank; i++)
        problem.shape[i] = below(state, 20);
    (pools ? draw_window : draw_axes)(state, &problem);
    draw_operands(state, &problem);
    problem.index_type = (clpool_index_type)seldom_below(state, 2);
    problem.act = (clpool_act)seldom_below(state, 4);
    problem.round = (clpool_round)seldom_below(state, 5);
    problem.clamp_min = -seldom_real(state);
    problem.clamp_max = seldom_below(state, 2) ? HUGE_VAL : seldom_below(state, 300);
    problem.scale = (float)seldom_real(state);
    problem.zero_point = seldom_below(state, 100);
    problem.out_scale = (float)seldom_real(state);
    return problem;
}

START_TEST(random_problems_come_back)
{
    uint64_t state = 1, keys_seen = 0;
    for (int count = 0; count < PROBLEM_COUNT;) {
        const clpool_problem drawn = draw_problem(&state);
        clp_layer before, after;
        if (clp_layer_make(&drawn, &before, NULL) != CLPOOL_OK)
            continue;
        count++;
        char line[CLPOOL_PROBLEM_TEXT_SIZE] = "";
        if (clpool_problem_print(&drawn, line, sizeof line, NULL) != CLPOOL_OK ||
            clp_layer_parse(line, &after, NULL) != CLPOOL_OK ||
            memcmp((char *)&before.problem, (char *)&after.problem, sizeof drawn) != 0)
            ck_abort_msg("problem %d changed: %s", count, line);
        for (const clp_key *key = clp_keys; key->name; key++) {
            char word[32];
            snprintf(word, sizeof word, " %s=", key->name);
            keys_seen |= (uint64_t)(strstr(line, word) != NULL) << (key - clp_keys);
        }
    }
    for (const clp_key *key = clp_keys; key->name; key++)
        ck_assert_msg((keys_seen >> (key - clp_keys)) & 1, "no problem had '%s'", key->name);
}
END_TEST

START_TEST(numbers_use_a_point_and_the_locale_is_left_alone)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    char line[CLPOOL_PROBLEM_TEXT_SIZE];
    ASSERT_OK(clpool_problem_parse("MIN TYPE=F32 SHAPE=12345 CLAMP=-INF,1.5", &problem, &error));
    ck_assert(problem.clamp_max == 1.5);
    ASSERT_OK(clpool_problem_print(&problem, line, sizeof line, &error));
    ck_assert_str_eq(line, "min type=f32 shape=12345 clamp=-inf,1.5");
    ASSERT_OK(clpool_problem_parse("sum type=u8 shape=4 quant=2,5", &problem, &error));
    ck_assert(problem.scale == 2 && problem.zero_point == 5);

    snprintf(line, sizeof line, "%.1f", 0.5);
    ck_assert_str_eq(line, getenv("EXPECT_DECIMAL_COMMA") ? "0,5" : "0.5");
}
END_TEST

Suite *make_suite(void)
{
    if (getenv("EXPECT_DECIMAL_COMMA"))
        setlocale(LC_ALL, "");
    Suite *suite = suite_create("round trip");
    TCase *tests = add_case(suite, "round trip");
    tcase_add_test(tests, random_problems_come_back);
    tcase_add_test(tests, numbers_use_a_point_and_the_locale_is_left_alone);
    return suite;
}
