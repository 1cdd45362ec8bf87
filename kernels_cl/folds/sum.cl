/* sum. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
    return CONVERT(TERM, x);
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    tally.divisor = SPLAT(COUNT, 1);
    return result_of(total, tally, arguments);
}
