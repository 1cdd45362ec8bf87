/* Reductions along the innermost axis. The TEAM work-items of an output are neighbours and take
 * turns along its vectors; a work-group has BLOCK such teams. */

#define VECTORS_IN_RUN CEIL_DIV(RUN, LANES)

INLINE acc_t read_vector(const job_t *job, const global ELEM *row, IDX vector)
{
    const IDX run = REDUCED_RANK == 1 ? 0 : vector / VECTORS_IN_RUN;
    const IDX at = (vector - run * VECTORS_IN_RUN) * LANES;
    const int lanes = RUN % LANES ? (int)MIN(RUN - at, LANES) : LANES;
    return read_some(job, row + reduced_offset(job, run * RUN) + at, lanes,
                     LANE_NUMBERS(POSITION) + (POSITION)(run * RUN + at));
}

INLINE void reduce_skeleton(const job_t *job)
{
    const int member = (int)get_local_id(0) % TEAM;
    const IDX group = group_index(), piece = group % PIECES;
    const IDX output = group / PIECES * BLOCK + (int)get_local_id(0) / TEAM;
    acc_t tiers[LEVELS];
    cascade_start(tiers, 1);
    if (output < OUTPUTS) {
        const global ELEM *row = job->input + kept_offset(job, output);
        const range_t range = piece_range(job, piece, LENGTH / RUN * VECTORS_IN_RUN);
        for (IDX first = range.begin + member, added = 1; first < range.end;
             first += UNROLL * TEAM, added++) {
            acc_t acc = acc_identity();
            UNROLLED
            for (int i = 0; i < UNROLL; i++)
                if (first + i * TEAM < range.end)
                    acc = acc_combine(acc, read_vector(job, row, first + i * TEAM));
            cascade_add(tiers, 1, added, acc);
        }
    }
    acc_t acc = team_total(job, cascade_total(tiers, 1), member, TEAM, 1);
    if (output < OUTPUTS && member == 0) {
        UNROLLED
        for (int lanes = LANES; lanes > 1; lanes /= 2)
            acc = acc_pairs(acc, acc);
        deliver(job, acc, output, piece);
    }
}

KERNEL(reduce, BLOCK *TEAM, BLOCK *TEAM)
