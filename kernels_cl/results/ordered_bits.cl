/* See types/ordered_bits.cl. The clamp's codes are the bit patterns of its bounds. */

INLINE value_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    const value_t low = decode(SPLAT(ushort, arguments->low_code));
    const value_t high = decode(SPLAT(ushort, arguments->high_code));
    const value_t raised = MAX(low, total), limited = MIN(high, raised);
    if (SEEKS_LEAST)
        return total < (short)(SHRT_MIN + 2 * NANS) ? total : limited;
    return total > (short)(SHRT_MAX - 2 * NANS) ? total : limited;
}
