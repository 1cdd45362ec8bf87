/* What a run on host memory copies when it cannot work on that memory itself. */
#include "harness.h"
#include "reference/sample.h"

#include <stdlib.h>

#define COLUMN_BLOCK "sum type=s32 shape=64x8 axes=0 in_strides=512,1 out_strides=3"

typedef enum device_kind {
    POCL,
    OTHER_SHARED_MEMORY,
    OWN_MEMORY,
    DEVICE_KINDS,
} device_kind;

static warnings seen;

static clpool_context *open_device(device_kind kind)
{
    shim.platform_name = kind == POCL ? NULL : "another driver";
    shim.separate_memory = kind == OWN_MEMORY;
    seen = (warnings){0};
    return open_context(CONTEXT_OPTIONS(.log = record_warning, .log_user = &seen));
}

/* Checks the results, and that the output's gaps are as they were. */
static void assert_runs_on_view(clpool_plan *plan)
{
    const clp_layer *layer = clp_plan_layer(plan);
    const clp_tensor *output = &layer->tensors[CLP_OUTPUT];
    const size_t element = (size_t)clp_type(output->type)->size;
    char *first = malloc(layer->info.input_bytes), *results = malloc(layer->info.output_bytes);
    ck_assert(first && results);
    char *origin = first + layer->info.input_bytes_before;
    clp_sample_tensor(layer, CLP_INPUT, 1, first);
    memset(results, POISON, layer->info.output_bytes);
    ASSERT_OK(clpool_plan_run(plan, origin, results, NULL, &error));
    assert_correct(&(host_tensors){*layer, origin, results, NULL});
    for (int64_t i = 0; i < output->elements; i++)
        memset(results + (size_t)clp_tensor_offset(output, i) * element, POISON, element);
    size_t written = 0;
    for (size_t i = 0; i < layer->info.output_bytes; i++)
        written += results[i] != (char)POISON;
    ck_assert_uint_eq(written, 0);
    free(first);
    free(results);
}

static const struct {
    const char *problem;
    size_t distinct_elements; /* of four bytes, in the input and the output */
} views[] = {
    {COLUMN_BLOCK, 64 * 8 + 8},
    {"sum type=s32 shape=64x8 axes=0 in_strides=-500,-3", 64 * 8 + 8},
    {"sum type=s32 shape=64x8 axes=0 in_strides=0,100", 8 + 8},
    /* Sliding windows down a column. */
    {"sum type=s32 shape=64x8 axes=0 in_strides=100,100", 71 + 8},
    {"sum type=s32 shape=64x8 axes=0 out_strides=1000", 64 * 8 + 8},
    {SLICED_POOL, 2 * 2 * 6 * 6 * 8},
};

START_TEST(other_drivers_get_no_more_than_a_views_own_bytes)
{
    clpool_context *context = open_device(_i);
    for (size_t i = 0; i < CLP_COUNT_OF(views); i++) {
        clpool_plan *plan = open_plan(context, views[i].problem, NULL);
        assert_runs_on_view(plan);
        shim.bytes_allocated = shim.bytes_wrapped = 0;
        shim.builds = 0;
        assert_runs_on_view(plan);
        ck_assert_uint_eq(shim.bytes_allocated + shim.bytes_wrapped,
                          4 * views[i].distinct_elements);
        ck_assert_int_eq(shim.builds, 0);
        clpool_plan_destroy(plan);
    }
    clpool_context_destroy(context);
    ck_assert(!seen.count && !shim.live_objects);
}
END_TEST

/* A second run, made while the first has its buffers, as another thread's would be. */
static struct {
    clpool_plan *plan;
    int32_t input[64 * 512], output[8 * 3];
} blocks;

static void run_block(size_t block)
{
    const host_tensors tensors = {*clp_plan_layer(blocks.plan), blocks.input + 8 * block,
                                  blocks.output + block, NULL};
    ASSERT_OK(clpool_plan_run(blocks.plan, tensors.input, tensors.output, NULL, &error));
    assert_correct(&tensors);
}

static void run_second_block(void)
{
    run_block(1);
}

