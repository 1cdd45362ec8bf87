/* Averages of codes whose sum is under 2^18, rounded away from or toward zero, by one multiply.
 *
 * The reciprocal is made 2^-20 too large, and its own error is under 2^-21. That carries a quotient
 * that lies exactly on a rounding boundary just past it, but moves it by less than 1 / (2 n), which
 * is the nearest that any other quotient comes to one. */

INLINE value_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    VECTOR(int) sum = CONVERT(int, total);
    if (COUNTS_PADDING)
        sum += CONVERT(int, tally.divisor - tally.elements) * (int)arguments->zero_point;
    const VECTOR(float) quotient =
        CONVERT(float, sum) * ((1 + 0x1p-20f) / CONVERT(float, tally.divisor));
    /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
    const VECTOR(int) rounded = ROUNDS_TO_ZERO
                                    ? CONVERT(int, quotient)
                                    : REINTERPRET(int, quotient + 0x1.8p23f) - 0x4b400000;
    return clamped(CONVERT(VALUE, rounded), arguments);
}
