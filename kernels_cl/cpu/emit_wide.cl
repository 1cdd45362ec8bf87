/* A strip's output row, where a pixel fills at least one vector. */

INLINE void emit_row(const job_t *job, strip_t strip, taps_t rows, IDX first_pixel)
{
    for (IDX column = 0; column < strip.columns; column++) {
        const window_t window = {strip.image, strip.depth, rows, width_taps(strip.column + column)};
        const tally_t tally = window_tally(window);
        for (IDX vector = 0; vector < CEIL_DIV(STRIP_CHANNELS, LANES); vector++) {
            const IDX at = STRIP_CHANNELS % LANES ? MIN(vector * LANES, STRIP_CHANNELS - LANES)
                                                  : vector * LANES;
            if (PREFETCH_BYTES > 1)
                PREFETCH(job->output + (first_pixel + column + W_OUT) * OUT_PITCH + strip.channel +
                         at);
            emit(job, fold_across(job, 0, column * W_STRIDE * STRIP_CHANNELS + at), tally,
                 strip.image, first_pixel + column, strip.channel + at, LANES);
        }
    }
}
