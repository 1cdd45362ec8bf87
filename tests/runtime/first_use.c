/* The check of a driver at its first use. tests/cli/test_drivers.py gives it faulty drivers. */
#include "runtime/first_use.h"
#include "harness.h"

static clpool_context *open_checking(bool no_compile, warnings *seen)
{
    shim.checks_driver = true;
    return open_context(CONTEXT_OPTIONS(.cache_dir = test_folder, .no_compile = no_compile,
                                        .log = record_warning, .log_user = seen));
}

/* Returns the programs that it compiled. */
static int check_afresh(bool no_compile)
{
    warnings seen = {0};
    shim.builds = 0;
    clpool_context *context = open_checking(no_compile, &seen);
    ASSERT_OK(clp_context_check_driver(context, &error));
    ASSERT_OK(clp_context_check_driver(context, &error));
    ck_assert_msg(!seen.count, "%s", seen.last);
    ck_assert_uint_eq(clp_context_facts(context)->distrusted, 0);
    ck_assert_uint_eq(stats_of(context).programs_built, 0);
    clpool_context_destroy(context);
    return shim.builds;
}

START_TEST(each_driver_is_checked_once)
{
    ck_assert_int_eq(check_afresh(true), 0);
    ck_assert_int_eq(check_afresh(false), 1);
    ck_assert_int_eq(check_afresh(false), 0);
    shim.driver_version = "a later one";
    ck_assert_int_eq(check_afresh(false), 1);
}
END_TEST

START_TEST(a_passing_failure_leaks_nothing_and_is_not_remembered)
{
    int nth = 0;
    do {
        warnings seen = {0};
        const long objects = shim.live_objects;
        clpool_context *context = open_checking(false, &seen);
        shim.failed = NULL;
        shim.failing_call = ++nth;
        ASSERT_OK(clp_context_check_driver(context, &error));
        shim.failing_call = 0;
        ck_assert_uint_eq(clp_context_facts(context)->distrusted,
                          shim.failed ? CLP_VENDOR_FRAGMENTS : 0);
        ck_assert_int_eq(seen.count, shim.failed != NULL);
        clpool_context_destroy(context);
        ck_assert_int_eq(shim.live_objects, objects);
    } while (shim.failed);
    ck_assert_int_gt(nth, 8);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("first_use");
    TCase *tests = add_folder_case(suite, "first_use");
    tcase_add_test(tests, each_driver_is_checked_once);
    tcase_add_test(tests, a_passing_failure_leaks_nothing_and_is_not_remembered);
    return suite;
}
