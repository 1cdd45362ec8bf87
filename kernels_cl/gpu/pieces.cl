/* Where a reduction's totals go. If it SPLITS they go to scratch, and in a second launch a team of
 * JOIN_TEAM folds each slot's pieces. Needs JOIN_GROUP; JOIN_TEAM and JOIN_BLOCK, the teams in a
 * work-group. */

INLINE void hand_in(const job_t *job, acc_t acc, slot_t slot, IDX index, IDX piece,
                    range_t positions)
{
    if (SPLITS)
        keep_piece(job, acc, slot, index, piece, positions);
    else
        emit(job, acc, slot, index);
}

#if SPLITS
INLINE void join_skeleton(const job_t *job)
{
    const int item = (int)get_local_id(0), member = (int)DIV(item, JOIN_BLOCK);
    const IDX index = group_index() * JOIN_BLOCK + MOD(item, JOIN_BLOCK);
    /* As many loads at a time as the registers allow. */
    enum {
        TOGETHER = sizeof(acc_t) > 64 ? 1 : sizeof(acc_t) > 32 ? 2 : 4
    };
    acc_t total = acc_identity();
    for (IDX first = member; first < PIECES && index < SLOTS; first += TOGETHER * JOIN_TEAM) {
        acc_t pieces[TOGETHER];
        FOR_EACH_IN_ARRAY (i, TOGETHER)
            pieces[i] =
                acc_kept_global(PIECE_OF(index, MIN(first + (int)i * JOIN_TEAM, PIECES - 1)));
        FOR_EACH_IN_ARRAY (i, TOGETHER)
            if (i > 0)
                pieces[0] =
                    acc_combine(pieces[0], acc_if(first + (int)i * JOIN_TEAM < PIECES, pieces[i]));
        total = acc_combine(total, pieces[0]);
    }
    total = fold_team(job, total, member, (int)JOIN_TEAM, (int)JOIN_BLOCK);
    if (index < SLOTS && member == 0)
        emit(job, total, slot_at(job, index), index);
}

ENTRY(join_pieces, join_skeleton, JOIN_GROUP, JOIN_GROUP, false)
#endif
