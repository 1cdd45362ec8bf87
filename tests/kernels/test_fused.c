/* Fused layers on every path that a normalization can take, and at other sizes of each program. */
#include "base/error.h"
#include "harness.h"
#include "sizes.h"

#define SUMMED "residual=1 shift=1 weight=1 keep_sum=1"

typedef struct fused_case {
    const char *problem, *request;
    int launches;
} fused_case;

/* clang-format off */
static const fused_case usual[] = {
    {"softmax type=f16 shape=2x3x4x77 axes=3 beta=-1.5 bias=1 bias_shape=2x1x1x77 bias_type=f32", "cpu", 1},
    {"log_softmax type=f32 shape=2x5x77 axes=2 beta=8 bias=1 mask=2x1x77", "gpu", 1},
    {"layer_norm type=f32 shape=35x7 axes=1 bias=1 " SUMMED, "cpu", 1},
    {"rms_norm type=bf16 shape=5x77 axes=1 " SUMMED, "gpu", 1},
    {"softmax type=s8 shape=5x141 axes=1 beta=-0.5 quant=0.125,3 mask=5x141", "cpu", 1},
    {"softmax type=u8 shape=5x141 axes=1 quant=0.03,3 out_quant=0.0002,10", "gpu", 1},
};

static const fused_case others[] = {
    {"softmax type=f32 shape=3x19x9 axes=2 beta=1e23 bias=1 bias_shape=1x19x9 mask=3x1x9", "cpu", 1},
    {"softmax type=bf16 shape=2x19x21 axes=2 beta=0 bias=1 bias_shape=2x1x21 bias_type=f64", "cpu", 1},
    {"log_softmax type=f32 shape=3x333 axes=1 beta=1e-30 bias=1 bias_shape=3x1", "cpu", 1},
    {"softmax type=f64 shape=40x21 axes=0 beta=1e200 bias=1", "cpu", 1},
    {"softmax type=f32 shape=1x200003 axes=1 beta=4 bias=1", "cpu_normalize:split=32", 2},
    {"softmax type=f16 shape=3x1501 axes=1 beta=0.7 bias=1 bias_shape=3x1501", "gpu_normalize:team=4,split=64", 2},
    {"softmax type=f32 shape=3x50x8 axes=1 beta=1e20 bias=1 bias_shape=3x50x1", "gpu", 1},
    {"softmax type=f32 shape=19x17 axes=1 bias=1", "cpu", 1},
    {"log_softmax type=f16 shape=19x150 axes=1 bias=1 mask=19x150", "cpu", 1},
    {"layer_norm type=f32 shape=19x150 axes=1 eps=0 " SUMMED, "cpu", 1},
    {"rms_norm type=f32 shape=19x16 axes=1 " SUMMED, "cpu", 1},
    {"rms_norm type=f16 shape=5x333 axes=1 out_type=f32 " SUMMED, "cpu", 1},
    {"layer_norm type=bf16 shape=37x21 axes=0 residual_type=f32 " SUMMED, "cpu", 1},
    {"layer_norm type=f32 shape=3x5x37 axes=0,2 residual_shape=1x5x37 " SUMMED, "cpu", 1},
    {"rms_norm type=f32 shape=19x21 axes=1 eps=0 shift=1 shift_type=f64 keep_sum=1", "cpu", 1},
    {"layer_norm type=f32 shape=1x200003 axes=1 " SUMMED, "cpu_normalize:split=32", 2},
    {"layer_norm type=f32 shape=9x40 axes=1 in_strides=-1,11 " SUMMED, "cpu", 1},
    {"layer_norm type=f16 shape=9x40 axes=1 in_strides=1,12 " SUMMED, "gpu", 1},
    {"layer_norm type=f32 shape=2x4001 axes=1 eps=0 " SUMMED, "gpu_normalize:team=4,split=64", 2},
    {"layer_norm type=f64 shape=2x3x4x10 axes=2,3 weight_shape=1x3x4x1 " SUMMED, "gpu", 1},
    {"rms_norm type=f32 shape=6x64 axes=1 keep_sum=1", "gpu", 1},
    {"softmax type=u8 shape=2x21x37 axes=1 quant=0.1,0 mask=2x21x1", "cpu", 1},
    {"softmax type=u8 shape=3x4x21 axes=0,2 quant=900,0 out_quant=1e-30,0", "cpu_normalize:lanes=4", 1},
    {"softmax type=s8 shape=9x20 axes=1 in_strides=45,2 out_quant=7,0", "cpu", 1},
    {"softmax type=s8 shape=2x21x32 axes=1 beta=-1 quant=0.1,0 mask=2x21x32", "gpu", 1},
    {"softmax type=s8 shape=33x7 axes=1 beta=0", "gpu", 1},
    {"softmax type=u8 shape=3x4x24 axes=0,2 quant=0.05,0", "gpu", 1},
};
/* clang-format on */

