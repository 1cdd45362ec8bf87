/* lp_pool. A state that SCALES_POWERS raises the terms and takes the root itself. Any other adds
 * up the powers of WHOLE_P, which is then 1, 2 or 3. */

#define TERM_DEGREE (SCALES_POWERS ? 1 : WHOLE_P)

INLINE term_t term_of(value_t x)
{
    return TERM_DEGREE == 1   ? fabs(x)
           : TERM_DEGREE == 2 ? SQUARE_OF(x)
                              : MARKED(x, x * x * fabs(x));
}

INLINE result_t final_value(term_t total, tally_t tally, const clp_arguments *arguments)
{
#if TERM_DEGREE == 2
    total = sqrt(total);
#elif TERM_DEGREE == 3
    total = cube_root(total);
#endif
    return result_of(total, SINGLE, arguments);
}
