/* Averages of codes whose sum is under 2^18, rounded away from or toward zero, by one multiply. On
 * a GPU, bytes may be requantized too. */

/* The compiler turns this division into a 16-bit multiply and shift. */
INLINE result_t by_known_divisor(term_t total, VECTOR(ushort) divisor)
{
    const term_t negative = LOWEST < 0 ? total >> (TERM)15 : SPLAT(TERM, 0);
    VECTOR(ushort) magnitude = CONVERT(ushort, LOWEST < 0 ? MAX(total, -total) : total);
    if (!ROUNDS_TO_ZERO)
        magnitude += divisor >> (ushort)1;
    return CONVERT(RESULT, (CONVERT(TERM, magnitude / divisor) ^ negative) - negative);
}

/* The reciprocal is made 2^-20 too large, and its own error is under 2^-21. That carries a quotient
 * that lies exactly on a rounding boundary just past it, but moves it by less than 1 / (2 n), which
 * is the nearest that any other quotient comes to one. */
INLINE VECTOR(int) by_reciprocal(VECTOR(int) sum, tally_t tally)
{
    const VECTOR(float) quotient = CONVERT(float, sum) * PER_DIVISOR(float, 1 + 0x1p-20f, tally);
    /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
    return ROUNDS_TO_ZERO ? CONVERT(int, quotient)
                          : REINTERPRET(int, quotient + 0x1.8p23f) - 0x4b400000;
}

/* A CPU compares narrow lanes faster, and a GPU has only wide ones. */
INLINE result_t clamped_code(VECTOR(int) code, const clp_arguments *arguments)
{
#if FOR_CPU
    return clamped(CONVERT(RESULT, code), arguments);
#else
    code = MAX(code, SPLAT(int, arguments->low_code));
    return CONVERT(RESULT, MIN(code, SPLAT(int, arguments->high_code)));
#endif
}

#if REQUANTIZES
/* Twice the sum times the ratio, rounded toward zero. Dividing that by twice the count rounds as
 * the exact product would. Whatever would pass 2^18 saturates a byte, and is cut short. */
INLINE VECTOR(int) doubly_scaled(VECTOR(int) sum, float ratio)
{
    const int bits = as_int(MIN(ratio, 0x1p17f)), exponent = (bits >> 23) - 125;
    const int up = MAX(exponent, 0), down = MIN(12 + up - exponent, 31);
    const VECTOR(int) whole = MAX(sum, -sum), size = MIN(whole, SPLAT(int, 1 << (19 - up))) << up;
    /* The ratio's 24 bits in two halves, so that each product fits. */
    const VECTOR(int) scaled =
        (size * ((bits >> 12 & 0x7ff) | 0x800) + (size * (bits & 0xfff) >> 12)) >> down;
    return sum < 0 ? -scaled : scaled;
}

INLINE result_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    HOLD_ARGUMENTS(arguments);
    const VECTOR(int) sum =
        CONVERT(int, total) - CONVERT(int, tally.elements) * (int)arguments->zero_point;
    tally.divisor *= 2;
    return clamped_code(by_reciprocal(doubly_scaled(sum, arguments->ratio), tally) +
                            (int)arguments->out_zero_point,
                        arguments);
}
#else
INLINE result_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    if (sizeof(TERM) == 2 && !COUNTS_PADDING && IS_KNOWN(tally.divisor))
        return clamped(by_known_divisor(total, CONVERT(ushort, tally.divisor)), arguments);
    VECTOR(int) sum = CONVERT(int, total);
    if (COUNTS_PADDING || HAS_ABSENT)
        sum += CONVERT(int, tally.divisor - tally.elements) * (int)arguments->zero_point;
    return clamped_code(by_reciprocal(sum, tally), arguments);
}
#endif
