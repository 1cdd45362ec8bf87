/* Every variant in the table against the reference. CLPOOL_TEST_SEED picks other problems. */
#include "base/error.h"
#include "folds.h"
#include "harness.h"
#include "random_problem.h"
#include "recipe/steps/geometry.h"
#include "sizes.h"

#include <stdlib.h>

/* Far more draws than any variant needs to find its problems. */
#define MOST_DRAWS 3000
#define MOST_VARIANTS 32

static bool is_meant_for(const clp_variant *variant, const char *fold)
{
    const clp_layer layer =
        layer_of("%s shape=3x4x4 %s", fold, strstr(fold, "pool") ? "kernel=2" : "axes=1");
    return variant->form == clp_geometry_of(&layer).form;
}

static uint64_t seed_for(int test)
{
    const char *seed = getenv("CLPOOL_TEST_SEED");
    return (seed ? strtoull(seed, NULL, 10) : 0) * 1000 + (uint64_t)test;
}

/* Every third problem is planned as for a driver that has only standard vectors, every second as
 * for a processor that prefers address order, and every fifth with 64-bit offsets. Two in
 * four write past the caches, which only x86 can. */
static clp_device_facts facts_for(int problem)
{
    clp_device_facts facts = *device_facts();
    facts.is_pocl &= problem % 3 != 2;
    facts.cpu_class = problem % 2 ? CLP_CPU_EARLIER_AMD : CLP_CPU_OTHER;
#ifdef __x86_64__
    facts.streams_outputs = facts.is_pocl && problem % 4 < 2;
#endif
    facts.uses_long_offsets = problem % 5 == 4;
    return facts;
}

/* Checks the recipe, and its program at other sizes, which costs no compile. False, with nothing
 * checked, if a program that takes its sizes at run time serves too few. */
static bool check_at_many_sizes(const clp_layer *layer, const clp_device_facts *facts,
                                const clp_recipe *recipe, uint64_t seed)
{
    static size_sweep sweep;
    sweep.count = 0;
    if (recipe->launch_count && !recipe->choice.knobs[CLP_KNOB_FIXED_SIZES] &&
        size_of_tests() != SIZE_TINY) {
        find_other_sizes(layer, facts, recipe, seed, 2 * work_of(layer) + 20000, &sweep);
        if (sweep.count < SWEPT_SIZES)
            return false;
    }
    check_on_every_input(layer, recipe, seed);
    for (int i = 0; i < sweep.count; i++)
        check_once(&sweep.layers[i], &sweep.recipes[i], seed + (uint64_t)i);
    return true;
}

/* False if the variant takes no problem of this fold. */
static bool check_random(const clp_variant *variant, const char *fold, int number, uint64_t *seed)
{
    const clp_device_facts facts = facts_for(number);
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        const clp_layer layer =
            random_layer_of(fold, seed, size_of_tests() == SIZE_TINY ? 3000 : 500000);
        const clp_choice choice = random_choice(seed, variant);
        clp_recipe recipe;
        if (layer.info.output_elements > 1 && layer.info.input_elements > 40 &&
            clp_recipe_make(&layer, &facts, &choice, &recipe, NULL) == CLPOOL_OK &&
            check_at_many_sizes(&layer, &facts, &recipe, *seed))
            return true;
    }
    return false;
}

static int variant_count(void)
{
    int count = 0;
    while (clp_variant_at((size_t)count))
        count++;
    return count;
}

/* The variants take turns, so that each meets several states and types. */
START_TEST(every_fold_matches_the_reference_in_both_families)
{
    const char *fold = folds[_i / 2];
    const clp_family family = _i % 2 ? CLP_FAMILY_GPU : CLP_FAMILY_CPU;
    const clp_variant *takers[MOST_VARIANTS];
    int count = 0;
    uint64_t seed = seed_for(_i);
    for (int i = 0; i < variant_count(); i++)
        if (clp_variant_at((size_t)i)->family == family &&
            is_meant_for(clp_variant_at((size_t)i), fold))
            takers[count++] = clp_variant_at((size_t)i);
    if (!device_facts()->has_doubles && strstr(fold, "f64"))
        return;
    bool ran = false;
    for (int turn = 0; turn < count && (!ran || size_of_tests() == SIZE_LARGE); turn++)
        ran |=
            check_random(takers[(seed_for(0) / 1000 + (uint64_t)(_i / 2 + turn)) % (uint64_t)count],
                         fold, _i / 2 + turn, &seed);
    ck_assert_msg(ran, "no variant of its family ran %s", fold);
}
END_TEST

