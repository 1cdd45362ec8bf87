/* The edge between results that clpool_verify permits and those that it rejects. */
#include "reference/reference.h"
#include "written.h"

static const struct {
    const char *problem, *input;
    const char *permitted, *wrong;
} edges[] = {
    /* 1e-5 of the fold over |x|, and one unit in the last place */
    {"sum type=f32 shape=2", "600 400", "1000.01", "1000.011"},
    {"sum type=f32 shape=2", "500 -500", "-0.0099", "-0.0101"},
    {"mean type=f32 shape=2", "500 -500", "0.0049", "0.0051"},
    {"mean type=f16 shape=2", "1024 1026", "1026", "1027"},
    {"mean type=bf16 shape=2", "128 132", "129", "128"},
    {"l2 type=f32 shape=2", "600 800", "999.991", "999.989"},
    {"prod type=f32 shape=4", "1*4", "0x1.00000ap0", "0x1.00000cp0"},
    {"log_sum type=f32 shape=2", "0.5 0.5", "0.000009", "0.000011"},
    {"log_sum_exp type=f32 shape=1", "1000", "1000.009", "1000.011"},
    {"var type=f32 shape=2", "1000000 1000002", "1.000009", "1.0001"},
    /* Winners and integers have no slack. */
    {"max type=f32 shape=2", "1 0", "1", "0x1.000002p0"},
    {"max type=f16 shape=1 clamp=0,0.1", "5", "0.1", "0.10004"},
    {"mean type=u8 shape=2", "1 2", "2", "1"},
    {"sum type=s64 shape=2", "9007199254740992 1", "9007199254740993", "9007199254740992"},
    {"argmax type=f32 shape=2", "3 3", "0", "1"},
    {"any type=bool shape=1", "7", "1", "7"},
    /* Special values */
    {"max type=f32 shape=2", "nan 1", "nan", "1"},
    {"sum type=f32 shape=2 act=relu", "nan 1", "nan", "0"},
    {"sum type=f32 shape=2", "1 2", "3", "nan"},
    {"sum type=f32 shape=2", "1 2", "3", "inf"},
    {"sum type=f32 shape=2", "inf 2", "inf", "nan"},
    {"max type=f32 shape=1", "-inf", "-inf", "-3.4028234e38"},
    {"mean type=f32 shape=0", "", "nan", "0"},
    {"log_sum type=f32 shape=1", "-1", "nan", "0"},
    {"sum type=f16 shape=2", "60000 60000", "inf", "65504"},
    {"mean type=f16 shape=2", "60000 60000", "60000", "inf"},
    {"log_sum_exp type=f32 shape=1", "200", "200", "inf"},
    /* What binary32 may do: overflow on the way, flush a subnormal, drop a zero's sign */
    {"mean type=f32 shape=2", "3e38 3e38", "inf", "1e38"},
    {"lp_pool type=f32 shape=1x1x1 kernel=1 p=2000", "8", "inf", "8.001"},
    {"max type=f32 shape=1", "1e-40", "0", "1e-37"},
    {"min type=f32 shape=1", "-0", "0", "-1e-37"},
    /* The gaps of a pitch are not the result's. */
    {"max_pool type=u8 shape=1x2x1 kernel=1 out_pitch=2", "4 5", "4 9 5", "4 5 9"},
};

/* The tuner's stored answers must judge as clpool_verify does. */
static void assert_verdict(const written_case *written, clpool_status verdict)
{
    loaded_case given = load_case(written);
    clpool_error error = {0};
    const clpool_status status =
        clpool_verify(&given.layer.problem, given.input, given.output, given.indices, NULL, &error);
    ck_assert_msg(status == verdict, "%s giving %s: %s %.200s", written->problem, written->output,
                  clpool_status_name(status), error.message);
    clp_answers answers;
    ck_assert_int_eq(clp_answers_make(&given.layer, given.input, &answers, NULL), CLPOOL_OK);
    ck_assert_int_eq(clp_answers_verify(&given.layer, &answers, given.output, given.indices, NULL),
                     verdict);
    clp_answers_free(&answers);
    free_case(&given);
}

START_TEST(each_side_of_the_bound)
{
    written_case written = {edges[_i].problem, edges[_i].input, edges[_i].permitted, NULL};
    assert_verdict(&written, CLPOOL_OK);
    written.output = edges[_i].wrong;
    assert_verdict(&written, CLPOOL_MISMATCH);
}
END_TEST

START_TEST(report_counts_wrong_values_and_indices)
{
    const written_case written = {"max_pool type=s8 shape=1x8x1 kernel=2 indices=1",
                                  "1 2 3 3 5 6 8 7", "2 3 6 7", "1 3 5 6"};
    loaded_case given = load_case(&written);
    clpool_verify_report report = {.struct_size = sizeof report};
    ASSERT_FAILS(clpool_verify(&given.layer.problem, given.input, given.output, given.indices,
                               &report, &error),
                 CLPOOL_MISMATCH, "element 1 has the index 3, not 2");
    ck_assert_uint_eq(report.compared, 4);
    ck_assert_uint_eq(report.mismatches, 2);
    ck_assert_uint_eq(report.first_mismatch, 1);
    free_case(&given);
}
END_TEST

START_TEST(bad_pointers_are_refused)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    ASSERT_OK(
        clpool_problem_parse("max_pool type=f32 shape=1x1x1 kernel=1 indices=1", &problem, &error));
    float data[4] = {0};
    int64_t index = 0;
    ASSERT_FAILS(clpool_reference(&problem, NULL, data, &index, &error), CLPOOL_INVALID_ARGUMENT,
                 "input");
    ASSERT_FAILS(clpool_reference(&problem, data, data + 1, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "indices");
    ASSERT_FAILS(clpool_verify(&problem, data, (char *)data + 5, &index, NULL, &error),
                 CLPOOL_INVALID_ARGUMENT, "misaligned");
}
END_TEST

void add_verify_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_side_of_the_bound, 0, CLP_COUNT_OF(edges));
    tcase_add_test(tests, report_counts_wrong_values_and_indices);
    tcase_add_test(tests, bad_pointers_are_refused);
}
