/* The suite, and what holds for every framework's structs. */
#include "translations.h"

void assert_outcome(clpool_status status, const clpool_problem *problem, const clpool_error *error,
                    const char *outcome)
{
    if (outcome[0] == '!') {
        ck_assert_msg(status != CLPOOL_OK && strstr(error->message, outcome + 1),
                      "no refusal with '%s': %.200s", outcome + 1, error->message);
        ck_assert_msg(problem->op == 0, "a refusal wrote the problem");
        return;
    }
    ck_assert_msg(status == CLPOOL_OK, "%s: %.200s", outcome, error->message);
    clpool_problem expected = {.struct_size = sizeof expected};
    char want[CLPOOL_PROBLEM_TEXT_SIZE];
    char got[CLPOOL_PROBLEM_TEXT_SIZE];
    ck_assert_int_eq(clpool_problem_parse(outcome, &expected, NULL), CLPOOL_OK);
    ck_assert_int_eq(clpool_problem_print(&expected, want, sizeof want, NULL), CLPOOL_OK);
    ck_assert_int_eq(clpool_problem_print(problem, got, sizeof got, NULL), CLPOOL_OK);
    ck_assert_str_eq(got, want);
}

static const clpool_tensor image = TENSOR(F32, 1, 2, 4, 4);

START_TEST(null_pointers_are_refused)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    clpool_onnx_node node = {.struct_size = sizeof node};
    ASSERT_FAILS(clpool_from_onnx(&node, &image, &problem, &error), CLPOOL_INVALID_ARGUMENT,
                 "op_type");
    node.op_type = "ReduceSum";
    ASSERT_FAILS(clpool_from_onnx(NULL, &image, &problem, &error), CLPOOL_INVALID_ARGUMENT,
                 "clpool_onnx_node");
    ASSERT_FAILS(clpool_from_onnx(&node, NULL, &problem, &error), CLPOOL_INVALID_ARGUMENT,
                 "clpool_tensor");
    ASSERT_FAILS(clpool_from_onnx(&node, &image, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "clpool_problem");
    node.axes.count = 2;
    ASSERT_FAILS(clpool_from_onnx(&node, &image, &problem, &error), CLPOOL_INVALID_ARGUMENT,
                 "axes");
    ck_assert_int_eq(clpool_from_onnx(&node, &image, &problem, NULL), CLPOOL_INVALID_ARGUMENT);
}
END_TEST

START_TEST(structs_of_other_releases)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    clpool_onnx_node node = {.struct_size = offsetof(clpool_onnx_node, auto_pad),
                             .op_type = "ReduceSum",
                             .ceil_mode = 1};
    ASSERT_OK(clpool_from_onnx(&node, &image, &problem, &error));
    ck_assert(problem.keep_dims);

    problem.struct_size = offsetof(clpool_problem, keep_dims) / 8 * 8;
    ASSERT_FAILS(clpool_from_onnx(&node, &image, &problem, &error), CLPOOL_UNSUPPORTED, "lacks");

    problem.struct_size = sizeof problem;
    node = (clpool_onnx_node){.struct_size = sizeof node, .op_type = "ReduceSum", .reserved = {1}};
    ASSERT_FAILS(clpool_from_onnx(&node, &image, &problem, &error), CLPOOL_UNSUPPORTED, "newer");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("compat");
    TCase *structs = add_case(suite, "structs");
    tcase_add_test(structs, null_pointers_are_refused);
    tcase_add_test(structs, structs_of_other_releases);
    add_mobile_tests(add_case(suite, "mobile"));
    add_onnx_tests(add_case(suite, "onnx"));
    add_pytorch_tests(add_case(suite, "pytorch"));
    return suite;
}
