/* Reductions along the innermost axis. The TEAM work-items of an output are neighbours and take
 * turns along its vectors; a work-group has BLOCK such teams.
 *
 * A row that is one run has the vectors that lie on multiples of LANES in the input, and the
 * elements before and after them are read singly. With MANY_RUNS, each run has RUN_VECTORS from its
 * start on, and if there are RAGGED_RUNS, a few elements more. Needs GROUP; BLOCK and TEAM. */

#define FIRST_POSITION(vector)                                                                     \
    (MANY_RUNS ? DIV(vector, RUN_VECTORS) * RUN + MOD(vector, RUN_VECTORS) * LANES                 \
               : head + (vector)*LANES)
#define PLACE_IN_ROW(vector)                                                                       \
    (slot.site.input + (MANY_RUNS ? place_of_run(job, DIV(vector, RUN_VECTORS)) +                  \
                                        MOD(vector, RUN_VECTORS) * LANES * RUN_STRIDE              \
                                  : FIRST_POSITION(vector) * RUN_STRIDE))
#define POSITION_IN_ROW(vector) (LANE_NUMBERS(POSITION) + (POSITION)(head + (vector)*LANES))

/* A member's share of the elements that end the runs whose last vector is in the range. */
INLINE acc_t fold_run_ends(const job_t *job, place_t row, range_t vectors, int member)
{
    acc_t tiers[LEVELS];
    FOR_EACH (level, LEVELS)
        tiers[level] = acc_identity();
    IDX added = 0;
    ROLLED
    for (IDX run = DIV(vectors.begin, RUN_VECTORS) + member; run < DIV(vectors.end, RUN_VECTORS);
         run += TEAM)
        cascade_add(tiers, 1, ++added,
                    read_some(job, row + place_of_run(job, run) + RUN_VECTORS * LANES * RUN_STRIDE,
                              (int)(RUN % LANES), SPLAT(POSITION, 0)));
    const acc_t total = cascade_total(tiers, 1, added);
    return FOLDS_LANES ? acc_across_lanes(total) : total;
}

INLINE void reduce_skeleton(const job_t *job)
{
    const int item = (int)get_local_id(0), member = (int)MOD(item, TEAM);
    const IDX group = group_index(), piece = MOD(group, PIECES);
    const IDX index = DIV(group, PIECES) * BLOCK + DIV(item, TEAM);
    const slot_t slot = slot_at(job, index);
    const IDX length = index < SLOTS ? LENGTH : 0;
    const IDX head = MANY_RUNS ? 0 : MIN(-IN_INPUT(slot.site.input) & (LANES - 1), length);
    const IDX vectors = MANY_RUNS ? DIV(length, RUN) * RUN_VECTORS : (length - head) / LANES;
    const range_t range = piece_range(job, piece, vectors);
    acc_t acc;
    FOLD_STEPS(acc, range.begin + member, TEAM, range.end, PLACE_IN_ROW, POSITION_IN_ROW,
               (POSITION)TEAM * LANES);

    if (RAGGED_RUNS)
        acc = acc_combine(acc, fold_run_ends(job, slot.site.input, range, member));
    const IDX singles = LANES == 1 || MANY_RUNS ? 0
                        : piece == PIECES - 1   ? length - vectors * LANES
                                                : head;
    ROLLED
    for (IDX single = member + (piece > 0 ? head : 0); single < singles; single += TEAM) {
        const IDX position = single < head ? single : single + vectors * LANES;
        const acc_t one =
            read_some(job, slot.site.input + position * RUN_STRIDE, 1, SPLAT(POSITION, position));
        acc = acc_alike(FOLDS_LANES, acc_combine(acc, one));
    }
    acc = fold_team_and_lanes(job, acc, member, (int)TEAM);
    const range_t positions = {piece > 0 ? FIRST_POSITION(range.begin) : 0,
                               piece < PIECES - 1 ? FIRST_POSITION(range.end) : LENGTH};
    if (index < SLOTS && member == 0)
        hand_in(job, acc, slot, index, piece, positions);
}

KERNEL(reduce, GROUP, GROUP)
