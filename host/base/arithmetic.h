/* Small integer helpers for sizes. */
#ifndef CLP_ARITHMETIC_H
#define CLP_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t clp_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t clp_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clp_limit(int64_t value, int64_t low, int64_t high)
{
    return clp_max(low, clp_min(value, high));
}

/* For a >= 0 and b > 0. */
static inline int64_t clp_ceil_div(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

/* For sizes: stops at INT64_MAX, which then fails whatever limit applies. */
static inline int64_t clp_product(int64_t a, int64_t b)
{
    const uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
    const uint64_t y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    const bool may_wrap = (double)x * (double)y > 0x1.8p63;
    return may_wrap || x * y > INT64_MAX ? INT64_MAX : a * b;
}

/* The greatest, for numbers that are not negative. */
static inline int64_t clp_common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline int clp_bit_count(uint64_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The number of the lowest bit that is set: of a power of two, its logarithm. */
static inline int clp_lowest_bit(uint64_t bits)
{
    return clp_bit_count(~bits & (bits - 1));
}

/* The largest power of two that is at most value, and at least 1. */
static inline int64_t clp_floor_pow2(int64_t value)
{
    for (int shift = 1; shift < 64; shift *= 2)
        value |= value >> shift;
    return value < 1 ? 1 : value - (value >> 1);
}

static inline int64_t clp_ceil_pow2(int64_t value)
{
    return value <= 1 ? 1 : 2 * clp_floor_pow2(value - 1);
}

static inline bool clp_is_little_endian(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

#endif
