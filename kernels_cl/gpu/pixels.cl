/* Reductions over pixels that follow one another in memory, and keep their few channels. The
 * members of a team take turns along the cycles of cycles.cl. The last cycle may be cut short. */

#define PLACE_OF_CYCLE(cycle) (row.input + ((cycle)*CYCLE + seat.vector) * LANES * LANE_STRIDE)
#define POSITION_OF_CYCLE(cycle) (pixels + (POSITION)((cycle)*CYCLE_PIXELS))

INLINE void reduce_skeleton(const job_t *job)
{
    const seat_t seat = my_seat(job);
    const IDX group = group_index(), piece = MOD(group, PIECES);
    const IDX index = DIV(group, PIECES) * BLOCK + seat.team;
    const bool works = index < ROWS && seat.member < TEAM;
    const site_t row = site_of(job, index);
    const position_t pixels = pixels_of_lanes(job, seat);
    const IDX cycles = works ? DIV(LENGTH, CYCLE_PIXELS) : 0;
    const range_t range = piece_range(job, piece, cycles);
    acc_t acc;
    FOLD_STEPS(acc, range.begin + seat.member, TEAM, range.end, PLACE_OF_CYCLE, POSITION_OF_CYCLE,
               (POSITION)(TEAM * CYCLE_PIXELS));
    acc = fold_team(job, acc, seat.member, (int)TEAM, (int)CYCLE);

    const IDX rest = LENGTH * PIXEL - (cycles * CYCLE + seat.vector) * LANES;
    if (works && seat.member == 0 && piece == PIECES - 1 && rest > 0)
        acc = acc_combine(acc, read_some(job, PLACE_OF_CYCLE(cycles), (int)MIN(rest, LANES),
                                         POSITION_OF_CYCLE(cycles)));
    acc = fold_cycles(job, acc, seat, (int)slot_column(job, seat.vector));
    if (works && finishes(job, seat))
        hand_in(job, acc, slot_in(job, row, seat.vector), index * SLOTS_IN_ROW + seat.vector, piece,
                piece_positions(job, piece, 0, CYCLE_PIXELS));
}

KERNEL(reduce, GROUP, GROUP)
