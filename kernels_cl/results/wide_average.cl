/* Means of s32 and s64, by integer division. */

INLINE value_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    const VECTOR(long) sum = REINTERPRET(long, total), n = CONVERT(long, tally.divisor);
    const VECTOR(long) zero = SPLAT(long, 0), away = sum < zero ? SPLAT(long, -1) : SPLAT(long, 1);
    VECTOR(long) quotient = sum / n;
    const VECTOR(long) twice_rest = (sum - quotient * n) * (away + away);
    if (!ROUNDS_TO_ZERO) {
        const VECTOR(long) odd = ROUNDS_TO_EVEN ? quotient & 1L : SPLAT(long, 1);
        quotient += twice_rest + odd > n ? away : zero;
    }
    return clamped(CONVERT(VALUE, quotient), arguments);
}
