/* The listed classes of size against shapes drawn at random. Nothing here needs OpenCL. */
#include "base/error.h"
#include "database/sizes.h"
#include "problem/language.h"
#include "recipe/classes.h"
#include "recipe/profiles.h"
#include "reference/sample.h"
#include "support/suite.h"

#define LARGEST_BYTES (INT64_C(1) << 33)
#define DRAWS 10000

typedef struct listing {
    clp_layer layer;
    clp_device_facts facts;
    clp_stride_rule rule;
    uint64_t programs[1000];
    size_t count;
} listing;

static uint64_t program_at(const listing *list, const int64_t *shape)
{
    clp_layer layer;
    clp_recipe recipe;
    if (!clp_layer_resize(&list->layer, shape, list->rule, &layer))
        return 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        if (clp_tensor_bytes(&layer.tensors[role]) > LARGEST_BYTES)
            return 0;
    const bool plans = clp_recipe_choose(&layer, &list->facts, NULL, &recipe, NULL) == CLPOOL_OK;
    return plans && recipe.launch_count ? clp_recipe_program_id(&recipe) : 0;
}

static bool is_listed(const listing *list, uint64_t program)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->programs[i] == program)
            return true;
    return false;
}

static uint64_t list_program(void *user, const int64_t *shape)
{
    listing *list = user;
    const uint64_t program = program_at(list, shape);
    if (program && !is_listed(list, program)) {
        ck_assert_uint_lt(list->count, CLP_COUNT_OF(list->programs));
        list->programs[list->count++] = program;
    }
    return program;
}

static void list_classes(listing *list, const char *problem, const char *gpu, clp_stride_rule rule)
{
    *list = (listing){.rule = rule,
                      .facts = {.is_cpu = true,
                                .is_pocl = true,
                                .has_doubles = true,
                                .cpu_class = CLP_CPU_FROM_ICE_LAKE,
                                .compute_units = 8,
                                .max_group = 4096,
                                .local_bytes = 1 << 20}};
    if (gpu)
        ASSERT_OK(clp_profile_facts(gpu, &list->facts, &error));
    ASSERT_OK(clp_layer_parse(problem, &list->layer, &error));
    unsigned free_axes = 0;
    for (int axis = 0; axis < list->layer.problem.rank; axis++)
        free_axes |= (unsigned)clp_size_is_free(&list->layer, axis) << axis;
    ck_assert(clp_visit_classes(&list->layer, free_axes, LARGEST_BYTES, list_program, list));
}

/* Small sizes are the likeliest, as the classes lie closest together there. */
static int64_t random_size(uint64_t *seed, int64_t usual)
{
    const uint64_t kind = clp_random(seed) % 8;
    if (kind < 2)
        return kind ? usual : (int64_t)(clp_random(seed) % 3);
    const uint64_t least = UINT64_C(1) << clp_random(seed) % (kind == 2 ? 30 : kind < 6 ? 12 : 6);
    const int64_t size = (int64_t)(least + clp_random(seed) % least);
    const int64_t alignment = clp_random(seed) % 2 ? 1 : INT64_C(1) << clp_random(seed) % 7;
    return size < alignment ? size : size / alignment * alignment;
}

static const char *const gpus[] = {NULL, "h100", "mali"};
static const char *const problems[] = {
    "max_pool type=f32 shape=8x56x56x64 kernel=3 stride=2 pad=same",
    "avg_pool type=f16 shape=2x3x50x50 layout=nchw kernel=5 stride=3 pad=1",
    "avg_pool type=f32 shape=2x16x30x30 layout=nchw adaptive=7",
    "avg_pool type=s8 shape=1x32x14x14 layout=nchw kernel=global",
    "max_pool type=u8 shape=2x100x100x3 kernel=2 in_strides=150528,672,3,1",
    "mean type=f32 shape=8x197x768 axes=1",
    "max type=u8 shape=64x100 axes=1",
    "mean type=f32 shape=8x128x384 axes=1 mask=8x128x1",
    "sum type=f16 shape=4x20x30 axes=1 in_strides=1000,33,1",
    "softmax type=f32 shape=30x50 axes=1 in_strides=51,1 out_strides=64,1",
    "top_k type=f32 shape=4x32000 axes=1 k=40 indices=1",
    "cumsum type=f16 shape=4x50x64 axes=1",
    "max_unpool type=f16 shape=2x16x12x12 layout=nchw kernel=3 stride=2 pad=1",
    "max_pool_grad type=f32 shape=2x4x17x17 layout=nchw kernel=3 stride=2 pad=1",
};

static void assert_random_shapes_are_listed(const listing *list, const char *name, uint64_t seed)
{
    const clpool_problem *problem = &list->layer.problem;
    int planned = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        int64_t shape[CLPOOL_MAX_RANK];
        for (int axis = 0; axis < problem->rank; axis++)
            shape[axis] = clp_size_is_free(&list->layer, axis)
                              ? random_size(&seed, problem->shape[axis])
                              : problem->shape[axis];
        const uint64_t program = program_at(list, shape);
        planned += program != 0;
        if (program && !is_listed(list, program)) {
            char sizes[256];
            clp_print_sizes(shape, problem->rank, &(clp_text){.data = sizes, .size = sizeof sizes});
            ck_abort_msg("%s: the class of %s is not listed", name, sizes);
        }
    }
    ck_assert_int_gt(planned, DRAWS / 10);
}

START_TEST(every_random_shape_is_in_a_listed_class)
{
    static listing list;
    const char *problem = problems[_i / CLP_COUNT_OF(gpus)], *gpu = gpus[_i % CLP_COUNT_OF(gpus)];
    list_classes(&list, problem, gpu, CLP_SAME_GAPS);
    assert_random_shapes_are_listed(&list, problem, (uint64_t)_i);
    if (list.layer.problem.has_in_strides) {
        list_classes(&list, problem, gpu, CLP_SAME_STRIDES);
        assert_random_shapes_are_listed(&list, problem, (uint64_t)_i);
    }
}
END_TEST

/* Chance would hardly find these. */
static const struct {
    const char *problem;
    clp_stride_rule rule;
    int64_t shape[CLPOOL_MAX_RANK];
} narrow[] = {
    /* Long counts with short offsets. */
    {"mean type=f32 shape=8x197x768 axes=1", CLP_SAME_GAPS, {1, 1 << 29, 2}},
    /* A crop so wide that its axes merge. */
    {"sum type=f16 shape=4x20x30 axes=1 in_strides=1000,33,1", CLP_SAME_STRIDES, {2, 10162, 1000}},
    {"mean type=s64 shape=55x74x42 axes=0,1 in_strides=46,2530,1",
     CLP_SAME_STRIDES,
     {55, 328408, 83}},
    {"max type=u8 shape=64x100 axes=1", CLP_SAME_GAPS, {16, 0}},
};

START_TEST(narrow_classes_are_listed)
{
    static listing list;
    for (size_t i = 0; i < CLP_COUNT_OF(gpus); i++) {
        list_classes(&list, narrow[_i].problem, gpus[i], narrow[_i].rule);
        ck_assert(is_listed(&list, program_at(&list, narrow[_i].shape)));
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("classes");
    TCase *tests = add_case(suite, "classes");
    tcase_add_loop_test(tests, every_random_shape_is_in_a_listed_class, 0,
                        CLP_COUNT_OF(problems) * CLP_COUNT_OF(gpus));
    tcase_add_loop_test(tests, narrow_classes_are_listed, 0, CLP_COUNT_OF(narrow));
    return suite;
}