START_TEST(runs_on_neighbouring_blocks_copy_at_most_their_own)
{
    clpool_context *context = open_device(_i);
    blocks.plan = open_plan(context, COLUMN_BLOCK, NULL);
    for (size_t i = 0; i < CLP_COUNT_OF(blocks.input); i++)
        blocks.input[i] = (int32_t)i;
    shim.before_wait = run_second_block;
    shim.bytes_allocated = 0;
    run_block(0);
    ck_assert(!shim.before_wait);
    ck_assert_uint_eq(shim.bytes_allocated, _i == POCL ? 0 : 2 * 4 * views[0].distinct_elements);
    clpool_plan_destroy(blocks.plan);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(shipped_binaries_without_a_packed_program_still_run)
{
    shim.separate_memory = true;
    const char *gathered = "sum type=s32 shape=64x32 axes=0 in_strides=500,3 out_strides=2";
    for (int ships = 0; ships < 2; ships++) {
        clpool_context *context =
            open_context(CONTEXT_OPTIONS(.cache_dir = test_folder, .no_compile = ships,
                                         .log = record_warning, .log_user = &seen));
        clpool_plan *plan = open_plan(context, gathered, NULL);
        for (int run = 0; ships && run < 2; run++)
            assert_runs_on_view(plan);
        clpool_plan_destroy(plan);
        clpool_context_destroy(context);
    }
    ck_assert(seen.count == 1 && strstr(seen.last, "include the gaps"));
}
END_TEST

START_TEST(memory_that_cannot_be_wrapped_is_copied)
{
    clpool_context *context = open_device(_i);
    clpool_plan *dense = open_plan(context, INDEXED_POOL, NULL);
    clpool_plan *split = open_scratch_plan(context, false);
    clpool_plan *view = open_plan(context, views[1].problem, NULL);
    for (int when = SHIM_FAILS_AT_CREATION; when <= SHIM_FAILS_WHILE_RUNNING; when++) {
        shim.pin_failure = when;
        seen.count = 0;
        assert_runs(dense);
        assert_runs(split);
        shim.bytes_allocated = 0;
        assert_runs_on_view(view);
        /* Another driver has the input copied for its first try too. */
        ck_assert_uint_le(shim.bytes_allocated, 2 * 4 * views[1].distinct_elements);
        ck_assert(seen.count == 3 && strstr(seen.last, "copying"));
    }
    clpool_plan_destroy(dense);
    clpool_plan_destroy(split);
    clpool_plan_destroy(view);
    clpool_context_destroy(context);
    ck_assert_int_eq(shim.live_objects, 0);
}
END_TEST

#define SOFTMAX "softmax type=f32 shape=4x32 axes=1"

static clpool_status run_in_place(clpool_plan *plan, clpool_error *failure)
{
    host_tensors tensors = make_host_tensors(plan, 1);
    memcpy(tensors.output, tensors.input, tensors.layer.info.input_bytes);
    const clpool_status status =
        clpool_plan_run(plan, tensors.output, tensors.output, NULL, failure);
    if (status == CLPOOL_OK)
        assert_correct(&tensors);
    free_host_tensors(&tensors);
    return status;
}

START_TEST(a_run_in_place_is_tried_again_on_its_true_input)
{
    clpool_context *context = open_device(OTHER_SHARED_MEMORY);
    clpool_plan *plan = open_plan(context, SOFTMAX, NULL);
    shim.pin_failure = _i;
    ASSERT_OK(run_in_place(plan, &error));
    ck_assert_int_eq(seen.count, _i != SHIM_PINS);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(a_run_that_has_replaced_its_input_is_not_tried_again)
{
    clpool_context *context = open_device(POCL);
    clpool_plan *plan = open_plan(context, SOFTMAX, NULL);
    shim.failing_function = "clEnqueueMapBuffer";
    ASSERT_FAILS(run_in_place(plan, &error), CLPOOL_DRIVER_ERROR, "clEnqueueMapBuffer");
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("copies");
    TCase *tests = add_folder_case(suite, "copies");
    tcase_add_loop_test(tests, other_drivers_get_no_more_than_a_views_own_bytes,
                        OTHER_SHARED_MEMORY, DEVICE_KINDS);
    tcase_add_loop_test(tests, runs_on_neighbouring_blocks_copy_at_most_their_own, POCL,
                        DEVICE_KINDS);
    tcase_add_test(tests, shipped_binaries_without_a_packed_program_still_run);
    tcase_add_loop_test(tests, memory_that_cannot_be_wrapped_is_copied, POCL, OWN_MEMORY);
    tcase_add_loop_test(tests, a_run_in_place_is_tried_again_on_its_true_input, SHIM_PINS,
                        SHIM_FAILS_WHILE_RUNNING + 1);
    tcase_add_test(tests, a_run_that_has_replaced_its_input_is_not_tried_again);
    return suite;
}
