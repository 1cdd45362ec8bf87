/* l1. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
#if IS_REAL
    return fabs(x);
#else
    return abs(x);
#endif
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return result_of(total, SINGLE, arguments);
}
