/* Tensors of more than 2^31 elements, in both families. It needs 4.1 GiB of memory. The reference
 * would take many minutes, so the expected values come from plain loops. */
#include "harness.h"
#include "reference/sample.h"

#include <stdlib.h>

#define ROW (INT64_C(4096) * 16)
#define ROWS INT64_C(32772)
#define ELEMENTS (ROWS * ROW)
#define PEAK (ELEMENTS - 5)
_Static_assert(ELEMENTS - ROW > INT32_MAX, "the pool's output is past 2^31 too");

/* Codes under 128, but for 200 at PEAK. */
static uint8_t *make_input(void)
{
    uint64_t *words = malloc(ELEMENTS), seed = 1;
    ck_assert_ptr_nonnull(words);
    for (int64_t i = 0; i < ELEMENTS / 8; i++)
        words[i] = clp_random(&seed) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    uint8_t *input = (uint8_t *)words;
    input[PEAK] = 200;
    return input;
}

static void run(const char *text, const char *family, const void *input, void *output)
{
    clpool_context *context = open_context(NULL);
    clpool_plan *plan = open_plan(context, text, family);
    ck_assert_uint_eq(clp_plan_layer(plan)->info.input_elements, ELEMENTS);
    memset(output, POISON, clp_plan_layer(plan)->info.output_bytes);
    ASSERT_OK(clpool_plan_run(plan, input, output, NULL, &error));
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}

static uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

START_TEST(a_pool_reaches_every_element)
{
    uint8_t *input = make_input(), *output = malloc(ELEMENTS);
    ck_assert_ptr_nonnull(output);
    run("max_pool type=u8 shape=1x32772x4096x16 kernel=2x1 stride=1", _i ? "gpu" : "cpu", input,
        output);
    int64_t wrong = 0;
    for (int64_t at = 0; at < ELEMENTS - ROW; at++)
        wrong += output[at] != larger(input[at], input[at + ROW]);
    ck_assert_int_eq(wrong, 0);
    free(input);
    free(output);
}
END_TEST

START_TEST(reductions_reach_every_element)
{
    const char *family = _i ? "gpu" : "cpu";
    uint8_t *input = make_input();
    int64_t position;
    run("argmax type=u8 shape=2147745792 axes=0", family, input, &position);
    ck_assert_int_eq(position, PEAK);

    static uint8_t means[ROW];
    static uint32_t sums[ROW];
    run("mean type=u8 shape=32772x65536 axes=0", family, input, means);
    for (int64_t at = 0; at < ELEMENTS; at++)
        sums[at % ROW] += input[at];
    int wrong = 0;
    for (int64_t column = 0; column < ROW; column++)
        wrong += means[column] != (sums[column] + ROWS / 2) / ROWS;
    ck_assert_int_eq(wrong, 0);
    free(input);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("huge");
    TCase *tests = add_case(suite, "huge");
    tcase_add_loop_test(tests, a_pool_reaches_every_element, 0, 2);
    tcase_add_loop_test(tests, reductions_reach_every_element, 0, 2);
    return suite;
}
