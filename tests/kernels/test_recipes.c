/* Planning for invented devices. Nothing here needs OpenCL. */
#include "base/error.h"
#include "problem/language.h"
#include "random_problem.h"
#include "reference/sample.h"
#include "support/suite.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define PROBLEMS 3000

static const clp_device_facts devices[] = {
    {.is_cpu = true,
     .compute_units = 2,
     .max_group = 4096,
     .local_bytes = 1 << 20,
     .has_doubles = true,
     .is_pocl = true},
    {.is_cpu = true, .compute_units = 64, .max_group = 8192, .local_bytes = 32768},
    {.compute_units = 132,
     .max_group = 1024,
     .local_bytes = 49152,
     .local_is_dedicated = true,
     .has_doubles = true},
    {.compute_units = 8, .max_group = 256, .local_bytes = 32768},
    {.compute_units = 4, .max_group = 7, .local_bytes = 4096, .local_is_dedicated = true},
    {.compute_units = 1, .max_group = 1, .local_bytes = 4096, .local_is_dedicated = true},
    {.is_cpu = true, .compute_units = 1, .max_group = 1, .local_bytes = 4096},
    {.is_cpu = true,
     .compute_units = 2,
     .max_group = 4096,
     .local_bytes = 1 << 20,
     .is_pocl = true,
     .has_narrow_vectors = true,
     .cpu_class = CLP_CPU_FROM_ZEN_3},
};

static bool same_program(const clp_recipe *a, const clp_recipe *b)
{
    return clp_recipe_program_id(a) == clp_recipe_program_id(b);
}

static const char *fault_of(const clp_layer *layer, const clp_device_facts *device,
                            const clp_recipe *recipe)
{
    if (recipe->local_bytes > device->local_bytes)
        return "too much local memory";
    const uint64_t elements = clp_layer_is(layer, CLP_GOES_BACK) ? layer->info.output_elements + 4
                                                                 : layer->info.input_elements;
    /* Sorting takes two lists of 64-bit keys and positions, and a short line a whole vector. */
    const bool selects = clp_layer_is(layer, CLP_SELECTS);
    if (recipe->scratch_bytes > (selects ? 64 * (int64_t)elements + 8192 : 8 * (int64_t)elements))
        return "scratch out of proportion to the input";
    if (strlen(recipe->constants) + 1 >= sizeof recipe->constants ||
        recipe->source_count >= CLP_MAX_SOURCES)
        return "a program that was cut short";
    for (int i = 0; i < recipe->source_count; i++)
        if (strncmp(recipe->fragments[i]->text, "#error", 6) == 0)
            return "a missing fragment";
    for (int i = 0; i < recipe->launch_count; i++) {
        const clp_launch *launch = &recipe->launches[i];
        if (launch->local > device->max_group || launch->global < 1 ||
            launch->global % launch->local)
            return "a bad launch";
    }
    static char text[CLP_CHOICE_TEXT_SIZE + 64];
    clp_recipe again;
    clp_choice_print(&recipe->choice, text);
    if (clp_recipe_choose(layer, device, text, &again, NULL) != CLPOOL_OK ||
        !same_program(recipe, &again)) {
        clp_text_add(&(clp_text){.data = text, .size = sizeof text, .length = strlen(text)},
                     " does not give its recipe back");
        return text;
    }
    return NULL;
}

static void assert_no_fault(const clp_layer *layer, const char *fault)
{
    char problem[512];
    if (!fault)
        return;
    clp_print(&layer->problem, &(clp_text){.data = problem, .size = sizeof problem});
    ck_abort_msg("%s: %.500s", problem, fault);
}

START_TEST(every_problem_gets_a_recipe_within_the_limits)
{
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < PROBLEMS; i++) {
        const clp_layer layer = random_layer(&seed, INT64_C(1) << 40);
        clp_recipe recipe;
        clpool_error error;
        const char *request = i % 3 == 0 ? NULL : i % 3 == 1 ? "cpu" : "gpu";
        if (((clp_type_in(layer.problem.type, CLP_WIDE_INTEGERS) ||
              layer.problem.op == CLPOOL_OP_MAX_UNPOOL) &&
             layer.info.input_elements > UINT32_MAX) ||
            (layer.problem.has_k && layer.info.input_elements > INT32_MAX) ||
            (layer.is_wide && !devices[_i].has_doubles))
            continue;
        if (clp_recipe_choose(&layer, &devices[_i], request, &recipe, &error) != CLPOOL_OK)
            assert_no_fault(&layer, error.message);
        assert_no_fault(&layer, fault_of(&layer, &devices[_i], &recipe));
        ck_assert_int_ne(recipe.choice.variant->family, CLP_FAMILY_LIBRARY);
        for (size_t v = 0; clp_variant_at(v); v++) {
            const clp_choice choice = random_choice(&seed, clp_variant_at(v));
            if (clp_recipe_make(&layer, &devices[_i], &choice, &recipe, NULL) == CLPOOL_OK)
                assert_no_fault(&layer, fault_of(&layer, &devices[_i], &recipe));
        }
    }
}
END_TEST

