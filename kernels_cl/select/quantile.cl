/* A quantile's place among the keys, and its value. Needs; Q_DIGITS and Q_SHIFT: q is the first,
 * whose top bit is set unless it is 0, over 2 to the second. */

/* The whole part of q times `last`, and what is left. The product is rounded as a double's is, so
 * that every device takes the same two elements. */
INLINE WORK rank_of(const job_t *job, ulong last, REAL *part)
{
    const int spare = (int)clz(last | 1);
    const ulong digits = Q_DIGITS, raised = last << spare;
    const ulong product = mul_hi(digits, raised) | (digits * raised != 0);
    const int dropped = 10 + (int)(product >> 63);
    const ulong kept = product >> dropped, rest = product - (kept << dropped);
    const ulong rounded = kept + ((rest + (kept & 1) + (1UL << (dropped - 1)) - 1) >> dropped);
    const int shift = MIN(MAX((int)Q_SHIFT + spare - dropped - 64, 0), 120);
    const ulong rank = shift < 64 ? rounded >> shift : 0;
    const REAL fraction =
        (REAL)(rounded - (rank << (shift & 63))) * (REAL)as_float((127 - shift) << 23);
    *part = MIN(fraction, REAL_BYTES == 8 ? (REAL)1 - (REAL)0x1p-53f : (REAL)0x1.fffffep-1f);
    return (WORK)rank;
}

INLINE work_t ranks_of(const job_t *job, work_t present, real_t *part)
{
    REAL one_part;
    work_t ranks = (work_t)rank_of(job, MAX(FIRST_LANE(present), 1) - 1, &one_part);
    *part = (real_t)one_part;
    if (ALONG_ROWS || !HAS_ABSENT)
        return ranks;
#if FOR_CPU
    WORK counts[LANES];
    REAL parts[LANES];
    STORE(private, WORK, counts, present);
    for (int lane = 0; lane < LANES; lane++)
        counts[lane] = rank_of(job, MAX(counts[lane], 1) - 1, parts + lane);
    *part = LOAD(private, REAL, parts);
    ranks = LOAD(private, WORK, counts);
#else
    /* Unrolled, it would take too many registers, and an index would put the lanes in memory. */
    ROLLED
    for (int lane = 1; lane < LANES; lane++) {
        const work_t is_its = ONE_IF(LANE_NUMBERS(WORK) == (WORK)lane);
        const WORK count = fold_lanes(is_its * present, true),
                   rank = rank_of(job, MAX(count, 1) - 1, &one_part);
        ranks = is_its != (WORK)0 ? (work_t)rank : ranks;
        *part = LANE_NUMBERS(REAL) == (REAL)lane ? (real_t)one_part : *part;
    }
#endif
    return ranks;
}

/* What a pass learns around a key: how many do not pass it, the least that does, and how many are
 * not NaN. */
typedef struct {
    work_t at_most, next, numbers;
} around_t;

INLINE around_t around_nothing(void)
{
    around_t around;
    around.at_most = around.numbers = SPLAT(WORK, 0);
    around.next = SPLAT(WORK, LAST_KEY);
    return around;
}

/* LAST_KEY may be a spare lane's, and is never counted. It is its own successor anyway. */
INLINE around_t around_with(around_t around, work_t found, work_t key)
{
    around.numbers += ONE_IF(key != LAST_KEY);
    around.at_most += ONE_IF(key <= MIN(found, SPLAT(WORK, LAST_KEY - 1)));
    around.next = key > found ? MIN(around.next, key) : around.next;
    return around;
}

INLINE around_t around_line(const job_t *job, around_t around)
{
    around.at_most = sum_of_line(job, around.at_most);
    around.next = least_of_line(job, around.next);
    if (INFINITE_BITS && !SKIPS_NAN)
        around.numbers = sum_of_line(job, around.numbers);
    return around;
}

/* A mean with weights, so that an infinite neighbour gives itself and finite ones cannot overflow.
 * Small values are lifted, so that no term is subnormal. */
INLINE real_t between(real_t below, real_t above, real_t part)
{
    const real_t larger = MAX(-below, above);
    const real_t unit = larger < (REAL)1 ? SPLAT(REAL, 0x1p60f) : SPLAT(REAL, 1),
                 inverse = larger < (REAL)1 ? SPLAT(REAL, 0x1p-60f) : SPLAT(REAL, 1);
    real_t mean = (below * unit * ((REAL)1 - part) + above * unit * part) * inverse;
    mean = MAX(below, mean);
    return part > (REAL)0 ? MIN(above, mean) : below;
}

INLINE void write_quantile(const job_t *job, slot_t slot, work_t present, work_t found,
                           around_t around)
{
    real_t part;
    const work_t rank = ranks_of(job, present, &part);
    const work_t next = around.at_most > rank + (WORK)1 ? found : around.next;
    const real_t value = scaled(job, between(real_of(job, found), real_of(job, next), part));
    work_t is_number = ONE_IF(present != (WORK)0);
    if (INFINITE_BITS && !SKIPS_NAN)
        is_number &= ONE_IF(around.numbers == present);
    const real_t result = CONVERT(REAL, is_number) > (REAL)0 ? value : SPLAT(REAL, NAN);
    if (MEMBER == 0)
        store_lanes(job, slot.output, ENCODE(clamped(result, &job->arguments)),
                    lines_in_vector(slot));
}
