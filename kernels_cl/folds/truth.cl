/* any and all: the greatest or least byte, which the clamp brings down to 1. */

INLINE term_t fold_term(value_t x, const clp_arguments *arguments)
{
    return x;
}

INLINE value_t fold_finish(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return clamped(total, arguments);
}
