/* A work-item for each vector of the output, with neighbours on neighbouring channels. */

INLINE void pool_skeleton(const job_t *job)
{
    const IDX item = item_index(), pixel = item / VECTORS, channel = item % VECTORS * LANES;
    const window_t window = window_of(pixel);
    if (window.image >= job->arguments.outer)
        return;
    acc_t acc = acc_identity();
    FOR_EACH_TAP (D, d, window.d.count)
        FOR_EACH_TAP (H, h, window.h.count)
            FOR_EACH_TAP (W, w, window.w.count)
                acc = acc_combine(
                    acc, read_pixel(job, window.image, tap_position(window, d, h, w), channel));
    emit(job, acc, window_tally(window), window.image, pixel, channel, LANES);
}

KERNEL(pool, GROUP, 1)
