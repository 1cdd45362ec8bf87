/* The fused clamp. Each other file here defines result_of(total, tally, arguments): `total` covers
 * tally.elements inputs, and is divided by tally.divisor, rounded to the output and clamped. */

INLINE value_t clamped(value_t x, const clp_arguments *arguments)
{
#if IS_REAL
    const value_t low = SPLAT(VALUE, arguments->low), high = SPLAT(VALUE, arguments->high);
#else
    const value_t low = SPLAT(VALUE, arguments->low_code),
                  high = SPLAT(VALUE, arguments->high_code);
#endif
    x = MAX(low, x);
    return MIN(high, x);
}
