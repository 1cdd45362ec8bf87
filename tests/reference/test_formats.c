/* The two-byte floats, bit by bit: the written cases reach them through these same conversions. */
#include "written.h"

#include <math.h>

static const struct format {
    clpool_type type;
    int fraction_bits, bias;
    uint16_t infinity;
} formats[] = {
    {CLPOOL_TYPE_F16, 10, 15, 0x7c00},
    {CLPOOL_TYPE_BF16, 7, 127, 0x7f80},
};

/* IEEE 754's formula. Infinity's bits give the next power of two, from which overflow rounds. */
static double value_of(const struct format *format, int bits)
{
    const int exponent = bits >> format->fraction_bits;
    const double fraction = ldexp(bits % (1 << format->fraction_bits), -format->fraction_bits);
    return exponent ? ldexp(1 + fraction, exponent - format->bias)
                    : ldexp(fraction, 1 - format->bias);
}

static int stored(const struct format *format, double value)
{
    uint16_t bits;
    clp_store_real(format->type, &bits, 0, value);
    return bits;
}

static double loaded(const struct format *format, int bits)
{
    return clp_load_real(format->type, &(uint16_t){(uint16_t)bits}, 0);
}

static bool converts(const struct format *format, int bits, int sign_bit)
{
    const double sign = sign_bit ? -1 : 1;
    const double value = sign * value_of(format, bits);
    const double tie = (value + sign * value_of(format, bits + 1)) / 2;
    bits |= sign_bit;
    return loaded(format, bits) == value && stored(format, value) == bits &&
           stored(format, nextafter(tie, 0)) == bits && stored(format, tie) == bits + bits % 2 &&
           stored(format, nextafter(tie, 2 * tie)) == bits + 1;
}

START_TEST(every_value_and_every_tie)
{
    const struct format *format = &formats[_i];
    for (int bits = 0; bits < format->infinity; bits++)
        if (!converts(format, bits, 0) || !converts(format, bits, 0x8000))
            ck_abort_msg("%s bits %#x", clpool_type_name(format->type), bits);
}
END_TEST

START_TEST(infinities_and_nan)
{
    const struct format *format = &formats[_i];
    ck_assert_int_eq(stored(format, 1e300), format->infinity);
    ck_assert_int_eq(stored(format, -INFINITY), format->infinity | 0x8000);
    ck_assert_int_gt(stored(format, NAN) & 0x7fff, format->infinity);
    ck_assert(loaded(format, format->infinity) == INFINITY);
    ck_assert(isnan(loaded(format, format->infinity + 1)) && isnan(loaded(format, 0xffff)));
}
END_TEST

void add_format_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_value_and_every_tie, 0, CLP_COUNT_OF(formats));
    tcase_add_loop_test(tests, infinities_and_nan, 0, CLP_COUNT_OF(formats));
}