START_TEST(batches_1_to_64_need_at_most_three_programs)
{
    static clp_recipe recipes[5];
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < PROBLEMS / 4; i++) {
        clp_layer layer = random_layer(&seed, 1 << 24);
        int count = 0;
        if (layer.problem.has_in_strides || layer.problem.has_out_strides ||
            layer.problem.has_mask || layer.problem.has_weight_shape || layer.is_wide ||
            !layer.info.output_elements)
            continue;
        /* An axis that is normalized, ranked or scanned is a row's length, and no batch. */
        if (clp_layer_is(&layer, CLP_GIVES_ROWS | CLP_INTERPOLATES) && layer.reduced_axes & 1)
            continue;
        for (int batch = 1; batch <= 64 && layer.problem.rank && count <= 3; batch++) {
            layer.problem.shape[0] = batch;
            ASSERT_OK(clp_layer_make(&layer.problem, &layer, &error));
            ASSERT_OK(clp_recipe_choose(&layer, &devices[_i], NULL, &recipes[count], &error));
            int first_same = 0;
            while (!same_program(&recipes[first_same], &recipes[count]))
                first_same++;
            count += first_same == count;
        }
        assert_no_fault(&layer, count > 3 ? "more than three programs" : NULL);
    }
}
END_TEST

static const char *const resizable[] = {
    "max_pool type=f32 shape=1x%dx%dx64 kernel=3 stride=2 pad=same",
    "avg_pool type=u8 shape=2x3x%dx%d layout=nchw kernel=3 stride=1 pad=1",
    "avg_pool type=f16 shape=1x%dx%dx3 kernel=3 ceil=1",
    "avg_pool type=f32 shape=1x%dx%dx256 kernel=global",
    "avg_pool type=u8 shape=1x32x%dx%d layout=nchw kernel=global",
    "mean type=f32 shape=8x%dx768 axes=1",
    "max type=f32 shape=64x%d axes=1",
};

/* Counts the distinct programs of the problems that it is given. */
typedef struct programs {
    uint64_t ids[300];
    int count;
} programs;

static void add_program(programs *seen, const char *problem, const clp_device_facts *device)
{
    clp_layer layer;
    clp_recipe recipe;
    ASSERT_OK(clp_layer_parse(problem, &layer, &error));
    ASSERT_OK(clp_recipe_choose(&layer, device, NULL, &recipe, &error));
    seen->ids[seen->count] = clp_recipe_program_id(&recipe);
    int first_same = 0;
    while (seen->ids[first_same] != seen->ids[seen->count])
        first_same++;
    seen->count += first_same == seen->count;
}

static int size_between(uint64_t *seed, int low, int high)
{
    return low + (int)(clp_random(seed) % (uint64_t)(high - low + 1));
}

START_TEST(any_size_needs_one_of_a_few_programs)
{
    uint64_t seed = 1;
    for (size_t form = 0; form < CLP_COUNT_OF(resizable); form++) {
        programs seen = {0};
        char problem[256];
        for (int i = 0; i < 200; i++) {
            const int height = size_between(&seed, 20, 2000), width = size_between(&seed, 20, 2000);
            snprintf(problem, sizeof problem, resizable[form], height, width);
            add_program(&seen, problem, &devices[_i]);
        }
        ck_assert_msg(seen.count <= 6, "%s: %d programs", resizable[form], seen.count);
    }
}
END_TEST

START_TEST(any_mean_needs_one_of_forty_programs)
{
    uint64_t seed = 1;
    programs seen = {0};
    for (int i = 0; i < 300; i++) {
        char problem[256];
        clp_text text = {.data = problem, .size = sizeof problem};
        const int rank = size_between(&seed, 1, 4), axes = size_between(&seed, 1, (1 << rank) - 1);
        clp_text_add(&text, "mean type=f32 shape=");
        for (int axis = 0; axis < rank; axis++)
            clp_text_add(&text, "%s%d", axis ? "x" : "",
                         size_between(&seed, 1, 1 << size_between(&seed, 2, 24 / rank)));
        for (int axis = 0; axis < rank; axis++)
            if (axes >> axis & 1)
                clp_text_add(&text, "%s%d", axes % (1 << axis) ? "," : " axes=", axis);
        add_program(&seen, problem, &devices[_i]);
    }
    ck_assert_int_le(seen.count, 40);
}
END_TEST

