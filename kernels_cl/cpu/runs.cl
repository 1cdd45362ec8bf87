/* Folds contiguous runs lane by lane. A reduced position is a pixel of WIDTH elements, and a vector
 * holds PACKED of them; any lanes past those hold nothing of use. */

#define PACKED (LANES / WIDTH)
#define STEP (PACKED * WIDTH)

INLINE position_t positions_from(IDX position)
{
    return LANE_NUMBERS(POSITION) / (POSITION)WIDTH + (POSITION)position;
}

INLINE acc_t read_step(const job_t *job, const global ELEM *run, IDX position, IDX pixel)
{
    read_ahead(run + pixel * WIDTH);
    return read(job, run + pixel * WIDTH, positions_from(position + pixel));
}

/* What is left of a run of `length` pixels from `pixel` on: less than one whole vector. */
INLINE acc_t read_rest(const job_t *job, const global ELEM *run, IDX position, IDX pixel,
                       IDX length)
{
    const int rest = (int)(length - pixel) * WIDTH;
    if (STEP < LANES || length < PACKED)
        return read_some(job, run + pixel * WIDTH, rest, positions_from(position + pixel));
    const acc_t overlapping = read_step(job, run, position, length - PACKED);
    return IDEMPOTENT ? overlapping : acc_between(overlapping, LANES - rest, LANES);
}

INLINE void fold_run(const job_t *job, const global ELEM *run, IDX position, IDX length,
                     acc_t *tiers, IDX *added)
{
    const IDX steps = length * WIDTH < LANES ? 0 : (length * WIDTH - LANES) / STEP + 1;
    /* Memory serves several streams faster than one, if each is a few pages long. */
    const IDX rounds = steps / UNROLL, step = rounds * UNROLL;
    const bool has_streams = rounds * STEP * (IDX)sizeof(ELEM) >= STREAM_BYTES;
    const IDX gap = has_streams ? rounds : 1, advance = has_streams ? 1 : UNROLL;
    for (IDX round = 0; round < rounds; round++) {
        acc_t acc = acc_identity();
        UNROLLED
        for (int i = 0; i < UNROLL; i++)
            acc = acc_combine(acc,
                              read_step(job, run, position, (round * advance + i * gap) * PACKED));
        cascade_add(tiers, 1, ++*added, acc);
    }
    if (step * PACKED == length)
        return;
    acc_t acc = steps * PACKED < length ? read_rest(job, run, position, steps * PACKED, length)
                                        : acc_identity();
    UNROLLED
    for (int i = 0; i < UNROLL - 1; i++)
        if (step + i < steps)
            acc = acc_combine(acc, read_step(job, run, position, (step + i) * PACKED));
    cascade_add(tiers, 1, ++*added, acc);
}

/* One piece of the reduction that starts at `output`. */
INLINE acc_t fold_piece(const job_t *job, IDX output, IDX piece)
{
    const global ELEM *base = job->input + kept_offset(job, output);
    const range_t range = piece_range(job, piece, LENGTH);
    acc_t tiers[LEVELS];
    cascade_start(tiers, 1);
    IDX added = 0;
    if (REDUCED_RANK == 1) {
        fold_run(job, base + range.begin * WIDTH, range.begin, range.end - range.begin, tiers,
                 &added);
        return cascade_total(tiers, 1);
    }
    for (IDX position = range.begin; position < range.end;) {
        const IDX length = SPLITS ? MIN(range.end - position, RUN - position % RUN) : RUN;
        fold_run(job, base + reduced_offset(job, position), position, length, tiers, &added);
        position += length;
    }
    return cascade_total(tiers, 1);
}