START_TEST(every_variant_matches_the_reference_at_both_offset_widths)
{
    const clp_variant *variant = clp_variant_at((size_t)_i);
    uint64_t seed = seed_for(_i + 500);
    int turn = 0;
    /* Only these two have no 64-bit offsets. */
    const bool has_long =
        variant->family != CLP_FAMILY_LIBRARY && strcmp(variant->name, "cpu_planes") != 0;
    for (int is_long = has_long; is_long >= 0; is_long--) {
        bool ran = false;
        for (const int end = turn + fold_count; turn < end && !ran; turn++) {
            const char *fold = folds[(_i * 7 + turn) % fold_count];
            ran = is_meant_for(variant, fold) &&
                  check_random(variant, fold, 5 * _i + 4 * is_long, &seed);
        }
        ck_assert_msg(ran, "%s took no problem with %d-bit offsets", variant->name, 32 << is_long);
    }
}
END_TEST

/* Small knobs put every edge within a small tensor. */
static clp_choice small_choice(const clp_variant *variant)
{
    static const int32_t small[CLP_KNOB_COUNT] = {
        [CLP_KNOB_LANES] = 4, [CLP_KNOB_BLOCK] = 2, [CLP_KNOB_TILE_H] = 3, [CLP_KNOB_TILE_W] = 3,
        [CLP_KNOB_GROUP] = 8, [CLP_KNOB_TEAM] = 4,  [CLP_KNOB_UNROLL] = 2,
    };
    clp_choice choice = {.variant = variant};
    for (int i = 0; i < variant->knob_count; i++)
        choice.knobs[variant->knobs[i].knob] = small[variant->knobs[i].knob];
    return choice;
}

/* One under, on and one over two whole tiles, blocks of vectors, and steps of a team. */
static clp_layer layer_at_edge(int form, int past)
{
    switch (form) {
    case 0:
        return layer_of("avg_pool type=s8 shape=2x%dx%dx%d kernel=3 stride=1 pad=same", 6 + past,
                        6 + past, 16 + past);
    case 1:
        return layer_of("avg_pool type=f32 shape=2x%dx%dx%d kernel=3 stride=1 pad=same", 6 + past,
                        6 + past, 16 + 4 * past);
    case 2:
        return layer_of("mean type=f32 shape=2x%dx%d axes=1", 16 + past, 16 + past);
    case 3:
        return layer_of("mean type=f32 shape=%dx%d axes=1", 8 + past, 64 + past);
    case 4:
        return layer_of("mean type=f32 shape=%dx3 axes=1", 4 + past);
    case 5:
        return layer_of("layer_norm type=f32 shape=%dx%d axes=1 weight=1", 4 + past, 32 + past);
    case 6:
        return layer_of("max_pool_grad type=f32 shape=2x5x4x%d kernel=3 stride=2 pad=1",
                        16 + 4 * past);
    case 7:
        return layer_of("avg_pool_grad type=f32 shape=2x5x%dx1 kernel=3 stride=2 pad=1", 8 + past);
    case 8:
        return layer_of("max_unpool type=f32 shape=2x5x%dx2 kernel=2", 8 + past);
    case 9:
        return layer_of("max_pool type=u8 shape=%dx6x%dx1 kernel=3 stride=1", 16 + past, 6 + past);
    case 10:
        return layer_of("avg_pool type=f32 shape=%dx%dx3x1 kernel=3 stride=1 pad=1", 8 + past,
                        4 + past);
    case 11:
        return layer_of("top_k type=f32 shape=3x%d axes=1 k=9 indices=1", 64 + past);
    case 12:
        return layer_of("quantile type=f32 shape=3x%d axes=1", 64 + past);
    case 13:
        return layer_of("cumsum type=f32 shape=3x%d axes=1", 64 + past);
    default:
        return layer_of("mean type=f32 shape=2x%dx2 axes=1", 16 + past);
    }
}

