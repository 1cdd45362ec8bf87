/* Wide windows over a few channels. A team takes each output pixel, and its members take turns over
 * the cycles (see cycles.cl) that the window's rows touch. Lanes outside the window do not count.
 * Rows are whole cycles, and windows have no gaps along them. */

INLINE void pool_skeleton(const job_t *job)
{
    const seat_t seat = my_seat(job);
    const pixel_t pixel = pixel_at(job, group_index() * BLOCK + seat.team);
    const bool works = pixel.image < IMAGES && seat.member < TEAM;
    const site_t image = site_of(job, pixel.image);
    const window_t window = window_of(job, pixel);
    const position_t pixels = pixels_of_lanes(job, seat);
    const IDX first_cycle = window.w.first / CYCLE_PIXELS;
    const IDX cycles = CEIL_DIV(window.w.first + window.w.count, CYCLE_PIXELS) - first_cycle;
    const IDX steps = works ? window.d.count * window.h.count * cycles : 0;

    acc_t acc = acc_identity();
    for (IDX first = seat.member; first < steps; first += SEVERAL * TEAM) {
        raw_t raws[SEVERAL];
        spot_t spots[SEVERAL];
        FOR_EACH (i, SEVERAL) {
            spot_t spot = spot_in(window, MIN(first + i * TEAM, steps - 1), cycles);
            spot.x = (first_cycle + spot.x) * CYCLE_PIXELS;
            raws[i] = raw_load(job, image.input + offset_of(job, spot.z, spot.y, spot.x) +
                                        (IDX)seat.vector * LANES * LANE_STRIDE);
            spots[i] = spot;
        }
        FOR_EACH (i, SEVERAL) {
            const spot_t spot = spots[i];
            const position_t positions =
                pixels * (POSITION)W_WEIGHT + position_of(job, spot.z, spot.y, spot.x);
            const position_t tap = pixels + (POSITION)(spot.x - window.w.first);
            const POSITION taps = first + i * TEAM < steps ? (POSITION)window.w.count : 0;
            acc = acc_combine(acc, acc_where(acc_of_raw(job, raws[i], positions),
                                             CONVERT(WORK, (tap >= (POSITION)0) & (tap < taps))));
        }
    }
    const int channel = seat.vector * LANES, lanes = MIN(CHANNELS - channel, LANES);
    acc = fold_team(job, acc, seat.member, (int)TEAM, (int)CYCLE);
    acc = fold_cycles(job, acc, seat, channel);
    if (works && finishes(job, seat))
        emit(job, acc, window_tally(window), image, pixel, channel, 0, lanes);
    mend(job, image, pixel, 1, 1, channel, lanes);
}

KERNEL(pool, GROUP, GROUP)
