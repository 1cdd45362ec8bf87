/* Normalizations. A team folds a slot's rows, shares their statistics and maps them. With
 * HOLDS_ROWS each member's part is one batch, which stays in its registers. A longer part is read
 * again. With SPLITS a first launch folds each piece into scratch. */

#define NO_POSITION(step) SPLAT(POSITION, 0)

INLINE acc_t fold_members(const job_t *job, seat_t seat, acc_t acc)
{
    FOR_EACH_EDGE (edge) {
        const range_t range = edge_of(job, seat, edge);
        const int count = (int)MIN(range.end - range.begin, LANES - 1);
        if (count > 0)
            acc = acc_combine(acc, read_some(job, moved(job, seat.slot.site, range.begin).input,
                                             count, NO_POSITION(0)));
    }
    if (ALONG_ROWS)
        return fold_team_and_lanes(job, acc, seat.member, (int)TEAM);
    return fold_team(job, acc, seat.member, (int)TEAM, (int)BLOCK);
}

INLINE acc_t fold_part(const job_t *job, seat_t seat)
{
    acc_t acc;
    FOLD_STEPS(acc, seat.first, TEAM, seat.end, PLACE_OF_STEP, NO_POSITION, 0);
    return acc;
}

/* Gives every member the total that member 0 holds. The fold never uses member 0's entry. Each
 * team's unit follows the accumulators. */
INLINE statistics_t shared_statistics(const job_t *job, seat_t seat, acc_t total)
{
    local acc_t *leader = job->shared + seat.team * (ALONG_ROWS ? (int)TEAM : 1);
    local real_t *unit = (local real_t *)job->shared_lanes + (GROUP * FIELDS + seat.team);
    if (seat.member == 0) {
        if (KEEPS_RANGE)
            *unit =
                seat.index < SLOTS ? mend_slot(job, &total, seat.slot, seat.index) : SPLAT(REAL, 1);
        acc_keep_local(leader, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const real_t units = !KEEPS_RANGE ? SPLAT(REAL, 1)
                         : ALONG_ROWS ? (real_t)FIRST_LANE(*unit)
                                      : *unit;
    return row_statistics(job, acc_alike(ALONG_ROWS, acc_kept_local(leader)), units);
}

INLINE void map_source(const job_t *job, site_t site, source_t source, statistics_t statistics,
                       int count)
{
    store_mapped(job, site, mapped(job, source, statistics, operands_at(job, site.input, count)),
                 source, 0, count);
}

INLINE void map_edges(const job_t *job, seat_t seat, statistics_t statistics)
{
    FOR_EACH_EDGE (edge) {
        const range_t range = edge_of(job, seat, edge);
        const int count = (int)MIN(range.end - range.begin, LANES - 1);
        const site_t site = moved(job, seat.slot.site, range.begin);
        if (count > 0)
            map_source(job, site, load_source(job, site.input, count), statistics, count);
    }
}

/* The batch moves up after each step, so it stays in registers if the loop is not unrolled. */
INLINE void map_batch(const job_t *job, seat_t seat, IDX first, raw_t *raws, int count,
                      statistics_t statistics)
{
    FOR_EACH (i, SEVERAL) {
        if (i < count)
            map_source(job, SITE_OF_STEP(first + i * TEAM), raw_elements(raws[0]), statistics,
                       LANES);
        FOR_EACH (next, SEVERAL - 1)
            raws[next] = raws[next + 1];
    }
}

INLINE void map_part(const job_t *job, seat_t seat, statistics_t statistics)
{
    ROLLED
    for (IDX first = seat.first; first < seat.end; first += SEVERAL * TEAM) {
        raw_t raws[SEVERAL];
        int count;
        LOAD_BATCH(raws, count, first, TEAM, seat.end, PLACE_OF_STEP);
        hold_loads(job, raws, SEVERAL);
        map_batch(job, seat, first, raws, count, statistics);
    }
}

INLINE acc_t fold_pieces(const job_t *job, seat_t seat)
{
    acc_t tiers[LEVELS];
    cascade_start(tiers);
    IDX added = 0;
    for (IDX piece = seat.member; piece < PIECES && seat.index < SLOTS; piece += TEAM)
        cascade_add(tiers, 1, ++added, acc_kept_global(PIECE_OF(seat.index, piece)));
    return fold_team_down_to(job, acc_alike(ALONG_ROWS, cascade_total(tiers, 1, added)),
                             seat.member, (int)TEAM, ALONG_ROWS ? 1 : (int)BLOCK, 1, ALONG_ROWS);
}

INLINE void normalize_rows_skeleton(const job_t *job)
{
    const seat_t seat = take_seat(job);
#if HOLDS_ROWS
    raw_t raws[SEVERAL] = {{{0}}};
    acc_t acc = acc_identity();
    int count = 0;
    if (seat.first < seat.end) {
        LOAD_BATCH(raws, count, seat.first, TEAM, seat.end, PLACE_OF_STEP);
        acc = fold_batch(job, raws, count, NO_POSITION(0), 0);
    }
    const statistics_t statistics = shared_statistics(job, seat, fold_members(job, seat, acc));
    map_batch(job, seat, seat.first, raws, count, statistics);
#else
    const statistics_t statistics = shared_statistics(
        job, seat, SPLITS ? fold_pieces(job, seat) : fold_members(job, seat, fold_part(job, seat)));
    map_part(job, seat, statistics);
#endif
    map_edges(job, seat, statistics);
}

KERNEL(normalize_rows, GROUP, GROUP + KEEPS_RANGE * CEIL_DIV(GROUP, FIELDS))

#if SPLITS
INLINE void reduce_skeleton(const job_t *job)
{
    const seat_t seat = take_seat(job);
    const acc_t acc = fold_members(job, seat, fold_part(job, seat));
    if (seat.index < SLOTS && seat.member == 0)
        keep_piece(job, acc, seat.slot, seat.index, seat.piece,
                   piece_positions(job, seat.piece, seat.head, IN_A_STEP));
}

KERNEL(reduce, GROUP, GROUP)
#endif
