/* exp, log and cbrt of floats, good to about 2^-22, for CPU drivers whose own go lane by lane. The
 * coefficients are minimax fits over the reduced ranges. */

#define LN_2 0x1.62e43p-1f

/* Stops at e^-87. */
INLINE real_t exponential_up_to_88(real_t x)
{
    /* Adding this leaves the nearest integer, with the exponent's bias, in the low bits. */
    const float rounder = 0x1.8p23f + 127;
    x = MAX(SPLAT(float, -87), x);
    const real_t biased = x * 0x1.715476p0f + rounder;
    const real_t r = x - (biased - rounder) * LN_2;
    const real_t series =
        1 + r * (0.99999970f +
                 r * (0.49999151f + r * (0.16667637f + r * (0.041897964f + r * 0.0082903076f))));
    return series * REINTERPRET(float, REINTERPRET(uint, biased) << 23);
}

/* Stops at e^88 too. */
INLINE real_t exponential(real_t x)
{
    return exponential_up_to_88(MIN(SPLAT(float, 88), x));
}

/* Of a distance below a peak, and 0 under e^-87. */
INLINE real_t exponential_to_zero(real_t x)
{
    return x < -87 ? SPLAT(float, 0) : exponential_up_to_88(x);
}

INLINE real_t logarithm(real_t x)
{
    /* Counted from the bits of sqrt(1/2), the digits fall between that and sqrt(2). */
    const VECTOR(int) shift = x < FLT_MIN ? SPLAT(int, 24) : SPLAT(int, 0);
    const VECTOR(uint) bits = REINTERPRET(uint, x < FLT_MIN ? x * 0x1p24f : x) - 0x3f3504f3U;
    const real_t exponent = CONVERT(float, (REINTERPRET(int, bits) >> 23) - shift);
    const real_t f = REINTERPRET(float, (bits & 0x7fffffU) + 0x3f3504f3U) - 1;
    const real_t series =
        -0.50000322f +
        f * (0.33334714f +
             f * (-0.24971229f +
                  f * (0.19906883f + f * (-0.17243226f + f * (0.16180500f - f * 0.10082372f)))));
    const real_t ordinary = exponent * LN_2 + (f + f * f * series);
    const real_t special = x == 0 ? SPLAT(float, -INFINITY) : x < 0 ? SPLAT(float, NAN) : x;
    return (x > 0) & (x < INFINITY) ? ordinary : special;
}

/* Of a number that is neither negative nor subnormal. A third of its bits gives the inverse root to
 * within 4%, and two steps that need no division do the rest. */
INLINE real_t cube_root(real_t x)
{
    const VECTOR(int) third = CONVERT(int, CONVERT(float, REINTERPRET(int, x)) * (1.0f / 3));
    real_t inverse = REINTERPRET(float, 0x54a21d2aU - REINTERPRET(uint, third));
    const real_t error = 1 - x * inverse * (inverse * inverse);
    inverse += inverse * error * (1.0f / 3 + error * (2.0f / 9));
    const real_t root = x * inverse * inverse;
    return x < INFINITY ? root + root * (1 - root * inverse) * (2.0f / 3) : x;
}

/* Of a sum that has a 1 in it. */
#define exponential_term exponential
