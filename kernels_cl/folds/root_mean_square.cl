/* l2_pool. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
    return CONVERT(TERM, x) * CONVERT(TERM, x);
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return result_of(sqrt(total / CONVERT(float, tally.divisor)), SINGLE, arguments);
}
