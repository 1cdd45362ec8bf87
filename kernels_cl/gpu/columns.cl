/* Reductions that keep the innermost axis. Neighbouring work-items take neighbouring slots, BLOCK
 * of them in a work-group, and the TEAM work-items of a slot take turns down its column. */

INLINE void reduce_skeleton(const job_t *job)
{
    const int member = (int)get_local_id(0) / BLOCK;
    const IDX group = group_index(), piece = group % PIECES;
    const IDX index = group / PIECES * BLOCK + (int)get_local_id(0) % BLOCK;
    acc_t tiers[LEVELS];
    cascade_start(tiers, 1);
    if (index < SLOTS) {
        const slot_t slot = slot_at(job, index);
        const global ELEM *column = job->input + kept_offset(job, slot.output);
        const range_t range = piece_range(job, piece, LENGTH);
        for (IDX first = range.begin + member, added = 1; first < range.end;
             first += UNROLL * TEAM, added++) {
            acc_t acc = acc_identity();
            UNROLLED
            for (int i = 0; i < UNROLL; i++) {
                const IDX position = first + i * TEAM;
                if (position < range.end)
                    acc = acc_combine(acc, read_some(job, column + reduced_offset(job, position),
                                                     slot.to, SPLAT(POSITION, position)));
            }
            cascade_add(tiers, 1, added, acc);
        }
    }
    const acc_t acc = team_total(job, cascade_total(tiers, 1), member, TEAM, BLOCK);
    if (index < SLOTS && member == 0)
        deliver(job, acc, index, piece);
}

KERNEL(reduce, BLOCK *TEAM, BLOCK *TEAM)
