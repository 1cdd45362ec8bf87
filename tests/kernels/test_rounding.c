/* Quantized results against the reference, over dense sweeps of sums, counts and scales. Counts and
 * scales are kernel arguments, so each sweep needs few programs. */
#include "base/error.h"
#include "harness.h"

static const char *const rules[] = {"away", "zero", "even", "litert"};
static const char *const types[] = {"u8", "s8", "s16"};

/* The columns' sums step evenly from the least to the greatest, and by one where there are enough
 * columns. */
static double code_in_columns(const clp_layer *layer, int64_t rows, int64_t columns, int64_t at)
{
    const clp_type_facts *type = clp_type(layer->problem.type);
    const int64_t sum = at % columns * (type->highest - type->lowest) * rows / (columns - 1);
    const int64_t code = type->lowest + (sum + at / columns) / rows;
    return (double)code;
}

static double every_sum(const clp_layer *layer, int64_t at)
{
    return code_in_columns(layer, layer->problem.shape[0], layer->problem.shape[1], at);
}

static double every_sum_in_two_windows(const clp_layer *layer, int64_t at)
{
    const int64_t rows = layer->problem.shape[1] / 2;
    const int64_t columns = layer->problem.shape[2];
    return code_in_columns(layer, rows, columns, at % (rows * columns));
}

static void check_mean(const char *family, const char *type, int rows, int columns,
                       const char *keys)
{
    const clp_layer layer =
        layer_of("mean type=%s shape=%dx%d axes=0 %s", type, rows, columns, keys);
    const clp_recipe recipe = recipe_for(&layer, family);
    check_on(&layer, &recipe, every_sum);
}

START_TEST(averages_of_raw_codes_are_exact)
{
    char keys[32];
    clp_text_add(&(clp_text){.data = keys, .size = sizeof keys}, "round=%s", rules[_i % 3]);
    for (int rows = 1; rows <= 64; rows += rows < 16 ? 1 : 11)
        check_mean(_i % 2 ? "gpu" : "cpu", types[_i / 3], rows, 16384, keys);
}
END_TEST

/* The rows' sums step down by one from the greatest. */
static double every_window_sum(const clp_layer *layer, int64_t at)
{
    const clp_type_facts *type = clp_type(layer->problem.type);
    const int64_t length = layer->problem.shape[1];
    const int64_t sum = (type->highest - type->lowest) * length - at / length;
    const int64_t code = type->lowest + (sum + at % length) / length;
    return (double)code;
}

/* The largest sums that one float multiply is trusted with, where its margin is least. */
START_TEST(the_largest_small_averages_are_exact)
{
    static const char *const shapes[] = {"u8 shape=3000x1156", "s8 shape=5000x2304",
                                         "s16 shape=589816x9", "s16 shape=524281x8"};
    const clp_layer layer = layer_of("mean type=%s axes=1 round=%s", shapes[_i / 2], rules[_i % 2]);
    const clp_recipe recipe = recipe_for(&layer, NULL);
    check_on(&layer, &recipe, every_window_sum);
}
END_TEST

/* A window's size is a constant, so its average is an integer division. */
START_TEST(averages_of_whole_windows_are_exact)
{
    static const int sizes[] = {9, 14, 256};
    const int size = sizes[_i % 3];
    const clp_layer layer =
        layer_of("avg_pool type=%s shape=1x%dx%d kernel=%d round=%s", types[_i / 3 % 2], 2 * size,
                 255 * (size < 16 ? size : 16) + 1, size, rules[_i / 6]);
    const clp_recipe recipe = recipe_for(&layer, "cpu_direct");
    check_on(&layer, &recipe, every_sum_in_two_windows);
}
END_TEST

START_TEST(requantized_averages_are_exact)
{
    /* Simple ratios give ties; their neighbours give the nearest misses. */
    static const double scales[] = {0.5,       0.50000006,   0.49999997, 3,    0.75,
                                    1.0000001, 0.0235294122, 7.3,        1e-3, 255,
                                    3e-10,     2e9,          1e-38,      1e38};
    static const int counts[] = {1, 2, 3, 6, 49, 64};
    for (size_t s = 0; s < CLP_COUNT_OF(scales); s++) {
        char keys[96];
        clp_text_add(&(clp_text){.data = keys, .size = sizeof keys},
                     "round=%s quant=%.9g,%d out_quant=%.9g,7", rules[_i % 4], scales[s],
                     s % 2 ? 100 : 0, s % 3 ? 1 : 0.3);
        for (size_t c = 0; c < CLP_COUNT_OF(counts); c++)
            check_mean((_i + _i / 4) % 2 ? "gpu" : "cpu", types[_i / 4], counts[c], 2048, keys);
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("rounding");
    TCase *tests = add_device_case(suite, "rounding");
    tcase_add_loop_test(tests, averages_of_raw_codes_are_exact, 0, 9);
    tcase_add_loop_test(tests, requantized_averages_are_exact, 0, 12);
    TCase *rarer = add_thorough_case(suite, "limits");
    tcase_add_loop_test(rarer, the_largest_small_averages_are_exact, 0, 8);
    tcase_add_loop_test(rarer, averages_of_whole_windows_are_exact, 0, 12);
    return suite;
}
