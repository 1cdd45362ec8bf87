/* Integers that are neither divided nor rescaled. */

INLINE value_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return clamped(CONVERT(VALUE, total), arguments);
}
