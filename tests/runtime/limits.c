/* Planning within what a device and a built kernel allow. */
#include "harness.h"

#include <stdio.h>

#define TILED_POOL "avg_pool type=f32 shape=1x12x12x32 kernel=3x3 stride=1 pad=same"

static const uint64_t group_limits[] = {1, 7, 64};

static void assert_launches_within(const clpool_plan *plan, uint64_t max_group)
{
    const clp_recipe *recipe = clp_plan_recipe(plan);
    ck_assert_int_ge(recipe->launch_count, 1);
    for (int i = 0; i < recipe->launch_count; i++)
        ck_assert_uint_le(recipe->launches[i].local, max_group);
}

START_TEST(small_devices_get_a_correct_kernel)
{
    clpool_context *context = open_context(
        CONTEXT_OPTIONS(.max_work_group_size = group_limits[_i], .max_local_bytes = 4096));
    const char *const problems[] = {TILED_POOL, SPLIT_SUM}, *const families[] = {"gpu", "cpu"};
    for (int problem = 0; problem < 2; problem++) {
        for (int family = 0; family < 2; family++) {
            clpool_plan *plan = open_plan(context, problems[problem], families[family]);
            assert_launches_within(plan, group_limits[_i]);
            ck_assert_int_le(clp_plan_recipe(plan)->local_bytes, 4096);
            assert_runs(plan);
            clpool_plan_destroy(plan);
        }
    }
    clpool_context_destroy(context);
}
END_TEST

START_TEST(a_built_kernels_work_group_limit_causes_a_new_plan)
{
    clpool_context *context = open_context(NULL);
    clpool_plan *unlimited = open_scratch_plan(context, false);
    ck_assert_int_gt(clp_plan_recipe(unlimited)->launches[0].local, 7);
    shim.kernel_max_group = 7;
    clpool_plan *plan;
    ASSERT_FAILS(clp_plan_from_recipe(context, clp_plan_layer(unlimited),
                                      clp_plan_recipe(unlimited), &plan, &error),
                 CLPOOL_UNSUPPORTED, "at most 7");
    plan = open_plan(context, SPLIT_SUM, "gpu");
    assert_launches_within(plan, 7);
    assert_runs(plan);
    clpool_plan_destroy(plan);
    clpool_plan_destroy(unlimited);
    clpool_context_destroy(context);
    ck_assert_int_eq(shim.live_objects, 0);
}
END_TEST

START_TEST(a_built_kernels_local_memory_causes_a_new_plan)
{
    clpool_context *context = open_context(NULL);
    clpool_plan *plan = open_scratch_plan(context, false);
    const int64_t wanted = clp_plan_recipe(plan)->local_bytes;
    ck_assert_int_gt(wanted, 0);
    clpool_plan_destroy(plan);

    shim.kernel_extra_local = clp_context_device(context)->local_bytes - (uint64_t)wanted / 2;
    plan = open_plan(context, SPLIT_SUM, "gpu");
    ck_assert_int_le(clp_plan_recipe(plan)->local_bytes, wanted / 2);
    assert_runs(plan);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(what_cannot_be_cut_to_the_allocation_limit_is_refused_with_both_sizes)
{
    shim.max_allocation = 8191;
    clpool_context *context = open_context(NULL);
    const char *const cases[][2] = {
        {"softmax type=f32 shape=3x2048 axes=1",
         "input takes 24576 bytes, past the allocation limit of 8191 bytes; this softmax cannot be "
         "cut into slabs of under 8192 bytes"},
        {"avg_pool_grad type=f32 shape=1x50x50x1 kernel=5", "output takes 10000 bytes"},
        {"max_pool type=u8 shape=1x100x100x1 kernel=global indices=1", "under 10000 bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const clpool_problem problem = problem_of(cases[i][0]);
        clpool_plan *plan;
        ASSERT_FAILS(clpool_plan_create(context, &problem, NULL, &plan, &error), CLPOOL_UNSUPPORTED,
                     cases[i][1]);
    }
    ck_assert_int_eq(shim.builds, 0);
    clpool_context_destroy(context);
}
END_TEST

/* Walking these windows, or giving them scratch, would never end. */
START_TEST(a_window_far_larger_than_the_input_costs_only_the_input)
{
    clpool_context *context = open_context(NULL);
    clpool_plan *plan = open_plan(
        context,
        "avg_pool type=f32 shape=1x5x6x4 kernel=1000000000000x1000000000 stride=1 pad=same",
        _i ? "gpu" : "cpu");
    ck_assert_uint_le(info_of(plan).scratch_bytes, 2 * clp_plan_layer(plan)->info.input_bytes);
    assert_runs(plan);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tests = add_case(suite, "limits");
    tcase_add_loop_test(tests, small_devices_get_a_correct_kernel, 0,
                        sizeof group_limits / sizeof *group_limits);
    tcase_add_test(tests, a_built_kernels_work_group_limit_causes_a_new_plan);
    tcase_add_test(tests, a_built_kernels_local_memory_causes_a_new_plan);
    tcase_add_test(tests, what_cannot_be_cut_to_the_allocation_limit_is_refused_with_both_sizes);
    tcase_add_loop_test(tests, a_window_far_larger_than_the_input_costs_only_the_input, 0, 2);
    return suite;
}
