/* top_k, quantile and cumsum against the reference. CLPOOL_TEST_SEED picks other problems. */
#include "base/error.h"
#include "harness.h"
#include "random_problem.h"

#include <math.h>
#include <stdlib.h>

#define MOST_DRAWS 3000

static const char *const kinds[] = {
    "top_k type=f32 k=1",
    "top_k type=f16 k=1 indices=1",
    "top_k type=u8 k=1 indices=1",
    "top_k type=s16 k=1 quant=1,1 out_type=f32",
    "top_k type=s64 k=1 indices=1",
    "top_k type=f64 k=1 indices=1 out_type=bf16",
    "quantile type=f32",
    "quantile type=f32 skip_nan=1",
    "quantile type=bf16 mask=1x1x1",
    "quantile type=u16 out_type=f32",
    "quantile type=s8 quant=1,1 out_type=f16 mask=1x1x1",
    "quantile type=u64 out_type=f32",
    "quantile type=f64",
    "quantile type=bool out_type=f64",
    "cumsum type=f16",
    "cumsum type=bf16 out_type=f64",
    "cumsum type=f64",
    "cumsum type=s32",
    "cumsum type=s8 out_type=s8",
    "cumsum type=u16 out_type=f32",
    "cumsum type=s64 out_type=f32",
    "cumsum type=bool out_type=s64",
};

static bool is_too_wide(const char *problem)
{
    return !device_facts()->has_doubles && strstr(problem, "f64");
}

/* One problem for each variant that takes any of this kind. */
START_TEST(random_problems_match_the_reference)
{
    const char *given = getenv("CLPOOL_TEST_SEED");
    uint64_t seed = (given ? strtoull(given, NULL, 10) : 0) * 1000 + (uint64_t)_i;
    int ran = 0;
    for (size_t v = 0; clp_variant_at(v) && !is_too_wide(kinds[_i]); v++) {
        clp_device_facts facts = *device_facts();
        facts.is_pocl &= (seed >> 8) % 3 != 0;
        facts.uses_long_offsets = (seed >> 16) % 5 == 0;
        const bool may_take = clp_variant_at(v)->form == CLP_FORM_SELECTION ||
                              clp_variant_at(v)->form == CLP_FORM_SCAN;
        for (int draw = 0; may_take && draw < MOST_DRAWS; draw++) {
            const clp_layer layer = random_layer_of(kinds[_i], &seed, 100000);
            const clp_choice choice = random_choice(&seed, clp_variant_at(v));
            clp_recipe recipe;
            if (layer.info.input_elements > 40 &&
                clp_recipe_make(&layer, &facts, &choice, &recipe, NULL) == CLPOOL_OK) {
                check_on_every_input(&layer, &recipe, seed);
                ran++;
                break;
            }
        }
    }
    ck_assert(ran >= 2 || is_too_wide(kinds[_i]));
}
END_TEST

typedef struct path {
    const char *problem, *request;
    int launches;
} path;

/* Short enough for Oclgrind. */
static const path shared_lines[] = {
    {"top_k type=f32 shape=16401 k=40 indices=1", "gpu_radix:group=16", 2},
    {"top_k type=u8 shape=2x700 axes=1 k=300 indices=1 smallest=1", "gpu_radix:group=8", 1},
    {"quantile type=f16 shape=16401 skip_nan=1 q=0.3", "gpu_radix:group=16", 4},
    {"quantile type=s8 shape=40x2x35 axes=0,2 out_type=f32", "gpu_radix:group=32", 1},
    {"quantile type=f32 shape=37x20 axes=0", "gpu_select:team=4,group=8", 1},
    {"cumsum type=f32 shape=2x1101 axes=1 reverse=1", "gpu_cumsum:team=8,group=8,unroll=2", 2},
    {"cumsum type=s32 shape=203x12 axes=0 exclusive=1", "gpu_cumsum:group=8", 2},
};

static const path long_lines[] = {
    {"top_k type=f32 shape=400003 k=300 indices=1", "cpu", 2},
    {"top_k type=f32 shape=3x9001 axes=1 k=40 indices=1", "cpu", 1},
    {"top_k type=s16 shape=2x3001 axes=1 k=3001 indices=1", "cpu", 1},
    {"quantile type=f64 shape=400003 q=0.9 mask=400003", "cpu", 10},
    {"quantile type=u8 shape=5x3x90001 axes=0,2 out_type=f32", "cpu", 1},
    {"quantile type=f32 shape=70001 q=0.01", "gpu", 6},
    {"cumsum type=f32 shape=400003 reverse=1 exclusive=1", "cpu", 2},
    {"cumsum type=f16 shape=400003 out_type=f32", "cpu", 2},
    {"cumsum type=f64 shape=9001x19 axes=0", "cpu", 2},
    {"cumsum type=f16 shape=5x9001 axes=0 reverse=1", "cpu", 1},
    {"cumsum type=u8 shape=400003 out_type=u64", "gpu", 2},
    {"quantile type=f32 shape=3x0 axes=1", "cpu", 1},
    {"quantile type=f32 shape=3x0 axes=1", "gpu_radix", 1},
    {"top_k type=f32 shape=3x5 axes=1 k=0", "cpu", 0},
};

