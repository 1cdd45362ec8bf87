/* Which lanes are present. An absent one holds the identity, as padding does. Where a result
 * depends on how many are present, the state says so in `acc_present`, or else COUNTS_PRESENT gives
 * it one more field, the last. A state that IGNORES_NAN skips them with no help. Needs that,
 * HAS_ABSENT, SKIPS_NAN and IDEMPOTENT: a term that is folded twice changes nothing. */

#define PRESENT (FIELDS - 1)

INLINE acc_t acc_combine(acc_t a, acc_t b)
{
    acc_t acc = state_combine(a, b);
    /* An extreme needs to know only whether there are any, and may be too narrow for more. */
    if (COUNTS_PRESENT)
        acc.field[PRESENT] = IDEMPOTENT ? MAX(a.field[PRESENT], b.field[PRESENT])
                                        : a.field[PRESENT] + b.field[PRESENT];
    return acc;
}

/* The accumulator with the identity in every lane where `keeps` is 0. */
INLINE acc_t acc_where(acc_t acc, work_t keeps)
{
    const acc_t identity = acc_identity();
    UNROLLED
    for (int i = 0; i < FIELDS; i++)
        acc.field[i] = keeps != (WORK)0 ? acc.field[i] : identity.field[i];
    return acc;
}

/* Not 0 in the lanes that are present. */
INLINE work_t presence_of(const job_t *job, source_t stored, mask_t mask)
{
    const work_t present = HAS_MASK ? CONVERT(WORK, mask) : SPLAT(WORK, 1);
#if SKIPS_NAN && !defined(IGNORES_NAN)
    const work_t is_number = CONVERT(WORK, DECODE(stored) == DECODE(stored));
    return is_number != (WORK)0 ? present : SPLAT(WORK, 0);
#else
    return present;
#endif
}

INLINE acc_t acc_of_present(term_t term, work_t present, position_t position)
{
    acc_t acc = acc_of(term, position);
    if (COUNTS_PRESENT)
        acc.field[PRESENT] = SPLAT(WORK, 1);
    return HAS_ABSENT ? acc_where(acc, present) : acc;
}

#if COUNTS_PRESENT
#define acc_present(acc) CONVERT(COUNT, (acc).field[PRESENT])
#endif

/* Leaves the absent elements out of a tally. An integer average of nothing is of one zero. */
INLINE tally_t tally_with(tally_t tally, VECTOR(COUNT) present)
{
    const VECTOR(COUNT) divisor = tally.divisor - tally.elements + present;
    tally.divisor = GIVES_REAL ? divisor : MAX(divisor, SPLAT(COUNT, 1));
    tally.elements = present;
    tally.is_uniform = false;
    return tally;
}

#if HAS_ABSENT && defined(acc_present)
#define KNOWS_PRESENT 1
#define tally_of_present(tally, acc) tally_with(tally, acc_present(acc))
/* The index of nothing is -1. */
#define reported(acc, positions)                                                                   \
    (CONVERT(POSITION, acc_present(acc)) != (POSITION)0 ? (positions) : SPLAT(POSITION, -1))
#else
#define KNOWS_PRESENT 0
#define tally_of_present(tally, acc) (tally)
#define reported(acc, positions) (positions)
#endif
