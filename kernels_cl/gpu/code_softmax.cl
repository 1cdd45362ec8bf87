/* A softmax of bytes. A team sweeps a slot's rows, and pools what it found after each sweep. */

INLINE void visit(const job_t *job, int sweep, ulong *found, whole_t peak, VECTOR(int) scale,
                  site_t site, elem_t stored, mask_t mask, int count)
{
    const whole_t keys = keys_of(job, stored), counts = counting(mask, 0, count);
    const power_t power = power_of(job, keys, peak, counts);
    if (sweep == MAP_CODES) {
        store_output(job, site.output, codes_of(job, power, scale), 0, count);
        return;
    }
    uint values[LANES], halvings[LANES];
    STORE(private, uint, values, sweep == FIND_PEAK ? keys & counts : power.digits);
    STORE(private, uint, halvings, HALVINGS_OF(power));
    FOR_EACH_IN_ARRAY (lane, LANES) {
        const ulong before = found[lane % SLOT_LANES];
        found[lane % SLOT_LANES] = sweep == FIND_PEAK
                                       ? MAX((uint)before, values[lane])
                                       : before + TERM_OF((ulong)values[lane], halvings[lane]);
    }
}

/* Sets `found` to this member's peak or sum for each of the slot's rows. */
INLINE void sweep_part(const job_t *job, seat_t seat, int sweep, ulong *found, whole_t peak,
                       VECTOR(int) scale)
{
    FOR_EACH_IN_ARRAY (row, SLOT_LANES)
        found[row] = 0;
    ROLLED
    for (IDX first = seat.first; first < seat.end; first += SEVERAL * TEAM) {
        raw_t raws[SEVERAL];
        int count;
        LOAD_BATCH(raws, count, first, TEAM, seat.end, PLACE_OF_STEP);
        hold_loads(job, raws, SEVERAL);
        ROLLED
        for (int i = 0; i < count; i++) {
            visit(job, sweep, found, peak, scale, SITE_OF_STEP(first + i * TEAM),
                  raw_elements(raws[0]), raw_mask(raws[0]), LANES);
            FOR_EACH (next, SEVERAL - 1)
                raws[next] = raws[next + 1];
        }
    }
    FOR_EACH_EDGE (edge) {
        const range_t range = edge_of(job, seat, edge);
        const int count = (int)MIN(range.end - range.begin, LANES - 1);
        const site_t site = moved(job, seat.slot.site, range.begin);
        if (count > 0)
            visit(job, sweep, found, peak, scale, site, load_input(job, site.input, count),
                  load_mask(job, site.input, count), count);
    }
}

/* Gives every member the team's peaks or sums. */
INLINE void pool_findings(const job_t *job, seat_t seat, int sweep, ulong *found)
{
    local ulong *mine = (local ulong *)job->shared_lanes + get_local_id(0);
    const int spacing = ALONG_ROWS ? 1 : (int)BLOCK;
    for (int distance = 1; distance < TEAM; distance *= 2) {
        FOR_EACH_IN_ARRAY (row, SLOT_LANES)
            mine[row * GROUP] = found[row];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_IN_ARRAY (row, SLOT_LANES) {
            const ulong other =
                mine[row * GROUP + (seat.member & distance ? -distance : distance) * spacing];
            found[row] =
                sweep == FIND_PEAK ? MAX((uint)found[row], (uint)other) : found[row] + other;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void normalize_rows_skeleton(const job_t *job)
{
    const seat_t seat = take_seat(job);
    ulong found[SLOT_LANES];
    uint peaks[LANES];
    int scales[LANES];
    sweep_part(job, seat, FIND_PEAK, found, SPLAT(uint, 0), SPLAT(int, 0));
    pool_findings(job, seat, FIND_PEAK, found);
    FOR_EACH_IN_ARRAY (lane, LANES)
        peaks[lane] = (uint)found[lane % SLOT_LANES];
    const whole_t peak = LOAD(private, uint, peaks);
    sweep_part(job, seat, ADD_POWERS, found, peak, SPLAT(int, 0));
    pool_findings(job, seat, ADD_POWERS, found);
    FOR_EACH_IN_ARRAY (lane, LANES)
        scales[lane] = lane < SLOT_LANES ? scale_of(job, found[lane % SLOT_LANES]) : scales[0];
    sweep_part(job, seat, MAP_CODES, found, peak, LOAD(private, int, scales));
}

KERNEL(normalize_rows, GROUP, CEIL_DIV(GROUP *SLOT_LANES * 2, LANES))
