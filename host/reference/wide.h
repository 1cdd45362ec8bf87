/* Integers of 128 bits, in two's complement. Not every compiler has its own. */
#ifndef CLP_REFERENCE_WIDE_H
#define CLP_REFERENCE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct clp_wide {
    uint64_t low, high;
} clp_wide;

static inline clp_wide clp_wide_of(int64_t value)
{
    return (clp_wide){(uint64_t)value, value < 0 ? UINT64_MAX : 0};
}

static inline bool clp_wide_is_negative(clp_wide a)
{
    return a.high >> 63;
}

static inline bool clp_wide_less(clp_wide a, clp_wide b)
{
    return a.high == b.high ? a.low < b.low : (int64_t)a.high < (int64_t)b.high;
}

static inline clp_wide clp_wide_add(clp_wide a, clp_wide b)
{
    return (clp_wide){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static inline clp_wide clp_wide_subtract(clp_wide a, clp_wide b)
{
    return (clp_wide){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

static inline clp_wide clp_wide_negated_if(bool negates, clp_wide a)
{
    return negates ? clp_wide_subtract(clp_wide_of(0), a) : a;
}

static inline clp_wide clp_wide_magnitude(clp_wide a)
{
    return clp_wide_negated_if(clp_wide_is_negative(a), a);
}

/* Nearly. */
static inline double clp_wide_size(clp_wide a)
{
    a = clp_wide_magnitude(a);
    return (double)a.high * 0x1p64 + (double)a.low;
}

static inline clp_wide clp_wide_times(clp_wide a, int64_t factor)
{
    const clp_wide b = clp_wide_of(factor);
    const uint64_t a0 = (uint32_t)a.low, a1 = a.low >> 32, b0 = (uint32_t)b.low, b1 = b.low >> 32;
    const uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
    const uint64_t carried = a1 * b1 + (middle >> 32) + (other >> 32);
    return (clp_wide){a.low * b.low, carried + a.low * b.high + a.high * b.low};
}

/* Times 2^shift, rounded down, for a shift from -63 to 127. */
static inline clp_wide clp_wide_scaled(clp_wide a, int shift)
{
    if (shift < 0)
        return (clp_wide){a.low >> -shift | a.high << (64 + shift),
                          (uint64_t)((int64_t)a.high >> -shift)};
    if (shift >= 64)
        return (clp_wide){0, a.low << (shift - 64)};
    return shift ? (clp_wide){a.low << shift, a.high << shift | a.low >> (64 - shift)} : a;
}

/* For `*rest` >= 0 and 0 < divisor < 2^126. The remainder stays in `*rest`. */
static inline clp_wide clp_wide_divide(clp_wide *rest, clp_wide divisor)
{
    clp_wide quotient = {0, 0};
    if (!rest->high && !divisor.high && divisor.low) {
        quotient.low = rest->low / divisor.low;
        rest->low %= divisor.low;
        return quotient;
    }
    const clp_wide dividend = *rest;
    *rest = clp_wide_of(0);
    for (int bit = 127; bit >= 0; bit--) {
        *rest = clp_wide_scaled(*rest, 1);
        rest->low |= (bit < 64 ? dividend.low >> bit : dividend.high >> (bit - 64)) & 1;
        quotient = clp_wide_scaled(quotient, 1);
        if (!clp_wide_less(*rest, divisor)) {
            *rest = clp_wide_subtract(*rest, divisor);
            quotient.low |= 1;
        }
    }
    return quotient;
}

#endif
