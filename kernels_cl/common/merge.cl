/* Merges the states that the shares of a reduction gave: see give_state.cl. The input has PIECES of
 * them, one after another, and a work-item takes one slot. Needs GROUP. */

INLINE void merge_skeleton(const job_t *job)
{
    const IDX index = item_index(), first = index * LANES;
    if (index >= SLOTS)
        return;
    acc_t total = acc_identity();
    ROLLED
    for (IDX piece = 0; piece < PIECES; piece++)
        total = acc_combine(total, acc_load_global(PIECES_OF(job) + (piece * PIECE_SLOTS + index) *
                                                                        (FIELDS * LANES),
                                                   LANES));
    const slot_t slot = {{(place_t)0, first, first, 0}, 0, (int)MIN(INNER - first, LANES)};
    emit(job, total, slot, index);
}

KERNEL(merge, GROUP, 1)
