/* any and all: the greatest or least of zeros and ones. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
    return MIN(x, SPLAT(VALUE, 1));
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return total;
}
