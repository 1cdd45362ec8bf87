/* Folds a run lane by lane. A reduced position is a pixel of WIDTH elements, and a vector holds
 * PACKED of them; any lanes past those hold nothing of use.
 * Needs STREAM_BYTES; WIDTH, PACKED, and PER_WIDTH, which is 2^16 / WIDTH rounded up. */

INLINE position_t positions_from(const job_t *job, IDX position)
{
    return (LANE_NUMBERS(POSITION) * (POSITION)PER_WIDTH >> 16) + (POSITION)position;
}

/* How many whole vectors start on a run's pixels and end within it. */
INLINE IDX steps_in(const job_t *job, IDX length)
{
    const IDX steps = DIV(length, PACKED);
    return steps - (steps > 0 && ((steps - 1) * PACKED - length) * WIDTH + LANES > 0);
}

/* `count` vectors, `gap` steps apart, from step `step` on. */
INLINE acc_t read_steps(const job_t *job, place_t run, IDX position, IDX step, IDX gap, int count)
{
    return read_several(job, advanced(run, step * PACKED, RUN_STRIDE),
                        advanced((place_t)0, gap * PACKED, RUN_STRIDE), count, LANES,
                        positions_from(job, position + step * PACKED), (POSITION)(gap * PACKED), 0);
}

/* The pixels from `pixel` to `length`, or as many of them as a vector holds. */
INLINE acc_t read_rest(const job_t *job, place_t run, IDX position, IDX pixel, IDX length)
{
    read_ahead(job, run + pixel * RUN_STRIDE);
    const int lanes = (int)MIN((length - pixel) * WIDTH, LANES - 1);
    return acc_between(
        read_lanes(job, run + pixel * RUN_STRIDE, lanes, positions_from(job, position + pixel)), 0,
        lanes);
}

INLINE acc_t fold_run(const job_t *job, place_t run, IDX position, IDX length)
{
    const IDX steps = steps_in(job, length), rounds = (size_t)steps / SEVERAL;
    /* Memory serves several streams faster than one, if each is a few pages long. */
    const bool has_streams = rounds >= STREAM_BYTES / (LANES * sizeof(ELEM));
    const IDX gap = has_streams ? rounds : 1, advance = has_streams ? 1 : SEVERAL;
    acc_t acc = acc_identity();
    if (rounds > 0) {
        acc = read_steps(job, run, position, 0, gap, SEVERAL);
        acc_t tiers[LEVELS];
        tiers[0] = acc;
        for (IDX round = 1; round < rounds; round++)
            cascade_add(tiers, 1, round + 1,
                        read_steps(job, run, position, round * advance, gap, SEVERAL));
        acc = cascade_total(tiers, 1, rounds);
    }
    if (rounds * SEVERAL < steps) {
        const acc_t left =
            read_steps(job, run, position, rounds * SEVERAL, 1, (int)(steps - rounds * SEVERAL));
        acc = rounds > 0 ? acc_combine(acc, left) : left;
    }
    for (IDX pixel = steps * PACKED; pixel < length; pixel += PACKED)
        acc = acc_combine(acc, read_rest(job, run, position, pixel, length));
    return acc;
}
