/* The ways through the GPU kernels that random problems reach too seldom. */
#include "base/error.h"
#include "harness.h"
#include "recipe/profiles.h"

static const struct {
    const char *problem, *request, *variant;
    int launches;
} paths[] = {
    /* Packed parts, at the limits of their lanes, and tiles that overhang. */
    {"avg_pool type=s8 shape=1x7x5x128 kernel=3 stride=1 pad=same", "gpu_strip:tile_h=4",
     "gpu_strip", 1},
    {"min_pool type=bf16 shape=1x9x9x8 kernel=2 stride=1 dilation=2 pad=1",
     "gpu_strip:tile_h=2,tile_w=3", "gpu_strip", 1},
    {"sum_pool type=s8 shape=1x18x19x16 kernel=16 stride=1 pad=1 out_type=s32", "gpu", "gpu_tile",
     1},
    {"max_pool type=s8 shape=1x9x21x16 kernel=7x17 stride=1 pad=same", "gpu_two_pass",
     "gpu_two_pass", 2},
    /* Vectors along the width: margins, several tiles in a row, and lanes that start mid-pixel. */
    {"max_pool type=f16 shape=1x3x5x24 layout=nchw kernel=3 stride=2 pad=1", "gpu", "gpu_lines", 1},
    {"avg_pool type=u8 shape=1x3x176x3 kernel=3 stride=1 pad=same", "gpu_lines:group=8,unroll=2",
     "gpu_lines", 1},
    {"max_pool type=f32 shape=2x3x4x12x3 adaptive=2x3x5 indices=1 index_base=tensor", "gpu",
     "gpu_lines", 1},
    {"max_pool type=f32 shape=2x11x44x3 adaptive=2x3 indices=1", "gpu", "gpu_wide", 1},
    {"avg_pool type=u8 shape=1x2x9x208 layout=nchw adaptive=1x3", "gpu", "gpu_wide", 1},
    /* An image in each lane: lanes to spare, bands, odd channels, and a tensor's last elements. */
    {"avg_pool type=u8 shape=5x7x7x7 layout=nchw kernel=3 stride=2 pad=same", "gpu", "gpu_planes",
     1},
    {"max_pool type=f16 shape=3x3x13x9 layout=nchw kernel=3 stride=1 pad=1 indices=1",
     "gpu_planes:group=16,unroll=4", "gpu_planes", 1},
    {"l2_pool type=f32 shape=5x49x3 adaptive=9 mask=5x49x1", "gpu_planes:group=8", "gpu_planes", 1},
    /* Tiles of rows that overhang, in whole images and in bands of one; bands of lines in depth. */
    {"avg_pool type=f32 shape=9x11x5x1 kernel=3 stride=1 pad=same", "gpu_planes:group=8,unroll=4",
     "gpu_planes", 1},
    {"lp_pool type=bf16 shape=1x2x3x7x8 layout=nchw kernel=3 stride=1 pad=same p=3", "gpu_lines",
     "gpu_lines", 1},
    /* Shifted vectors: columns longer and shorter than one, pixels, and odd runs in pieces. */
    {"argmax type=u8 shape=3x7x147 axes=1", "gpu", "gpu_columns", 1},
    {"var type=f16 shape=5x21x7 axes=1 mask=5x21x7", "gpu", "gpu_columns", 1},
    {"min type=s8 shape=3x211x3 axes=1", "gpu", "gpu_pixels", 1},
    {"var type=f32 shape=41x3x15 axes=0,2", "gpu_rows:team=2,split=64", "gpu_rows", 2},
    /* Ragged rows: held in registers, and in pieces. */
    {"layer_norm type=f16 shape=9x77 axes=1 weight=1 bias=1", "gpu", "gpu_normalize", 1},
    {"softmax type=f32 shape=3x1501 axes=1 mask=3x1501", "gpu_normalize:team=4,split=64",
     "gpu_normalize", 2},
    /* Rows that start anywhere, pixels that end in a short cycle, and the last copy of short rows.
     */
    {"argmax type=f32 shape=5x333 axes=1", "gpu", "gpu_rows", 1},
    {"var type=f32 shape=2x1501 axes=1", "gpu_rows:team=4,split=64", "gpu_rows", 2},
    {"max type=s64 shape=3x301 axes=1", "gpu", "gpu_rows", 1},
    {"argmin type=u8 shape=2003x3 axes=0 tie=last", "gpu_pixels:team=2,split=64", "gpu_pixels", 2},
    {"mean type=f32 shape=3x20x21 axes=1", "gpu_pixels", "gpu_pixels", 1},
    {"log_sum_exp type=f16 shape=75x21 axes=1", "gpu", "gpu_short_rows", 1},
    /* A batch that is folded one vector at a time, each at its own position. */
    {"argmin type=s16 shape=6x23 axes=1 mask=6x23 tie=last", "gpu_short_rows", "gpu_short_rows", 1},
    /* Going back: several tiles each way, rows that no window holds, halos that cross images, and
     * batches that overhang. */
    {"max_unpool type=f32 shape=2x3x9x16 layout=nchw kernel=2 stride=2", "gpu", "gpu_gather_lines",
     4},
    {"max_pool_grad type=f16 shape=2x9x48x3 kernel=3 stride=2 pad=same index_base=tensor",
     "gpu_gather_lines:group=8", "gpu_gather_lines", 1},
    {"avg_pool_grad type=f32 shape=2x1x7x67 layout=nchw kernel=2 stride=3 dilation=2x4 pad=1",
     "gpu_gather_lines:group=4", "gpu_gather_lines", 1},
    {"avg_pool_grad type=bf16 shape=2x4x5x12x1 kernel=3 stride=1 pad=same",
     "gpu_gather_lines:group=16", "gpu_gather_lines", 1},
    {"max_pool_grad type=f32 shape=2x2x3x50 layout=nchw adaptive=7x12", "gpu_gather_lines:group=4",
     "gpu_gather_lines", 1},
    {"avg_pool_grad type=f32 shape=1x11x12x8 kernel=5 stride=1 pad=same", "gpu", "gpu_gather", 1},
    {"max_unpool type=f16 shape=1x8x9x8 kernel=3 stride=1 pad=1", "gpu", "gpu_gather", 4},
};