static void check_case(const fused_case *given, uint64_t seed)
{
    static size_sweep sweep;
    const clp_layer layer = layer_of("%s", given->problem);
    if (layer.is_wide && !device_facts()->has_doubles)
        return;
    const clp_recipe recipe = recipe_for(&layer, given->request);
    ck_assert_int_eq(recipe.launch_count, given->launches);
    check_on_every_input(&layer, &recipe, seed);
    if (size_of_tests() == SIZE_TINY)
        return;
    find_other_sizes(&layer, device_facts(), &recipe, seed,
                     (int64_t)layer.info.input_elements + 20000, &sweep);
    for (int i = 0; i < sweep.count; i++)
        check_once(&sweep.layers[i], &sweep.recipes[i], seed + (uint64_t)i);
}

START_TEST(the_usual_layers_match_the_reference)
{
    check_case(&usual[_i], 1 + (uint64_t)_i);
}
END_TEST

START_TEST(the_other_paths_match_the_reference)
{
    check_case(&others[_i], 1 + (uint64_t)_i);
}
END_TEST

/* The bounds that such logits earn are vast, so these results are pinned. */
START_TEST(logits_past_the_range_keep_their_order)
{
    const clp_layer layer = layer_of("softmax type=f32 shape=4 beta=1e20");
    const float input[] = {1e38F, 3e38F, -3e38F, 3e38F}, wanted[] = {0, 0.5F, 0, 0.5F};
    float output[4];
    run_on_host(&layer, _i ? "gpu" : "cpu", input, output);
    for (int i = 0; i < 4; i++)
        ck_assert_float_eq_tol(output[i], wanted[i], 1e-6F);
}
END_TEST

START_TEST(beta_and_scales_need_no_new_program)
{
    static const char *const alike[][2] = {
        {"log_softmax type=f16 shape=8x100 axes=1", "beta=-0.125"},
        {"softmax type=f32 shape=8x100 axes=1 bias=1", "beta=0"},
        {"softmax type=f32 shape=8x100 axes=1", "beta=1e38"},
        {"softmax type=s8 shape=8x100 axes=1", "beta=-3 quant=0.5,1"},
    };
    for (size_t i = 0; i < CLP_COUNT_OF(alike); i++) {
        const clp_layer plain = layer_of("%s", alike[i][0]),
                        scaled = layer_of("%s %s", alike[i][0], alike[i][1]);
        const clp_recipe first = recipe_for(&plain, _i ? "gpu" : "cpu"),
                         second = recipe_for(&scaled, _i ? "gpu" : "cpu");
        ck_assert_uint_eq(clp_recipe_program_id(&first), clp_recipe_program_id(&second));
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("fused");
    TCase *tests = add_device_case(suite, "usual");
    tcase_add_loop_test(tests, the_usual_layers_match_the_reference, 0, CLP_COUNT_OF(usual));
    tcase_add_loop_test(tests, beta_and_scales_need_no_new_program, 0, 2);
    tests = add_thorough_case(suite, "others");
    tcase_add_loop_test(tests, the_other_paths_match_the_reference, 0, CLP_COUNT_OF(others));
    tcase_add_loop_test(tests, logits_past_the_range_keep_their_order, 0, 2);
    return suite;
}
