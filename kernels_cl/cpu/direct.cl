/* Each output pixel straight from its window, BLOCK vectors of channels at a time. The last vector
 * moves back to end at the last channel. */

INLINE IDX channel_of(IDX vector)
{
    return CHANNELS % (BLOCK * LANES) ? MIN(vector * LANES, CHANNELS - LANES) : vector * LANES;
}

INLINE void pool_pixel(const job_t *job, window_t window, IDX pixel)
{
    const tally_t tally = window_tally(window);
    for (IDX vector = 0; vector < VECTORS; vector += BLOCK) {
        acc_t acc[BLOCK];
        for (int b = 0; b < BLOCK; b++)
            acc[b] = acc_identity();
        FOR_EACH_TAP (D, d, window.d.count) {
            FOR_EACH_TAP (H, h, window.h.count) {
                for (int b = 0; b < BLOCK; b++) {
                    const IDX channel = channel_of(vector + b);
                    acc_t row = acc_identity();
                    FOR_EACH_TAP (W, w, window.w.count) {
                        const IDX position = tap_position(window, d, h, w);
                        /* Earlier windows have already brought the other taps in. */
                        if (h + H_STRIDE >= window.h.count && w + W_STRIDE >= window.w.count)
                            read_ahead(pixel_address(job, window.image, position) + channel);
                        row = acc_combine(row, read_pixel(job, window.image, position, channel));
                    }
                    acc[b] = acc_combine(acc[b], row);
                }
            }
        }
        for (int b = 0; b < BLOCK; b++) {
            read_ahead(job->output + pixel * OUT_PITCH + channel_of(vector + b));
            emit(job, acc[b], tally, window.image, pixel, channel_of(vector + b), LANES);
        }
    }
}

INLINE void pool_skeleton(const job_t *job)
{
    const IDX end = end_of_tasks(job, (IDX)job->arguments.outer * D_OUT * H_OUT * W_OUT);
    for (IDX pixel = first_task(job); pixel < end;) {
        window_t window = window_of(pixel);
        for (IDX column = pixel % W_OUT; column < W_OUT && pixel < end; column++, pixel++) {
            window.w = width_taps(column);
            if (window.d.count == D_KERNEL && window.h.count == H_KERNEL &&
                window.w.count == W_KERNEL) {
                /* Restated, so that this copy of the loops is compiled for constants. */
                window_t whole = window;
                whole.d.count = D_KERNEL;
                whole.h.count = H_KERNEL;
                whole.w.count = W_KERNEL;
                pool_pixel(job, whole, pixel);
            } else {
                pool_pixel(job, window, pixel);
            }
        }
    }
}

KERNEL(pool, 1, 1)