START_TEST(rare_paths_match_the_reference)
{
    const clp_layer layer = layer_of("%s", paths[_i].problem);
    clp_device_facts facts = *device_facts();
    facts.gpu_class = CLP_GPU_DESKTOP;
    facts.local_is_dedicated = true;
    clp_recipe recipe;
    ASSERT_OK(clp_recipe_choose(&layer, &facts, paths[_i].request, &recipe, &error));
    ck_assert_str_eq(recipe.choice.variant->name, paths[_i].variant);
    ck_assert_int_eq(recipe.launch_count, paths[_i].launches);
    check_on_every_input(&layer, &recipe, (uint64_t)_i);
}
END_TEST

static clp_recipe recipe_on(const char *device, const char *problem)
{
    const clp_layer layer = layer_of("%s", problem);
    clp_device_facts facts;
    clp_recipe recipe;
    ASSERT_OK(clp_profile_facts(device, &facts, &error));
    ASSERT_OK(clp_recipe_choose(&layer, &facts, NULL, &recipe, &error));
    return recipe;
}

START_TEST(each_class_of_gpu_gets_its_own_plan)
{
    const char *small = "avg_pool type=f32 shape=8x64x64x64 kernel=3 stride=1 pad=same";
    const char *large = "max_pool type=f32 shape=8x64x64x64 kernel=9 stride=1 pad=same";
    const clp_choice desktop = recipe_on("rdna2", small).choice;
    const clp_choice adreno = recipe_on("adreno", small).choice,
                     mali = recipe_on("mali", small).choice;
    ck_assert_int_gt(desktop.knobs[CLP_KNOB_TILE_H], adreno.knobs[CLP_KNOB_TILE_H]);
    ck_assert_int_gt(adreno.knobs[CLP_KNOB_TILE_H], mali.knobs[CLP_KNOB_TILE_H]);
    ck_assert_int_gt(adreno.knobs[CLP_KNOB_GROUP], mali.knobs[CLP_KNOB_GROUP]);
    ck_assert_str_eq(recipe_on("rdna2", large).choice.variant->name, "gpu_tile");
    ck_assert_str_eq(recipe_on("adreno", large).choice.variant->name, "gpu_two_pass");
}
END_TEST

START_TEST(a_join_is_no_larger_than_its_pieces_need)
{
    const clp_recipe recipe = recipe_on("h100", "mean type=f32 shape=8x1024x2048 axes=1");
    ck_assert_int_eq(recipe.launch_count, 2);
    ck_assert_int_eq(recipe.launches[1].global, 8 * 2048 / 4);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("GPU paths");
    tcase_add_loop_test(add_device_case(suite, "paths"), rare_paths_match_the_reference, 0,
                        CLP_COUNT_OF(paths));
    TCase *plans = add_case(suite, "plans");
    tcase_add_test(plans, each_class_of_gpu_gets_its_own_plan);
    tcase_add_test(plans, a_join_is_no_larger_than_its_pieces_need);
    return suite;
}
