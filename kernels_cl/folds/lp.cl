/* lp_pool. The usual exponents need no pow. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
    return WHOLE_P == 1 ? fabs(x) : WHOLE_P == 2 ? x * x : pow(fabs(x), SPLAT(float, arguments->p));
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    const term_t root = WHOLE_P == 1   ? total
                        : WHOLE_P == 2 ? sqrt(total)
                                       : pow(total, SPLAT(float, arguments->inverse_p));
    return result_of(root, SINGLE, arguments);
}
