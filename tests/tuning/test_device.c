/* The tuner on a real device. The linker sends its candidates through sabotage(), which breaks
 * their recipes in real ways, and keeps the search short. */
#include "base/error.h"
#include "base/filesystem.h"
#include "cli/commands.h"
#include "invented.h"
#include "runtime/plan.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define PROBLEM "max type=s32 shape=4x64 axes=1"

typedef clpool_status plan_maker(clpool_context *context, const clp_layer *layer,
                                 const clp_recipe *recipe, clpool_plan **plan, clpool_error *error);
plan_maker make_plan __asm__("__real_clp_plan_from_recipe");
plan_maker sabotage __asm__("__wrap_clp_plan_from_recipe");

/* A letter for each candidate in turn: Good, Wrong, unBuildable, unLaunchable. */
static const char *script = "";

clpool_status sabotage(clpool_context *context, const clp_layer *layer, const clp_recipe *recipe,
                       clpool_plan **plan, clpool_error *error)
{
    static clp_choice good;
    clp_recipe broken = *recipe;
    if (same_choice(&good, &recipe->choice))
        return make_plan(context, layer, recipe, plan, error);
    switch (*script ? *script++ : '\0') {
    case 'G':
        good = recipe->choice;
        break;
    case 'W':
        /* It writes nothing, so only the poison tells it from the candidate before. */
        broken.arguments.outer = 0;
        break;
    case 'B':
        snprintf(broken.constants, sizeof broken.constants, "#error sabotaged\n");
        broken.source_count = 0;
        break;
    case 'L':
        broken.launches[0].local = broken.launches[0].global = INT32_MAX;
        break;
    default:
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "left out");
    }
    return make_plan(context, layer, &broken, plan, error);
}

static clpool_context *open_context(void)
{
    const clpool_context_options options = {.struct_size = sizeof options,
                                            .log = test_logger.write,
                                            .tuning_file = "tuning.json",
                                            .cache_dir = "programs"};
    clpool_context *context;
    ASSERT_OK(clpool_context_create(&options, &context, &error));
    return context;
}

static bool stop_after_five(void *user, const clpool_tune_progress *progress)
{
    (void)user;
    ck_assert(progress->fraction >= 0 && progress->fraction <= 1);
    return progress->tried < 5;
}

static bool count_file(void *count, const char *name, const clp_file_facts *facts)
{
    (void)name;
    *(int *)count += facts->is_regular;
    return true;
}

START_TEST(faulty_candidates_are_skipped_and_the_next_plan_is_tuned)
{
    const clp_layer layer = layer_of(PROBLEM);
    clpool_context *context = open_context();
    clpool_tune_options options = {sizeof options, 900, stop_after_five, NULL, false, {0}};
    clpool_tune_report report = {.struct_size = sizeof report};
    script = "GWBL";
    ASSERT_FAILS(clpool_tune(context, &layer.problem, &options, &report, &error), CLPOOL_CANCELLED,
                 "cancelled");
    ASSERT_HAS(warnings, "differ from the reference");
    ASSERT_HAS(warnings, "sabotaged");
    ASSERT_HAS(warnings, "failed to launch");

    options = (clpool_tune_options){.struct_size = sizeof options, .budget_seconds = 1e-3};
    ASSERT_FAILS(clpool_tune(context, &layer.problem, &options, &report, &error), CLPOOL_MISMATCH,
                 "was wrong");
    ck_assert(report.resumed && report.tuned_us > 0 && report.tuned_us <= report.default_us);
    ck_assert(report.tried == 5 && report.wrong == 1 && report.failed == 2);
    clpool_context_stats stats = {.struct_size = sizeof stats};
    ASSERT_OK(clpool_context_get_stats(context, &stats, &error));
    int files = 0;
    ck_assert(clp_list_folder("programs", count_file, &files));
    ck_assert_msg(stats.programs_built == 0 && files == 1, "only the driver's verdict is kept");

    clpool_plan *plan;
    clpool_plan_info info = {.struct_size = sizeof info};
    ASSERT_OK(clpool_plan_create(context, &layer.problem, NULL, &plan, &error));
    ASSERT_OK(clpool_plan_describe(plan, &info, NULL, &error));
    ck_assert_int_eq(info.choice_source, CLPOOL_CHOICE_USER_TUNING);
    ck_assert_str_eq(info.variant, report.variant);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(only_a_wrong_candidate_fails_the_command)
{
    char problem[] = PROBLEM;
    char *const problems[] = {problem};
    const clp_options options = {.problems = problems,
                                 .problem_count = 1,
                                 .db = "tuning.json",
                                 .budget_seconds = 900,
                                 .retune = true};
    script = "B";
    ck_assert_int_eq(clp_command_tune(&options), CLP_EXIT_DONE);
    script = "W";
    ck_assert_int_eq(clp_command_tune(&options), CLP_EXIT_FAILED);
}
END_TEST

START_TEST(bad_arguments_are_refused_before_any_work)
{
    const clp_layer layer = layer_of(PROBLEM);
    clpool_context *context = open_context();
    const clpool_tune_options endless = {.struct_size = sizeof endless, .budget_seconds = INFINITY};
    clpool_tune_report unsized = {0};
    ASSERT_FAILS(clpool_tune(NULL, &layer.problem, NULL, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "context");
    ASSERT_FAILS(clpool_tune(context, &layer.problem, &endless, NULL, &error),
                 CLPOOL_INVALID_ARGUMENT, "budget_seconds");
    ASSERT_FAILS(clpool_tune(context, &layer.problem, NULL, &unsized, &error),
                 CLPOOL_INVALID_ARGUMENT, "clpool_tune_report");
    ck_assert(access("tuning.json", F_OK) != 0);
    clpool_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("tuning on a device");
    TCase *tests = add_case(suite, "device");
    tcase_add_checked_fixture(tests, enter_empty_folder, leave_folder);
    tcase_add_test(tests, faulty_candidates_are_skipped_and_the_next_plan_is_tuned);
    tcase_add_test(tests, only_a_wrong_candidate_fails_the_command);
    tcase_add_test(tests, bad_arguments_are_refused_before_any_work);
    return suite;
}
