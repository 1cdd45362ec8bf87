/* Values whose sums and squares leave a float's range, on each way of mending them. This also runs
 * on a device that flushes subnormals. */
#include "base/error.h"
#include "harness.h"

#include <float.h>
#include <math.h>

static double largest(const clp_layer *layer)
{
    return layer->is_wide ? DBL_MAX : 0x1.fep127;
}

static double smallest(const clp_layer *layer)
{
    return layer->is_wide ? DBL_MIN : FLT_MIN;
}

/* Between -1 and 1, and never 0. */
static double scattered(int64_t at)
{
    return ((double)(at * 7919 % 61) - 30.5) / 31;
}

static double near_the_largest(const clp_layer *layer, int64_t at)
{
    return largest(layer) * scattered(at);
}

static double with_huge_squares(const clp_layer *layer, int64_t at)
{
    return sqrt(largest(layer)) * scattered(at);
}

/* Some squares round to subnormals and the rest vanish, while their sum may be normal. */
static double with_tiny_squares(const clp_layer *layer, int64_t at)
{
    return sqrt(smallest(layer)) * scattered(at);
}

/* Normal numbers that cancel to subnormals. */
static double near_the_smallest(const clp_layer *layer, int64_t at)
{
    return smallest(layer) * (scattered(at) + copysign(1, scattered(at)));
}

static double subnormal(const clp_layer *layer, int64_t at)
{
    return smallest(layer) * scattered(at);
}

/* A raster that marks its gaps with the lowest float. */
static double with_gaps(const clp_layer *layer, int64_t at)
{
    return at % 997 < 3 ? -largest(layer) : 100 + scattered(at);
}

/* Only some of a result's pieces, or of a vector's lanes, are in doubt, and not all in one way. */
static double in_patches(const clp_layer *layer, int64_t at)
{
    const int64_t patch = 5 * at / (int64_t)layer->info.input_elements + at % 3;
    return patch == 0   ? near_the_largest(layer, at)
           : patch == 3 ? scattered(at)
           : patch == 6 ? 0
                        : near_the_smallest(layer, at);
}

static double tiny_among_zeros(const clp_layer *layer, int64_t at)
{
    return at % 1009 == 1 ? 8 * smallest(layer) : 0;
}

/* The whole spread is one unit in the last place. */
static double huge_neighbours(const clp_layer *layer, int64_t at)
{
    const double unit = layer->is_wide ? DBL_EPSILON : FLT_EPSILON;
    return ldexp(1 + (at % 211 == 5) * unit, ilogb(largest(layer)) - 3);
}

static const input_fn inputs[] = {
    near_the_largest, with_huge_squares, with_tiny_squares, near_the_smallest, subnormal,
    with_gaps,        in_patches,        tiny_among_zeros,  huge_neighbours,
};

static const struct {
    const char *problem, *request;
    int launches;
} cases[] = {
    {"avg_pool type=f32 shape=2x7x9x19 kernel=3 stride=1 pad=1", "cpu_direct", 1},
    {"l2_pool type=bf16 shape=1x2x9x70 layout=nchw kernel=2x3 stride=2", "cpu_separable", 1},
    {"sum_pool type=f32 shape=3x7x5x6 layout=nchw kernel=2 clamp=-1e38,inf", "cpu_planes", 1},
    {"lp_pool type=f32 shape=1x9x8x19 kernel=3 stride=2 p=3", "cpu_direct", 1},
    {"lp_pool type=f32 shape=1x9x8x8 kernel=3 stride=1", "gpu_strip:tile_h=4", 1},
    {"avg_pool type=f32 shape=1x19x18x4 kernel=9 stride=1 pad=4", "gpu_tile", 1},
    {"avg_pool_grad type=f32 shape=1x6x23x3 kernel=3 stride=1 divisor=2", "cpu_gather_lines", 1},
    {"max_pool_grad type=f32 shape=1x6x7x8 kernel=3 stride=1 pad=1", "gpu_gather", 1},
    {"std type=f32 shape=2x200003 axes=1 correction=1", "cpu_rows:split=32", 2},
    {"mean type=f32 shape=37x21 axes=0 mask=37x21", "cpu_columns", 1},
    {"avg_pool type=f32 shape=1x7x9x8 kernel=3 stride=1 skip_nan=1 mask=1x7x9x1", "gpu_strip", 1},
    {"log_sum type=f32 shape=37x3 axes=1", "cpu_short_rows", 1},
    {"sum type=f32 shape=3x1501 axes=1", "gpu_rows:team=4,split=64", 2},
    {"sum_square type=f32 shape=2003x3 axes=0", "gpu_pixels:team=2,split=64", 2},
    {"var type=f64 shape=700x6 axes=0", "gpu_columns:team=2,split=64", 2},
    {"layer_norm type=f32 shape=35x7 axes=1 eps=0", "cpu_normalize", 1},
    {"rms_norm type=f32 shape=200000x2 axes=0 eps=1e-40", "cpu_normalize:split=32", 2},
    {"layer_norm type=f32 shape=2x4001 axes=1 eps=1e-36", "gpu_normalize:team=4,split=64", 2},
    {"l2_normalize type=bf16 shape=9x40 axes=0 eps=0", "gpu_normalize", 1},
    {"argmax type=f32 shape=5x333 axes=1", "gpu_rows", 1},
    {"argmin type=f32 shape=33x40 axes=0 tie=last", "cpu_columns", 1},
};

START_TEST(results_in_range_keep_their_bounds)
{
    const clp_layer layer = layer_of("%s", cases[_i].problem);
    if (layer.is_wide && !device_facts()->has_doubles)
        return;
    const clp_recipe recipe = recipe_for(&layer, cases[_i].request);
    ck_assert_int_eq(recipe.launch_count, cases[_i].launches);
    for (size_t i = 0; i < CLP_COUNT_OF(inputs); i++)
        check_on(&layer, &recipe, inputs[i]);
}
END_TEST

/* Otherwise the pass that flushes would prove nothing. */
START_TEST(subnormal_inputs_are_lost_only_where_they_are_flushed)
{
    const clp_layer layer = layer_of("l2 type=f32 shape=3x40 axes=1");
    const clp_recipe recipe = recipe_for(&layer, "gpu");
    ck_assert_int_eq(check_on(&layer, &recipe, subnormal) > 0, flushes_subnormals());
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("range");
    TCase *tests = add_device_case(suite, "range");
    tcase_add_loop_test(tests, results_in_range_keep_their_bounds, 0, CLP_COUNT_OF(cases));
    tcase_add_test(tests, subnormal_inputs_are_lost_only_where_they_are_flushed);
    return suite;
}
