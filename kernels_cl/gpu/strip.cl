/* Small windows, in registers. A work-item makes TILE_H x TILE_W neighbouring outputs of one vector
 * of channels. It loads each pixel behind them once, SEVERAL ahead, folds each row across, and
 * hands that to the outputs whose windows hold the row. BLOCK vectors of a pixel go to neighbouring
 * work-items, and then the next columns, so that what the windows share is in one compute unit's
 * cache.
 *
 * EACH_LOAD(F) and EACH_OUTPUT(F) are F(0) F(1) and so on: a compiler may unroll such long
 * loops too late to keep their arrays in registers. Also needs GROUP, TILE_H, TILE_W and BLOCK;
 * TILES_DOWN and TILES_ACROSS. */

#define LOADS (LINES(H) * LINES(W))

/* Rows are read from the outside in. Those that the tiles above and below read too are then read by
 * all at about the same time, and come from memory once. */
INLINE int row_of_load(int load)
{
    const int turn = load / LINES(W);
    return !OVERLAPS(H) ? turn : turn % 2 ? LINES(H) - 1 - turn / 2 : turn / 2;
}

/* A plane of the input while it is folded. */
typedef struct {
    place_t start;
    IDX z;
    pixel_t corner;
} plane_t;

INLINE raw_t load_pixel(const job_t *job, plane_t plane, int load)
{
    const IDX y = PIXEL_OF(H, plane.corner.h, row_of_load(load));
    const IDX x = PIXEL_OF(W, plane.corner.w, load % LINES(W));
    return raw_load(job, plane.start + offset_of(job, plane.z, NEAREST(H, y), NEAREST(W, x)));
}

/* Whether `row` is the first of the output's to be read. */
INLINE bool begins(int output, int row)
{
    const int top = output * LINES_APART(H), bottom = top + H_KERNEL - 1;
    return !D_EXISTS && row == (!OVERLAPS(H) || top <= LINES(H) - 1 - bottom ? top : bottom);
}

/* Folds a load, and issues another in its place. `across` holds the folds of the row being read. */
INLINE void fold_load(const job_t *job, plane_t plane, int load, raw_t *raws, part_t *across,
                      part_t *outputs)
{
    const int row = row_of_load(load), column = load % LINES(W);
    const IDX y = PIXEL_OF(H, plane.corner.h, row), x = PIXEL_OF(W, plane.corner.w, column);
    const POSITION position = position_of(job, plane.z, NEAREST(H, y), NEAREST(W, x));
    const part_t part =
        part_of(job, raws[load % SEVERAL], SPLAT(POSITION, position), COUNTS(H, y) & COUNTS(W, x));
    if (load + SEVERAL < LOADS)
        raws[load % SEVERAL] = load_pixel(job, plane, load + SEVERAL);
    FOR_EACH (w, TILE_W)
        if (HOLDS(W, w, column))
            across[w] = TAP_OF(W, w, column) ? part_combine(across[w], part) : part;
    FOR_EACH (i, TILE_H * TILE_W)
        if (column == LINES(W) - 1 && HOLDS(H, i / TILE_W, row))
            outputs[i] = begins(i / TILE_W, row) ? across[i % TILE_W]
                                                 : part_combine(outputs[i], across[i % TILE_W]);
    /* Each row is folded in its turn, so that its loads need not be kept. */
    if (column == LINES(W) - 1 && load + 1 < LOADS)
        FOR_EACH (i, TILE_H * TILE_W)
            hold_part(job, outputs[i]);
}

#define FOLD_LOAD(load) fold_load(job, plane, load, raws, across, outputs);

INLINE void fold_plane(const job_t *job, plane_t plane, part_t *outputs)
{
    raw_t raws[SEVERAL];
    part_t across[TILE_W];
    FOR_EACH (load, MIN(SEVERAL, LOADS))
        raws[load] = load_pixel(job, plane, load);
    hold_loads(job, raws, MIN(SEVERAL, LOADS));
    EACH_LOAD(FOLD_LOAD);
}

INLINE void emit_output(const job_t *job, site_t image, pixel_t corner, IDX channel, int i,
                        part_t part)
{
    const pixel_t pixel = {corner.image, corner.d, corner.h + i / TILE_W, corner.w + i % TILE_W};
    if ((i < TILE_W || pixel.h < H_OUT) && (i % TILE_W == 0 || pixel.w < W_OUT))
        emit(job, acc_of_part(job, part), window_tally(window_of(job, pixel)), image, pixel,
             channel, 0, LANES);
}

#define EMIT_OUTPUT(i) emit_output(job, image, corner, channel, i, parts[i]);

INLINE void pool_skeleton(const job_t *job)
{
    const JOIN(u, IDX) item = item_index(), block = item / BLOCK, band = DIV(block, TILES_ACROSS);
    const IDX channel = (band % (VECTORS / BLOCK) * BLOCK + item % BLOCK) * LANES;
    const IDX strip = band / (VECTORS / BLOCK), slice = DIV(strip, TILES_DOWN);
    const pixel_t corner = {DIV(slice, D_OUT), MOD(slice, D_OUT), MOD(strip, TILES_DOWN) * TILE_H,
                            MOD(block, TILES_ACROSS) * TILE_W};
    if (corner.image >= IMAGES)
        return;
    const site_t image = site_of(job, corner.image);
    const taps_t depth = depth_taps(job, corner.d);

    part_t parts[TILE_H * TILE_W];
    FOR_EACH (i, TILE_H * TILE_W)
        parts[i] = part_identity();
    ROLLED
    for (IDX d = 0; d < depth.count; d++) {
        const plane_t plane = {image.input + channel * LANE_STRIDE, depth.first + d * D_DILATION,
                               corner};
        fold_plane(job, plane, parts);
    }

    EACH_OUTPUT(EMIT_OUTPUT);
    mend(job, image, corner, TILE_H, TILE_W, channel, LANES);
}

KERNEL(pool, GROUP, 1)