START_TEST(sizes_around_each_edge_match_the_reference)
{
    const clp_choice choice = small_choice(clp_variant_at((size_t)_i));
    for (int past = -1; past <= 1; past++) {
        bool ran = false;
        for (int form = 0; form < 15 && !ran; form++) {
            const clp_layer layer = layer_at_edge(form, past);
            clp_recipe recipe;
            ran = clp_recipe_make(&layer, device_facts(), &choice, &recipe, NULL) == CLPOOL_OK &&
                  check_at_many_sizes(&layer, device_facts(), &recipe, seed_for(_i));
        }
        ck_assert_msg(ran, "%s took no problem at an edge", choice.variant->name);
    }
}
END_TEST

/* Paths that random problems reach too seldom. */
static const struct {
    const char *problem, *request;
    int launches;
} paths[] = {
    {"argmax type=f32 shape=3x600 axes=1 tie=last",
     "gpu_rows:team=4,block=2,split=64,unroll=4,aligned=2", 2},
    {"var type=f16 shape=2x300x8 axes=1", "gpu_columns:team=2,block=3,split=64,aligned=2", 2},
    {"sum type=s16 shape=30x2x37 axes=0,2 quant=0.5,3 out_quant=9,-2",
     "gpu_rows:team=2,block=1,split=64,lanes=8", 2},
    {"max_pool type=u8 shape=2x7x7x32 kernel=3 stride=2 pad=1 indices=1", "gpu_tile:aligned=2", 1},
    {"max_pool type=f32 shape=2x3x4x8 depth=2 indices=1 in_pitch=9 out_pitch=5", "cpu", 1},
    {"max_pool type=s8 shape=2x6x3x5 layout=nchw depth=3 indices=1 index_base=tensor", "gpu", 1},
    {"max_pool type=f32 shape=2x3x4x5 kernel=global indices=1 index_base=tensor out_pitch=7", "cpu",
     1},
    {"avg_pool type=u8 shape=1x5x41x3 kernel=3 stride=2 pad=same", "cpu_separable:tile_w=11", 1},
    {"max_pool type=f32 shape=1x2x5x37 layout=nchw kernel=3 stride=2 pad=1 indices=1", "cpu", 1},
    {"avg_pool type=f32 shape=1x21x23x2 kernel=17 stride=1 pad=same count_pad=1", "cpu_scan", 1},
    {"max type=s8 shape=3x0x2 axes=1 quant=1,0 out_quant=4,5", "cpu", 1},
    {"mean type=f32 shape=3x0 axes=1", "gpu", 1},
    {"avg_pool type=f32 shape=1x10x4 kernel=3 stride=2 dilation=5 pad=0,2 ceil=1 count_pad=1",
     "cpu_direct:unroll=2", 1},
    {"max_pool type=f32 shape=2x9x11x9 kernel=8x3 stride=1x2 pad=1 indices=1 index_base=tensor",
     "cpu_direct:lanes=4,block=2,unroll=3", 1},
    {"sum type=f32 shape=9x515 axes=1", "cpu_rows:lanes=4,unroll=2", 1},
    {"argmax type=u8 shape=33x17 axes=1 tie=last", "cpu_short_rows", 1},
    {"var type=f16 shape=3x17x31 axes=0,2", "cpu_short_rows", 1},
    {"argmin type=s64 shape=9x259 axes=1 tie=last", "cpu_rows:lanes=8", 1},
    {"avg_pool type=f16 shape=1x6x6x3 kernel=2x3 stride=5 pad=same_lower count_pad=1",
     "cpu_separable:lanes=4", 1},
    {"all type=bool shape=3x0x8 axes=1", "gpu", 1},
    {"all type=bool shape=3x2x8 axes=1", "gpu", 1},
    {"any type=bool shape=3x2x8 axes=1", "gpu", 1},
    {"mean type=s8 shape=3x4x8 axes=1 round=even", "gpu", 1},
    {"mean type=s32 shape=3x4x8 axes=1 round=even", "gpu", 1},
    {"avg_pool type=f32 shape=0x4x4x3 kernel=2", "gpu", 0},
    {"layer_norm type=f32 shape=35x7 axes=1 weight=1 bias=1", "cpu", 1},
    {"softmax type=f32 shape=2x5x37 axes=1", "cpu", 1},
    {"rms_norm type=f16 shape=5x3x21 axes=0,2", "cpu", 1},
    {"avg_pool_grad type=f32 shape=2x3x5x4 kernel=global", "cpu", 1},
    {"max_pool_grad type=f32 shape=2x3x4x8 depth=2 index_base=tensor", "cpu", 1},
    {"max_pool_grad type=f32 shape=1x2x7x37 layout=nchw kernel=3 stride=2 pad=1 index_type=s32",
     "cpu", 1},
    {"max_unpool type=f32 shape=2x7x9x3 kernel=2 index_base=tensor out_type=f16 out_pitch=4", "cpu",
     1},
    {"max_unpool type=f32 shape=1x2x23x70 layout=nchw kernel=3 stride=2 index_type=s32", "cpu", 1},
    {"max_unpool type=bf16 shape=2x9x12x21 kernel=2 in_pitch=24", "cpu", 1},
    {"softmax type=f32 shape=3x2x37 axes=2", "cpu", 1},
    {"softmax type=bf16 shape=3x1100 axes=1", "cpu", 1},
    {"avg_pool_grad type=f32 shape=1x3x4x23x3 kernel=2x3x3 stride=1 pad=same", "cpu", 1},
};