static const struct {
    const char *problem;
    const char *variant;
    int device;
    int launches;
} expected[] = {
    {"max_pool type=f32 shape=4x50x50x96 kernel=2", "cpu_direct", 0, 1},
    {"max_pool type=f32 shape=4x96x20x20 layout=nchw kernel=2", "cpu_planes", 0, 1},
    {"max_pool type=f32 shape=4x96x150x150 layout=nchw kernel=2", "cpu_separable", 0, 1},
    {"max_pool type=f32 shape=4x96x50x50 layout=nchw kernel=2 in_strides=240000,1,4800,96",
     "cpu_direct", 0, 1},
    {"max_pool type=f32 shape=4x96x250 layout=nchw kernel=2", "cpu_separable", 0, 1},
    {"max_pool type=u8 shape=4x96x250 layout=nchw kernel=2", "cpu_planes", 0, 1},
    {"max_pool type=f32 shape=99x19x19x3 kernel=3", "cpu_separable", 0, 1},
    {"mean type=f32 shape=500x40 axes=1", "cpu_short_rows", 0, 1},
    {"mean type=f32 shape=500x40 axes=1 in_strides=1,500", "cpu_columns", 0, 1},
    {"avg_pool type=f32 shape=4x50x50x96 kernel=21 stride=1", "cpu_scan", 0, 1},
    {"avg_pool type=u8 shape=4x50x50x3 kernel=global", "cpu_pixels", 0, 1},
    {"avg_pool type=f32 shape=1x9x9x96 kernel=9", "cpu_columns", 0, 1},
    {"max_pool type=f32 shape=4x50x50x96 kernel=2", "gpu_strip", 2, 1},
    {"avg_pool type=f32 shape=4x50x50x96 kernel=9 stride=1", "gpu_tile", 2, 1},
    {"avg_pool type=f32 shape=4x50x50x96 kernel=9 stride=1", "gpu_two_pass", 3, 2},
    {"avg_pool type=f32 shape=4x50x50x96 kernel=21 stride=1", "gpu_two_pass", 2, 2},
    {"avg_pool type=f32 shape=4x50x50x96 adaptive=3", "gpu_team", 2, 1},
    {"sum type=f32 shape=9000000", "gpu_rows", 2, 2},
    {"sum type=f32 shape=900", "gpu_rows", 2, 1},
};

START_TEST(the_heuristic_follows_shape_and_device)
{
    clp_layer layer;
    clp_recipe recipe;
    ASSERT_OK(clp_layer_parse(expected[_i].problem, &layer, &error));
    ASSERT_OK(clp_recipe_choose(&layer, &devices[expected[_i].device], NULL, &recipe, &error));
    ck_assert_str_eq(recipe.choice.variant->name, expected[_i].variant);
    ck_assert_int_eq(recipe.launch_count, expected[_i].launches);
}
END_TEST

static const struct {
    const char *problem;
    bool is_unaided;
} prefetched[] = {
    {"max_pool type=f32 shape=4x56x56x64 kernel=2", true},
    {"max_pool type=f32 shape=4x64x156x156 layout=nchw kernel=3 stride=2", true},
    {"mean type=f32 shape=64x1024 axes=1", true},
    {"mean type=f32 shape=64x1024 axes=0", true},
    {"mean type=f32 shape=64x49 axes=1", false},
    {"var type=f32 shape=64x1024 axes=1", false},
    {"max_pool type=f16 shape=4x56x56x64 kernel=2", false},
    {"max_pool type=f32 shape=4x20x20x64 kernel=5 stride=1", false},
};

START_TEST(only_light_streaming_leaves_prefetch_to_the_processor)
{
    clp_layer layer;
    ASSERT_OK(clp_layer_parse(prefetched[_i].problem, &layer, &error));
    clp_device_facts facts = devices[0];
    for (int in_order = 0; in_order < 2; in_order++) {
        facts.cpu_class = in_order ? CLP_CPU_EARLIER_AMD : CLP_CPU_OTHER;
        clp_recipe recipe;
        ASSERT_OK(clp_recipe_choose(&layer, &facts, NULL, &recipe, &error));
        ck_assert_int_eq(recipe.choice.knobs[CLP_KNOB_PREFETCH] == 1,
                         in_order && prefetched[_i].is_unaided);
    }
}
END_TEST

