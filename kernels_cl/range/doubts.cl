/* Which totals are in doubt, and the slow sum that replaces them.
 *
 * An operator says how its numbers grow with the unit: TERM_DEGREE for its terms, RESULT_DEGREE for
 * its result, where 0 is a logarithm, and in a normalization EPS_DEGREE. */

#ifndef TERM_DEGREE
#define TERM_DEGREE 1
#endif
#ifndef RESULT_DEGREE
#define RESULT_DEGREE 1
#endif

#define TO_DEGREE(x, factor, degree) ((degree) == 2 ? (x) * (factor) * (factor) : (x) * (factor))

/* A result that was worked out in this unit. */
INLINE real_t restored(real_t result, real_t unit)
{
#if RESULT_DEGREE == 0
    return result - logarithm(unit);
#else
    return TO_DEGREE(result, inverse_of(unit), RESULT_DEGREE);
#endif
}

/* These give a truth for each lane. Squares overflow to infinity, so their NaN is a true one. */
#define IS_HUGE(size) (TERM_DEGREE == 2 ? (size) > REAL_MAX : !((size) <= REAL_MAX))
#define IS_TINY(size)                                                                              \
    (((size) < (LIFTS ? 0 : REAL_OF(job->arguments.least_trusted))) &                              \
     ((size) != (NORMALIZES || RESULT_DEGREE == 0 ? (REAL)-1 : (REAL)0)))

INLINE bool any_in_doubt(const job_t *job, real_t total, int from, int to)
{
    const real_t size = fabs(total), lane = LANE_NUMBERS(REAL);
    return ANY_LANE((IS_HUGE(size) | IS_TINY(size)) & (lane >= (REAL)from) & (lane < (REAL)to));
}

/* Kahan's sum, whose error does not grow with its length. */
typedef struct {
    REAL total, lost;
} careful_t;

INLINE void add_carefully(careful_t *sum, REAL term)
{
    const REAL added = term + sum->lost, total = sum->total + added;
    const REAL lost = added - (total - sum->total);
    /* Beside an infinity the error means nothing. */
    sum->lost = fabs(lost) < INFINITY ? lost : 0;
    sum->total = total;
}

INLINE bool is_present(const job_t *job, place_t at)
{
    return FIRST_LANE(presence_of(job, load_source(job, at, 1), load_mask(job, at, 1))) != 0;
}

INLINE REAL value_at(const job_t *job, place_t at)
{
    return FIRST_LANE(value_of(job, load_source(job, at, 1)));
}

INLINE REAL term_in(REAL value, REAL unit)
{
    return FIRST_LANE(term_of(SPLAT(REAL, value * unit)));
}

/* The sum behind one result of a pool, and the largest magnitude in it. */
typedef struct {
    careful_t sum;
    REAL peak;
    COUNT present;
} resum_t;

/* For `mend`, in results.cl. */
INLINE void note_doubts(const job_t *job, real_t total, int from, int to)
{
    *job->has_doubts |= any_in_doubt(job, total, from, to);
}
