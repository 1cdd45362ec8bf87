/* Reductions along the innermost axis. A task makes one slot: LANES rows are each folded into a
 * vector, and the vectors are folded pairwise until each row is one lane. That costs one combine a
 * row, where folding each vector's own lanes would cost one for each halving. */

#define SPACING (LANES / TOGETHER)

/* Rows too short to be several streams each are read TOGETHER at a time, SPACING rows apart. */
INLINE void fold_together(const job_t *job, IDX output, acc_t *rows)
{
    const global ELEM *runs[TOGETHER];
    acc_t tiers[LEVELS * TOGETHER];
    UNROLLED
    for (int i = 0; i < TOGETHER; i++) {
        runs[i] = job->input + kept_offset(job, output + i * SPACING);
        cascade_start(tiers + i, TOGETHER);
    }
    const IDX steps = RUN / LANES;
    for (IDX step = 0; step < steps; step++) {
        UNROLLED
        for (int i = 0; i < TOGETHER; i++)
            cascade_add(tiers + i, TOGETHER, step + 1, read_step(job, runs[i], 0, step * LANES));
    }
    UNROLLED
    for (int i = 0; i < TOGETHER; i++) {
        if (RUN % LANES)
            cascade_add(tiers + i, TOGETHER, steps + 1,
                        read_rest(job, runs[i], 0, steps * LANES, RUN));
        rows[i * SPACING] = cascade_total(tiers + i, TOGETHER);
    }
}

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(OUTPUTS ? SLOTS * PIECES : 0);
    for (IDX task = share.first; task < share.end; task++) {
        const IDX index = task / PIECES, piece = task % PIECES;
        const slot_t slot = slot_at(job, index);
        acc_t rows[LANES];
        if (TOGETHER > 1 && !SPLITS && slot.to == LANES) {
            for (int row = 0; row < SPACING; row++)
                fold_together(job, slot.output + row, rows + row);
        } else {
            for (int row = 0; row < LANES; row++)
                rows[row] = row >= slot.from && row < slot.to
                                ? fold_piece(job, slot.output + row, piece)
                                : acc_identity();
        }
        UNROLLED
        for (int count = LANES / 2; count > 0; count /= 2)
            for (int row = 0; row < count; row++)
                rows[row] = acc_pairs(rows[2 * row], rows[2 * row + 1]);
        deliver(job, rows[0], index, piece);
    }
}

KERNEL(reduce, 1, 1)
