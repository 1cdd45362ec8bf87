/* Reductions that keep a few channels, such as the mean colour of an image. Several pixels share a
 * vector, and are folded together at the end. */

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(SLOTS * PIECES);
    for (IDX task = share.first; task < share.end; task++) {
        const IDX slot = task / PIECES, piece = task % PIECES;
        acc_t acc = fold_piece(job, slot * WIDTH, piece);
        WORK lanes[FIELDS * 2 * LANES];
        acc_store_private(lanes, 2 * LANES, acc);
        acc_store_private(lanes + LANES, 2 * LANES, acc_identity());
        for (int pixel = 1; pixel < PACKED; pixel++)
            acc = acc_combine(acc, acc_load_private(lanes + pixel * WIDTH, 2 * LANES));
        deliver(job, acc, slot, piece);
    }
}

KERNEL(reduce, 1, 1)
