/* `clpool check` leaves no variant out, on any kind of device. */
#include "base/error.h"
#include "cli/check.h"
#include "recipe/profiles.h"
#include "support/suite.h"

static const char *const profiles[] = {"h100", "rdna2", "arc", "adreno", "mali"};

START_TEST(every_variant_has_cases_and_its_own_family_a_timing)
{
    static clp_cases cases;
    clp_device_facts facts;
    ASSERT_OK(clp_profile_facts(profiles[_i / 2], &facts, &error));
    facts.is_cpu = _i % 2;
    ASSERT_OK(clp_cases_list(&facts, NULL, &cases, &error));
    ck_assert_uint_lt(cases.count, CLP_MOST_CASES);
    const clp_variant *variant;
    for (size_t i = 0; (variant = clp_variant_at(i)); i++) {
        int counts[2] = {0};
        for (size_t at = 0; at < cases.count; at++)
            counts[cases.list[at].is_timed] += cases.list[at].variant == variant;
        ck_assert_msg(counts[0], "%s needs a sample in host/cli/check_cases.c", variant->name);
        ck_assert_int_eq(counts[1],
                         variant->family == (facts.is_cpu ? CLP_FAMILY_CPU : CLP_FAMILY_GPU));
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("check_cases");
    tcase_add_loop_test(add_case(suite, "cases"),
                        every_variant_has_cases_and_its_own_family_a_timing, 0,
                        2 * CLP_COUNT_OF(profiles));
    return suite;
}
