/* Windows over a few channels, with vectors along the width. A work-group makes TILE_COLUMNS
 * columns of TILE_BANDS bands of TILE_H output rows, which may belong to several images. First its
 * work-items fold whole vectors of the input's rows down, into a line of local memory for each
 * output row: see down_bands.cl and down_rows.cl. The padding gets the identity. Then each lane of
 * an output vector folds its own taps across a line.
 *
 * Needs GROUP and TILE_H; the other sizes above; MARGIN, the elements of a line before its first
 * tap; BANDS_DOWN and TILES_ACROSS; and the vectors of a line, LINE_VECTORS, and of a tile's row of
 * outputs, OUT_VECTORS. */

#define BANDS (IMAGES * D_OUT * BANDS_DOWN)

INLINE pixel_t start_of_band(const job_t *job, IDX band)
{
    const IDX slice = DIV(band, BANDS_DOWN);
    const pixel_t pixel = {DIV(slice, D_OUT), MOD(slice, D_OUT), MOD(band, BANDS_DOWN) * TILE_H, 0};
    return pixel;
}

/* Fills the lines, whose first vectors are those at `first_element` of the input's rows. */
INLINE void fold_down(const job_t *job, IDX first_band, IDX bands, IDX first_element);

/* The results, from element `at` on, of the line that starts at accumulator `line`. `taps` are each
 * lane's. */
INLINE acc_t fold_across(const job_t *job, int line, uint at, const taps_t *taps)
{
    acc_t acc = acc_identity();
    FOR_EACH_TAP (W, tap, W_KERNEL) {
        int places[LANES];
        WORK counts[LANES];
        FOR_EACH (lane, LANES) {
            const int column = (at + lane) / CHANNELS, element = (int)at + lane;
            const IDX x = W_ADAPTIVE ? taps[lane].first + MIN(tap, taps[lane].count - 1)
                                     : column * W_STRIDE + tap * W_DILATION;
            places[lane] = (int)(MARGIN + (x - column) * CHANNELS + element);
            counts[lane] = !W_ADAPTIVE || IDEMPOTENT || tap < taps[lane].count;
        }
        const acc_t next = acc_where(acc_gathered(job, line, places), LOAD(private, WORK, counts));
        acc = !W_ADAPTIVE && tap == 0 ? next : acc_combine(acc, next);
    }
    return acc;
}

INLINE void emit_vector(const job_t *job, int line, pixel_t pixel, uint at)
{
    const window_t window = window_of(job, pixel);
    taps_t taps[LANES];
    COUNT counts[LANES], counted[LANES];
    FOR_EACH (lane, LANES) {
        taps[lane] = width_taps(job, MIN(pixel.w + (IDX)((at + lane) / CHANNELS), W_OUT - 1));
        counts[lane] = taps[lane].count;
        counted[lane] = taps[lane].counted;
    }
    tally_t tally =
        tally_of((COUNT)window.d.count * window.h.count, window.d.counted * window.h.counted);
    tally.elements *= LOAD(private, COUNT, counts);
    tally.divisor *= LOAD(private, COUNT, counted);
    tally.is_uniform = !W_PADDED && !W_ADAPTIVE;
    const int lanes = (int)MIN((W_OUT - pixel.w) * CHANNELS - (IDX)at, LANES);
    const site_t image = site_of(job, pixel.image);
    if (lanes > 0)
        emit(job, fold_across(job, line, at, taps), tally, image, pixel, at, 0, lanes);
    mend(job, image, pixel, 1, 1, at, lanes);
}

INLINE void pool_skeleton(const job_t *job)
{
    const IDX first_band = DIV(group_index(), TILES_ACROSS) * TILE_BANDS;
    const IDX column = MOD(group_index(), TILES_ACROSS) * TILE_COLUMNS;
    const IDX bands = MIN(BANDS - first_band, TILE_BANDS);
    fold_down(job, first_band, bands, (column * W_STRIDE - W_BEFORE) * CHANNELS - MARGIN);
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED
    for (int entry = (int)get_local_id(0); entry < bands * TILE_H * OUT_VECTORS; entry += GROUP) {
        const uint line = DIV(entry, OUT_VECTORS);
        pixel_t pixel = start_of_band(job, first_band + (int)(line / TILE_H));
        pixel.h += (int)(line % TILE_H), pixel.w = column;
        if (pixel.h < H_OUT)
            emit_vector(job, (int)line * (int)LINE_VECTORS, pixel,
                        (uint)MOD(entry, OUT_VECTORS) * LANES);
    }
}
