/* Moving vectors between memory and accumulators. Offsets count elements. */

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
        even.field[i] = EVERY_OTHER_LANE(a.field[i], b.field[i], 0);
        odd.field[i] = EVERY_OTHER_LANE(a.field[i], b.field[i], 1);
    }
    return acc_combine(even, odd);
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

INLINE acc_t scratch_load(const job_t *job, size_t slot)
{
    return acc_load_global(job->scratch + slot * (FIELDS * LANES), LANES);
}

INLINE void scratch_store(const job_t *job, size_t slot, acc_t acc)
{
    acc_store_global(job->scratch + slot * (FIELDS * LANES), LANES, acc);
}

INLINE acc_t acc_from(const job_t *job, elem_t stored, position_t position)
{
    return acc_of(fold_term(decode(stored), &job->arguments), position);
}

INLINE acc_t read(const job_t *job, const global ELEM *at, position_t position)
{
    return acc_from(job, job->aligned ? *(const global elem_t *)at : LOAD(global, ELEM, at),
                    position);
}

/* Reads only `count` elements; the other lanes hold the identity. */
INLINE acc_t read_some(const job_t *job, const global ELEM *at, int count, position_t position)
{
    if (count >= LANES)
        return read(job, at, position);
    ELEM lanes[LANES] = {0};
    EACH_PARTIAL_LANE
    for (int lane = 0; lane < LANES; lane++)
        if (lane < count)
            lanes[lane] = at[lane];
    return acc_between(acc_from(job, LOAD(private, ELEM, lanes), position), 0, count);
}

/* Asks for the memory that a walk in address order reaches a little later. */
INLINE void read_ahead(const global ELEM *at)
{
    if (PREFETCH_BYTES > 1)
        PREFETCH((const global uchar *)at + PREFETCH_BYTES);
}

INLINE elem_t finish(const job_t *job, acc_t acc, tally_t tally)
{
    return encode(fold_finish(acc_total(acc), tally, &job->arguments));
}

#define DEFINE_WRITE(name, T)                                                                      \
    INLINE void name(global T *at, VECTOR(T) vector, int from, int to, bool aligned)               \
    {                                                                                              \
        if (from == 0 && to >= LANES) {                                                            \
            if (aligned)                                                                           \
                *(global VECTOR(T) *)at = vector;                                                  \
            else                                                                                   \
                STORE(global, T, at, vector);                                                      \
            return;                                                                                \
        }                                                                                          \
        T lanes[LANES];                                                                            \
        STORE(private, T, lanes, vector);                                                          \
        EACH_PARTIAL_LANE                                                                          \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            if (lane >= from && lane < to)                                                         \
                at[lane] = lanes[lane];                                                            \
    }

/* Each writes the lanes in [from, to). */
DEFINE_WRITE(write_values, ELEM)
DEFINE_WRITE(write_indices, INDEX)
