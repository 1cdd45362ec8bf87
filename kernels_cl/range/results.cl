/* A skeleton with windows stores its results as they come, and then calls `mend` on them. The slow
 * sum so stays out of the loops that are unrolled. */

/* No sum of values, squares or cubes leaves the range if its largest lies between these. */
#define LEAST_ORDINARY 0x1p-20f
#define MOST_ORDINARY 0x1p30f

INLINE void mend_result(const job_t *job, site_t image, pixel_t pixel, IDX channel)
{
    const REAL peak = resum(job, image, pixel, channel, 0).peak;
    if (peak == 0 || (peak >= LEAST_ORDINARY && peak <= MOST_ORDINARY))
        return;
    const REAL unit = FIRST_LANE(unit_for_peak(SPLAT(REAL, peak)));
    store_output(job, output_offset_of(job, image, pixel, channel),
                 finish_again(job, pixel, resum(job, image, pixel, channel, unit), unit), 0, 1);
}

/* If any doubt was noted since the last call, mends `count` results from `channel` on, in each
 * pixel of a tile. They may run on into the next pixels, and the tile may overhang the edges. */
INLINE void mend(const job_t *job, site_t image, pixel_t corner, IDX rows, IDX columns, IDX channel,
                 IDX count)
{
    if (!RARELY(*job->has_doubts))
        return;
    *job->has_doubts = false;
    pixel_t pixel = corner;
    ROLLED
    for (; pixel.h < MIN(corner.h + rows, RESULT_ROWS); pixel.h++) {
        ROLLED
        for (IDX column = corner.w; column < corner.w + columns; column++) {
            ROLLED
            for (IDX at = channel; at < channel + count; at++) {
                pixel.w = column + at / CHANNELS;
                if (pixel.w < RESULT_COLUMNS)
                    mend_result(job, image, pixel, at % CHANNELS);
            }
        }
    }
}
