/* Reductions along the innermost axis. A task makes one slot: LANES rows are each folded into a
 * vector, and the vectors are folded pairwise until each row is one lane. That costs one combine a
 * row, where folding each vector's own lanes would cost one for each halving. */

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(OUTPUTS ? SLOTS * PIECES : 0);
    for (IDX task = share.first; task < share.end; task++) {
        const IDX index = task / PIECES, piece = task % PIECES;
        const slot_t slot = slot_at(job, index);
        acc_t rows[LANES];
        for (int row = 0; row < LANES; row++)
            rows[row] = row >= slot.from && row < slot.to
                            ? fold_piece(job, slot.output + row, piece)
                            : acc_identity();
        UNROLLED
        for (int count = LANES / 2; count > 0; count /= 2)
            for (int row = 0; row < count; row++)
                rows[row] = acc_pairs(rows[2 * row], rows[2 * row + 1]);
        deliver(job, rows[0], index, piece);
    }
}

KERNEL(reduce, 1, 1)
