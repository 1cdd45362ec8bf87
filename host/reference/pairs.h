/* Twice a double's precision, from doubles alone: many systems have no wider type. */
#ifndef CLP_REFERENCE_PAIRS_H
#define CLP_REFERENCE_PAIRS_H

#include <float.h>
#include <math.h>

_Static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 16,
               "each step must round to a double: on 32-bit x86, compile with -msse2 -mfpmath=sse");

/* The number high + low, where low is within high's last place. */
typedef struct clp_pair {
    double high, low;
} clp_pair;

/* Knuth's. The low part is NaN unless the high one is finite. */
static inline clp_pair clp_two_sum(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (clp_pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* A value and a correction to it, which is dropped unless both are finite. */
static inline clp_pair clp_corrected(double value, double correction)
{
    const clp_pair sum = clp_two_sum(value, correction);
    return isfinite(sum.low) && correction != 0 ? sum : (clp_pair){value, 0};
}

/* Two parts of 26 bits, whose products are exact. */
static inline clp_pair clp_halves_of(double x)
{
    const double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (clp_pair){high, x - high};
}

/* Dekker's, for factors under 2^995. Some C libraries have an inexact fma. */
static inline clp_pair clp_two_product(double a, double b)
{
    const clp_pair x = clp_halves_of(a), y = clp_halves_of(b);
    const double product = a * b;
    return (clp_pair){product,
                      x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

static inline clp_pair clp_pair_times(clp_pair a, clp_pair b)
{
    const clp_pair product = clp_two_product(a.high, b.high);
    return clp_corrected(product.high, product.low + a.high * b.low + a.low * b.high);
}

static inline clp_pair clp_pair_over(clp_pair a, double divisor)
{
    const double quotient = a.high / divisor;
    const clp_pair back = clp_two_product(quotient, divisor);
    return clp_corrected(quotient, (a.high - back.high - back.low + a.low) / divisor);
}

static inline clp_pair clp_pair_scaled(clp_pair a, int exponent)
{
    return exponent ? (clp_pair){ldexp(a.high, exponent), ldexp(a.low, exponent)} : a;
}

static inline double clp_pair_root(clp_pair a)
{
    const double root = sqrt(a.high);
    const clp_pair back = clp_two_product(root, root);
    return clp_corrected(root, (a.high - back.high - back.low + a.low) / (2 * root)).high;
}

static inline double clp_pair_log(clp_pair a)
{
    return clp_corrected(log(a.high), a.low / a.high).high;
}

#endif
