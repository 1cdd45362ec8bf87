/* Floats. A true division, as the frameworks do it: 49 * (1 / 49.0f) is not 1. */

INLINE value_t result_of(term_t total, tally_t tally, const clp_arguments *arguments)
{
    return clamped(total / CONVERT(float, tally.divisor), arguments);
}
