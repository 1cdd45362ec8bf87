/* Accumulators lane by lane, and in memory. */

/* The accumulator with the identity in every lane outside [from, to). */
INLINE acc_t acc_between(acc_t acc, int from, int to)
{
    const acc_t identity = acc_identity();
    const work_t lane = LANE_NUMBERS(WORK);
    UNROLLED
    for (int i = 0; i < FIELDS; i++)
        acc.field[i] =
            ((lane >= (WORK)from) & (lane < (WORK)to)) ? acc.field[i] : identity.field[i];
    return acc;
}

/* Each pair of neighbouring lanes combined: a's in the lower half, b's in the upper. */
INLINE acc_t acc_pairs(acc_t a, acc_t b)
{
    acc_t even, odd;
    UNROLLED
    for (int i = 0; i < FIELDS; i++) {
        even.field[i] = EVERY_OTHER_LANE(WORK, a.field[i], b.field[i], 0);
        odd.field[i] = EVERY_OTHER_LANE(WORK, a.field[i], b.field[i], 1);
    }
    return acc_combine(even, odd);
}

/* The fold of each of `count` accumulators' lanes, in a lane of its own. It uses them up, and one
 * more after them. */
INLINE acc_t acc_of_rows(acc_t *rows, int count)
{
    for (int lanes = LANES; lanes > 1; lanes /= 2) {
        rows[count] = acc_identity();
        count = (count + 1) / 2;
        for (int row = 0; row < count; row++)
            rows[row] = acc_pairs(rows[2 * row], rows[2 * row + 1]);
    }
    return rows[0];
}

/* The fold of all the lanes, in each of them. */
INLINE acc_t acc_across_lanes(acc_t acc)
{
    UNROLLED
    for (int lanes = LANES; lanes > 1; lanes /= 2)
        acc = acc_pairs(acc, acc);
    return acc;
}

/* Flat arrays of accumulators, one lane an element, with the fields `length` apart. */
#define DEFINE_FLAT_ACCESS(space)                                                                  \
    INLINE acc_t acc_load_##space(const space WORK *at, size_t length)                             \
    {                                                                                              \
        acc_t acc;                                                                                 \
        UNROLLED                                                                                   \
        for (int i = 0; i < FIELDS; i++)                                                           \
            acc.field[i] = LOAD(space, WORK, at + i * length);                                     \
        return acc;                                                                                \
    }                                                                                              \
    INLINE void acc_store_##space(space WORK *at, size_t length, acc_t acc)                        \
    {                                                                                              \
        UNROLLED                                                                                   \
        for (int i = 0; i < FIELDS; i++)                                                           \
            STORE(space, WORK, at + i * length, acc.field[i]);                                     \
    }

DEFINE_FLAT_ACCESS(private)
DEFINE_FLAT_ACCESS(local)
DEFINE_FLAT_ACCESS(global)

/* The fold of the first `pixels` groups of `width` lanes, in the first group. */
INLINE acc_t acc_across_pixels(acc_t acc, int width, int pixels)
{
    WORK lanes[FIELDS * 2 * LANES];
    acc_store_private(lanes, 2 * LANES, acc);
    acc_store_private(lanes + LANES, 2 * LANES, acc_identity());
    for (int pixel = 1; pixel < pixels; pixel++)
        acc = acc_combine(acc, acc_load_private(lanes + pixel * width, 2 * LANES));
    return acc;
}

INLINE acc_t scratch_load(const job_t *job, size_t slot)
{
    return acc_load_global(job->scratch + slot * (FIELDS * LANES), LANES);
}

INLINE void scratch_store(const job_t *job, size_t slot, acc_t acc)
{
    acc_store_global(job->scratch + slot * (FIELDS * LANES), LANES, acc);
}
