/* Output pixels straight from their windows. A window is read in bands of BAND rows, each from left
 * to right across BLOCK vectors of channels, so that memory is read in a few long streams. UNROLL
 * whole windows side by side share the folds of their common columns. */

#define FOR_EACH_PIXEL(i, pixels) SHORT_LOOP(i, UNROLL, pixels)

/* The last vector moves back to end at the last channel. */
INLINE IDX channel_of(IDX vector)
{
    return CHANNELS % (BLOCK * LANES) ? MIN(vector * LANES, CHANNELS - LANES) : vector * LANES;
}

/* The band from row h down, `x` pixels right of the window's corner. */
INLINE acc_t fold_column(const job_t *job, window_t window, const global ELEM *corner, IDX d, IDX h,
                         IDX x, bool is_new)
{
    acc_t acc = acc_identity();
    UNROLLED
    for (int row = 0; row < BAND; row++) {
        if (h + row >= window.h.count)
            continue;
        const IDX step = (d * D_DILATION * H_IN + (h + row) * H_DILATION) * W_IN + x;
        /* Earlier windows have already brought the other taps in. */
        if (is_new && (H_ADAPTIVE || h + row + H_STRIDE >= window.h.count))
            read_ahead(corner + step * IN_PITCH);
        acc = acc_combine(acc, read(job, corner + step * IN_PITCH,
                                    SPLAT(POSITION, tap_position(window, 0, 0, 0) + step)));
    }
    return acc;
}

INLINE void fold_band(const job_t *job, window_t window, int pixels, IDX vector, IDX d, IDX h,
                      acc_t acc[BLOCK][UNROLL])
{
    const global ELEM *corner = pixel_address(job, window.image, tap_position(window, 0, 0, 0));
    for (int b = 0; b < BLOCK; b++)
        FOR_EACH_PIXEL (i, pixels)
            acc[b][i] = acc_identity();
    FOR_EACH_TAP (W, w, window.w.count) {
        const bool is_new = W_ADAPTIVE || w + W_STRIDE >= window.w.count;
        for (int b = 0; b < BLOCK; b++)
            FOR_EACH_PIXEL (i, pixels)
                acc[b][i] = acc_combine(acc[b][i],
                                        fold_column(job, window, corner + channel_of(vector + b), d,
                                                    h, i * W_STRIDE + w * W_DILATION, is_new));
    }
}

/* Each band is folded apart, which keeps a float sum's chain of additions short. */
INLINE void fold_windows(const job_t *job, window_t window, int pixels, IDX vector,
                         acc_t acc[BLOCK][UNROLL])
{
    if (D_KERNEL == 1 && H_KERNEL == BAND) {
        fold_band(job, window, pixels, vector, 0, 0, acc);
        return;
    }
    for (int b = 0; b < BLOCK; b++)
        FOR_EACH_PIXEL (i, pixels)
            acc[b][i] = acc_identity();
    FOR_EACH_TAP (D, d, window.d.count) {
        for (IDX h = 0; h < (H_KERNEL == BAND ? 1 : window.h.count); h += BAND) {
            acc_t band[BLOCK][UNROLL];
            fold_band(job, window, pixels, vector, d, h, band);
            for (int b = 0; b < BLOCK; b++)
                FOR_EACH_PIXEL (i, pixels)
                    acc[b][i] = acc_combine(acc[b][i], band[b][i]);
        }
    }
}

INLINE void pool_pixels(const job_t *job, window_t window, IDX pixel, int pixels)
{

    for (IDX vector = 0; vector < VECTORS; vector += BLOCK) {
        acc_t acc[BLOCK][UNROLL];
        fold_windows(job, window, pixels, vector, acc);
        for (int b = 0; b < BLOCK; b++) {
            FOR_EACH_PIXEL (i, pixels) {
                read_ahead(job->output + (pixel + i) * OUT_PITCH + channel_of(vector + b));
                emit(job, acc[b][i], window_tally(window), window.image, pixel + i,
                     channel_of(vector + b), LANES);
            }
        }
    }
}

INLINE void pool_skeleton(const job_t *job)
{
    const share_t share = share_of((IDX)job->arguments.outer * D_OUT * H_OUT * W_OUT);
    for (IDX pixel = share.first; pixel < share.end;) {
        window_t window = window_of(pixel);
        const IDX row_start = pixel - pixel % W_OUT, row_end = MIN(row_start + W_OUT, share.end);
        for (; pixel < row_end; pixel++) {
            window.w = width_taps(pixel - row_start);
            if (window.d.count < D_KERNEL || window.h.count < H_KERNEL ||
                window.w.count < W_KERNEL) {
                pool_pixels(job, window, pixel, 1);
                continue;
            }
            /* Restated, so that these copies of the loops are compiled for constants. */
            window_t whole = window;
            whole.d.count = D_KERNEL;
            whole.h.count = H_KERNEL;
            whole.w.count = W_KERNEL;
            if (!COUNTS_PADDING) {
                whole.d.counted = D_KERNEL;
                whole.h.counted = H_KERNEL;
                whole.w.counted = W_KERNEL;
            }
            const taps_t last = width_taps(pixel - row_start + UNROLL - 1);
            if (UNROLL > 1 && pixel + UNROLL <= row_end && last.count == W_KERNEL &&
                last.counted == window.w.counted) {
                pool_pixels(job, whole, pixel, UNROLL);
                pixel += UNROLL - 1;
            } else {
                pool_pixels(job, whole, pixel, 1);
            }
        }
    }
}

KERNEL(pool, 1, 1)