static double rising(const clp_layer *layer, int64_t at)
{
    (void)layer;
    return (double)at / 16;
}

static double nothing_but_nan(const clp_layer *layer, int64_t at)
{
    (void)layer, (void)at;
    return NAN;
}

/* Planned for two compute units, whatever this device has. */
static void check_path(const path *taken)
{
    if (is_too_wide(taken->problem))
        return;
    const clp_layer layer = layer_of("%s", taken->problem);
    clp_device_facts facts = *device_facts();
    facts.compute_units = 2;
    clp_recipe recipe;
    ASSERT_OK(clp_recipe_choose(&layer, &facts, taken->request, &recipe, &error));
    ck_assert_int_eq(recipe.launch_count, taken->launches);
    if (size_of_tests() == SIZE_TINY) {
        check_once(&layer, &recipe, 1);
        return;
    }
    check_on_every_input(&layer, &recipe, 1);
    check_on(&layer, &recipe, rising);
    check_on(&layer, &recipe, nothing_but_nan);
}

START_TEST(teams_and_pieces_match_the_reference)
{
    check_path(&shared_lines[_i]);
}
END_TEST

START_TEST(long_lines_match_the_reference)
{
    check_path(&long_lines[_i]);
}
END_TEST

static double tenth(const clp_layer *layer, int64_t at)
{
    (void)layer, (void)at;
    return 0.1;
}

/* The sums leave the range and come back, and then cancel to a subnormal on the way. */
static double out_of_range_and_back(const clp_layer *layer, int64_t at)
{
    static const double huge[] = {3e38, 3e38, -3e38, -3e38},
                        tiny[] = {0x1.8p-126, -0x1p-126, 0x1p-125, -0x1.4p-125};
    const int64_t columns = layer->problem.shape[1], position = at / columns;
    return (position < layer->problem.shape[0] / 2 ? tiny : huge)[position % 4];
}

START_TEST(running_sums_keep_their_bound_and_range)
{
    const char *family = _i % 2 ? "gpu" : "cpu";
    const clp_layer layer =
        layer_of("cumsum type=f32 shape=%s axes=0", _i / 2 ? "100000x20" : "2000000x1");
    const clp_recipe recipe = recipe_for(&layer, family);
    check_on(&layer, &recipe, tenth);
    ck_assert_uint_eq(check_on(&layer, &recipe, out_of_range_and_back), 0);
}
END_TEST

/* Infinite from just past the rank, so that a neighbour with any weight at all would show. */
static double finite_to_the_rank(const clp_layer *layer, int64_t at)
{
    const double place = layer->q * (double)(layer->problem.shape[0] - 1);
    return (double)at <= place ? (double)at : INFINITY;
}

/* As binary64 rounds them, some of these products are whole and some just miss. */
START_TEST(a_quantile_takes_the_neighbours_that_binary64_gives)
{
    static const char *const fractions[] = {"0.1", "0.07", "0.29", "0.58", "1e-300", "1", "0"};
    for (size_t i = 0; i < CLP_COUNT_OF(fractions); i++) {
        const clp_layer layer = layer_of("quantile type=f32 shape=101 q=%s", fractions[i]);
        const clp_recipe recipe = recipe_for(&layer, _i ? "gpu" : "cpu");
        check_on(&layer, &recipe, finite_to_the_rank);
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("lines");
    tcase_add_loop_test(add_thorough_case(suite, "shared"), teams_and_pieces_match_the_reference, 0,
                        CLP_COUNT_OF(shared_lines));
    if (size_of_tests() == SIZE_TINY)
        return suite;
    tcase_add_loop_test(add_thorough_case(suite, "random"), random_problems_match_the_reference, 0,
                        CLP_COUNT_OF(kinds));
    tcase_add_loop_test(add_thorough_case(suite, "long"), long_lines_match_the_reference, 0,
                        CLP_COUNT_OF(long_lines));
    tcase_add_loop_test(add_thorough_case(suite, "range"), running_sums_keep_their_bound_and_range,
                        0, 4);
    tcase_add_loop_test(add_device_case(suite, "ranks"),
                        a_quantile_takes_the_neighbours_that_binary64_gives, 0, 2);
    return suite;
}