START_TEST(rare_paths_match_the_reference)
{
    const clp_layer layer = layer_of("%s", paths[_i].problem);
    clp_device_facts facts = *device_facts();
    facts.cpu_class = CLP_CPU_OTHER; /* reading in address order would skip some of these */
    clp_recipe recipe;
    ASSERT_OK(clp_recipe_choose(&layer, &facts, paths[_i].request, &recipe, &error));
    ck_assert_int_eq(recipe.launch_count, paths[_i].launches);
    ck_assert_msg(check_at_many_sizes(&layer, &facts, &recipe, seed_for(_i)), "too few sizes");
}
END_TEST

/* On PoCL these fold into rows, with groups to spare. */
static const char *const long_grids[][2] = {
    {"max_pool type=u8 shape=3x149x151x1 kernel=2 stride=1", "gpu_direct:group=64"},
    {"max_pool type=u8 shape=7x27x27x1 kernel=3 stride=1 pad=1",
     "gpu_tile:tile_h=3,tile_w=3,group=128"},
    {"max_pool type=u8 shape=3x149x151x1 kernel=3 stride=1 pad=1",
     "gpu_two_pass:tile_h=1,tile_w=1,group=64"},
    {"max_pool type=u8 shape=3x21x21x1 kernel=9 stride=1 pad=4", "gpu_team:team=64,block=1"},
    {"sum type=s32 shape=1031x70 axes=1", "gpu_rows:lanes=1,team=64,block=1"},
    {"sum type=s32 shape=1100x2063 axes=0", "gpu_columns:lanes=1,team=2,block=32,split=4096"},
};

START_TEST(long_grids_match_the_reference)
{
    const clp_layer layer = layer_of("%s", long_grids[_i][0]);
    const clp_recipe recipe = recipe_for(&layer, long_grids[_i][1]);
    ck_assert_int_gt(recipe.launches[recipe.launch_count - 1].global, 65535);
    check_on_every_input(&layer, &recipe, seed_for(_i));
}
END_TEST

Suite *make_suite(void)
{
    int variants = variant_count();
    /* CLBlast is last, and its kernels are too slow to interpret. */
    if (size_of_tests() == SIZE_TINY &&
        clp_variant_at((size_t)variants - 1)->family == CLP_FAMILY_LIBRARY)
        variants--;
    Suite *suite = suite_create("variants");
    tcase_add_loop_test(add_device_case(suite, "random"),
                        every_variant_matches_the_reference_at_both_offset_widths, 0, variants);
    tcase_add_loop_test(add_device_case(suite, "folds"),
                        every_fold_matches_the_reference_in_both_families, 0, 2 * fold_count);
    tcase_add_loop_test(add_thorough_case(suite, "edges"),
                        sizes_around_each_edge_match_the_reference, 0, variants);
    tcase_add_loop_test(add_device_case(suite, "paths"), rare_paths_match_the_reference, 0,
                        CLP_COUNT_OF(paths));
    /* These are slow to interpret, and name the sizes of their work-groups. */
    if (size_of_tests() != SIZE_TINY && !getenv("CLPOOL_TEST_GROUP"))
        tcase_add_loop_test(add_thorough_case(suite, "grids"), long_grids_match_the_reference, 0,
                            CLP_COUNT_OF(long_grids));
    return suite;
}