static const struct {
    const char *problem, *variants[2];
    int lanes[2];
} by_width[] = {
    {"mean type=f32 shape=64x49 axes=1", {"cpu_short_rows", "cpu_rows"}, {0, 16}},
    {"mean type=f16 shape=64x49 axes=1", {"cpu_short_rows", "cpu_short_rows"}, {0, 0}},
    {"var type=f32 shape=64x49 axes=1", {"cpu_short_rows", "cpu_short_rows"}, {0, 0}},
    {"top_k type=f32 shape=64x1000 axes=1 k=5", {"cpu_select", "cpu_select"}, {16, 8}},
    {"quantile type=f32 shape=64x1000 axes=1", {"cpu_select", "cpu_select"}, {16, 16}},
    {"cumsum type=f32 shape=64x1000 axes=1", {"cpu_cumsum", "cpu_cumsum"}, {16, 8}},
};

START_TEST(plans_that_move_lanes_follow_the_registers_width)
{
    clp_layer layer;
    ASSERT_OK(clp_layer_parse(by_width[_i].problem, &layer, &error));
    clp_device_facts facts = devices[0];
    for (int is_narrow = 0; is_narrow < 2; is_narrow++) {
        facts.has_narrow_vectors = is_narrow;
        clp_recipe recipe;
        ASSERT_OK(clp_recipe_choose(&layer, &facts, NULL, &recipe, &error));
        ck_assert_str_eq(recipe.choice.variant->name, by_width[_i].variants[is_narrow]);
        ck_assert_int_eq(recipe.choice.knobs[CLP_KNOB_LANES], by_width[_i].lanes[is_narrow]);
    }
}
END_TEST

static int64_t constant_of(const clp_recipe *recipe, const char *name, int64_t otherwise)
{
    char start[64];
    const int length = snprintf(start, sizeof start, "#define %s ", name);
    const char *found = strstr(recipe->constants, start);
    return found ? strtoll(found + length, NULL, 10) : otherwise;
}

/* The combines of single fields that are written out for one window. */
static int64_t unrolled_combines(const clp_recipe *recipe)
{
    int64_t combines = constant_of(recipe, "SEVERAL", 1) * constant_of(recipe, "FIELDS", 1);
    if (strstr(recipe->constants, "#define W_LOOP SHORT_LOOP") &&
        !strstr(recipe->constants, "#define PASSES"))
        combines *= constant_of(recipe, "W_KERNEL", 1);
    if (strstr(recipe->constants, "#define D_LOOP SHORT_LOOP"))
        combines *= constant_of(recipe, "D_KERNEL", 1);
    return combines;
}

static const char *const unrolled[] = {
    "max_pool type=f16 shape=1x18x30x60x64 indices=1",
    "max_pool type=u8 shape=1x18x30x60x16",
    "avg_pool type=f32 shape=1x18x30x60x3 skip_nan=1",
    "avg_pool type=f32 shape=1x18x30x60x40",
    "lp_pool type=f32 shape=9x9x14x14x14 layout=nchw p=2.5",
};

START_TEST(no_window_unrolls_much_code_on_a_cpu)
{
    for (int window = 0; window < 13 * 13 * 13; window++) {
        const int depth = window / 169 + 1, height = window / 13 % 13 + 1, width = window % 13 + 1;
        char problem[256];
        snprintf(problem, sizeof problem, "%s kernel=%dx%dx%d stride=2x%dx%d pad=same",
                 unrolled[_i], depth, height, width, height, width);
        clp_layer layer;
        clp_recipe recipe;
        ASSERT_OK(clp_layer_parse(problem, &layer, &error));
        ASSERT_OK(clp_recipe_choose(&layer, &devices[0], NULL, &recipe, &error));
        const int64_t combines = unrolled_combines(&recipe),
                      windows = constant_of(&recipe, "UNROLL", 1);
        if (combines > 27 || combines * windows > 81)
            ck_abort_msg("%s: %" PRId64 " windows of %" PRId64 " combines", problem, windows,
                         combines);
    }
}
END_TEST

static const char *const short_rows[][3] = {
    {"max type=f32 shape=500x12 axes=1", NULL, "rows_dealt"},
    {"max type=f32 shape=500x13 axes=1", NULL, "rows_transposed"},
    {"max type=f32 shape=500x12 axes=1 in_strides=16,1", NULL, "rows_transposed"},
    {"max type=u8 shape=500x6 axes=1", NULL, "rows_dealt"},
    {"max type=u8 shape=500x7 axes=1", NULL, "rows_transposed"},
    {"max type=u8 shape=500x7 axes=1", "cpu_short_rows:lanes=16", "rows_dealt"},
    {"max type=u8 shape=500x512 axes=1", "cpu_short_rows", "rows_transposed"},
};

START_TEST(short_rows_are_dealt_or_transposed)
{
    clp_layer layer;
    clp_recipe recipe;
    ASSERT_OK(clp_layer_parse(short_rows[_i][0], &layer, &error));
    ASSERT_OK(clp_recipe_choose(&layer, &devices[0], short_rows[_i][1], &recipe, &error));
    int uses = 0;
    for (int i = 0; i < recipe.source_count; i++)
        uses += strstr(recipe.fragments[i]->name, short_rows[_i][2]) != NULL;
    ck_assert_int_eq(uses, 1);
}
END_TEST

/* 512 rows are 1 MiB for each of the two cores. */
START_TEST(each_class_of_processor_streams_from_its_own_size)
{
    static const int first_streamed[] = {[CLP_CPU_OTHER] = INT_MAX,
                                         [CLP_CPU_FROM_ICE_LAKE] = 1024,
                                         [CLP_CPU_EARLIER_AMD] = INT_MAX,
                                         [CLP_CPU_FROM_ZEN_3] = 2048};
    clp_device_facts facts = devices[0];
    facts.cpu_class = (clp_cpu_class)_i;
    for (int rows = 512; rows <= 4096; rows *= 2) {
        char problem[64];
        clp_layer layer;
        clp_recipe recipe;
        snprintf(problem, sizeof problem, "softmax type=f32 shape=%dx1024 axes=1", rows);
        ASSERT_OK(clp_layer_parse(problem, &layer, &error));
        ASSERT_OK(clp_recipe_choose_sized(&layer, &facts, NULL, true, &recipe, &error));
        ck_assert_int_eq(strstr(recipe.constants, "#define STREAMS ((IDX)1)") != NULL,
                         rows >= first_streamed[_i]);
    }
}
END_TEST

START_TEST(a_bad_request_says_why)
{
    static const struct {
        const char *request;
        clpool_status status;
        const char *word;
    } requests[] = {
        {"fast", CLPOOL_INVALID_ARGUMENT, "'fast'"},
        {"gpu_tile:colour=3", CLPOOL_INVALID_ARGUMENT, "'colour'"},
        {"gpu_tile:lanes=", CLPOOL_INVALID_ARGUMENT, "'lanes'"},
        {"gpu_tile:lanes=2,lanes=4", CLPOOL_INVALID_ARGUMENT, "'lanes'"},
        {"gpu_tile:lanes=8", CLPOOL_UNSUPPORTED, "12 channels"},
        {"gpu_direct:group=2048", CLPOOL_UNSUPPORTED, "1024"},
        {"gpu_rows", CLPOOL_UNSUPPORTED, "slides windows"},
    };
    clp_layer layer;
    clp_recipe recipe;
    ASSERT_OK(clp_layer_parse("max_pool type=f32 shape=1x8x8x12 kernel=3", &layer, &error));
    for (size_t i = 0; i < CLP_COUNT_OF(requests); i++)
        ASSERT_FAILS(clp_recipe_choose(&layer, &devices[2], requests[i].request, &recipe, &error),
                     requests[i].status, requests[i].word);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("recipes");
    TCase *tests = add_case(suite, "recipes");
    tcase_add_loop_test(tests, every_problem_gets_a_recipe_within_the_limits, 0,
                        CLP_COUNT_OF(devices));
    tcase_add_loop_test(tests, batches_1_to_64_need_at_most_three_programs, 0,
                        CLP_COUNT_OF(devices));
    tcase_add_loop_test(tests, any_size_needs_one_of_a_few_programs, 0, 4);
    tcase_add_loop_test(tests, any_mean_needs_one_of_forty_programs, 0, 4);
    tcase_add_loop_test(tests, the_heuristic_follows_shape_and_device, 0, CLP_COUNT_OF(expected));
    tcase_add_loop_test(tests, plans_that_move_lanes_follow_the_registers_width, 0,
                        CLP_COUNT_OF(by_width));
    tcase_add_loop_test(tests, only_light_streaming_leaves_prefetch_to_the_processor, 0,
                        CLP_COUNT_OF(prefetched));
    tcase_add_loop_test(tests, each_class_of_processor_streams_from_its_own_size, 0,
                        CLP_CPU_FROM_ZEN_3 + 1);
    tcase_add_loop_test(tests, short_rows_are_dealt_or_transposed, 0, CLP_COUNT_OF(short_rows));
    tcase_add_loop_test(tests, no_window_unrolls_much_code_on_a_cpu, 0, CLP_COUNT_OF(unrolled));
    tcase_add_test(tests, a_bad_request_says_why);
    return suite;
}
