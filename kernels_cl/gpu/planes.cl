/* Windows over images whose rows are not whole vectors. Each lane is another image, a share of the
 * batch further on, so the windows of a vector's lanes are alike.
 *
 * A work-item makes a tile of TILE_H results, one above the other. A work-group makes IMAGES_EACH
 * whole images in each lane, or else TILES_EACH tiles of one of them. It copies the SPAN elements
 * behind those to local memory, by aligned vectors, and turns them there so that a vector holds one
 * element of each lane. A site is one channel of one image.
 *
 * Needs GROUP and TILE_H; PIXEL, the real channels; COPIES, the vectors that a work-item copies.
 * The sizes are those above, ELEMENTS, ALL_IMAGES, IMAGES_APART from lane to lane, TILES_DOWN, and
 * IMAGE_TILES and CHUNKS in an image. */

#define COPIERS (GROUP / LANES)
#define ROOM (COPIES * GROUP) /* elements, for each lane */

#define STAGED(at) ((local uint4 *)job->shared + (at))

/* Where a lane's elements begin. They lie in its room as far past a vector as in the input. */
#define LANE_START(start, lane) ((start) + (IDX)(lane)*IN_STEP)

INLINE void copy_lanes(const job_t *job, IDX start)
{
    const int lane = (int)get_local_id(0) / COPIERS, copier = (int)get_local_id(0) % COPIERS;
    const IDX begin = LANE_START(start, lane), base = begin & -LANES;
    const IDX end = MIN(begin + SPAN, ELEMENTS), whole = job->aligned ? ELEMENTS & -LANES : 0;
    const IDX last = MIN((end - 1) & -LANES, whole - LANES);
    if (job->aligned && base <= last) {
        uint loaded[COPIES][4], bits = 0;
        FOR_EACH (i, COPIES) {
            LOAD_INPUT_WORDS(job, MIN(base + (copier + i * COPIERS) * LANES, last), loaded[i], 16);
            bits |= loaded[i][0];
        }
        HOLD_LOADS(job, bits);
        FOR_EACH (i, COPIES)
            if (base + (copier + i * COPIERS) * LANES <= last)
                store_words_local(STAGED(lane * (ROOM / LANES) + copier + i * COPIERS), loaded[i],
                                  16);
    }
    ROLLED
    for (IDX at = MAX(begin, whole) + copier; at < end; at += COPIERS)
        ((local ELEM *)job->shared)[lane * ROOM + (at - base)] =
            FIRST_LANE(load_input(job, (place_t)at, 1));
}

/* In place: every vector is gathered before any is written. Those past the span mean nothing, and
 * the last of them reach into one more vector. */
INLINE void turn_lanes(const job_t *job, IDX start)
{
    const int item = (int)get_local_id(0);
    uint turned[COPIES][4] = {{0}};
    FOR_EACH (lane, LANES) {
        const local BITS_OF(ELEM) *mine = (const local BITS_OF(ELEM) *)job->shared + item +
                                          (int)(LANE_START(start, lane) & (LANES - 1));
        FOR_EACH (i, COPIES) {
            const BITS_OF(ELEM) bits = mine[lane * ROOM + i * GROUP];
            turned[i][lane * ELEM_BYTES / 4] |= (uint)bits << lane * ELEM_BYTES % 4 * 8;
            if (ELEM_BYTES == 8)
                turned[i][2 * lane + 1 & 3] = (uint)((ulong)bits >> 32);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH (i, COPIES)
        store_words_local(STAGED(item + i * GROUP), turned[i], 16);
}

/* Counts through the tiles in the order of memory, and gives each one's first result. */
INLINE pixel_t tile_at(const job_t *job, IDX flat)
{
    const IDX pixels = flat / PIXEL, row = DIV(pixels, W_OUT), slice = DIV(row, TILES_DOWN);
    const pixel_t pixel = {DIV(slice, D_OUT) * PIXEL + flat % PIXEL, MOD(slice, D_OUT),
                           MOD(row, TILES_DOWN) * TILE_H, MOD(pixels, W_OUT)};
    return pixel;
}

INLINE place_t corner_of(const job_t *job, site_t image, window_t window)
{
    return image.input + offset_of(job, window.d.first, window.h.first, window.w.first);
}

/* What is staged: the input's elements from `start` on, in the first `lanes` lanes. */
typedef struct {
    IDX start, lanes;
} stage_t;

/* Folds into `part` the taps of row y of plane z. */
INLINE part_t fold_row(const job_t *job, stage_t stage, site_t image, IDX z, IDX y, taps_t across,
                       part_t part)
{
    const place_t row = image.input + offset_of(job, z, y, across.first);
    const local uint4 *staged = STAGED((int)(IN_INPUT(row) - stage.start));
    FOR_EACH_TAP (W, w, across.count) {
        raw_t raw;
        load_words_local(raw.word, staged + w * PIXEL, 16);
#if HAS_MASK
        raw.mask =
            CONVERT(MASK_LANE, load_mask(job, row + offset_of(job, 0, 0, w), (int)stage.lanes));
#endif
        const POSITION position = position_of(job, z, y, across.first + w);
        part = part_combine(part, part_of(job, raw, SPLAT(POSITION, position), true));
    }
    hold_part(job, part);
    return part;
}

INLINE void fold_tile(const job_t *job, stage_t stage, site_t image, pixel_t corner, part_t *parts)
{
    const window_t window = window_of(job, corner);
    FOR_EACH (i, TILE_H)
        parts[i] = part_identity();
#if TILE_H == 1
    FOR_EACH_TAP (D, d, window.d.count)
        FOR_EACH_TAP (H, h, window.h.count)
            parts[0] = fold_row(job, stage, image, window.d.first + d, window.h.first + h, window.w,
                                parts[0]);
#else
    ROLLED
    for (IDX z = window.d.first; z < window.d.first + window.d.count; z++) {
        FOR_EACH_IN_ARRAY (line, LINES(H)) {
            const IDX y = PIXEL_OF(H, corner.h, (int)line);
            if (y < 0 || y >= H_IN)
                continue;
            const part_t row = fold_row(job, stage, image, z, y, window.w, part_identity());
            FOR_EACH (i, TILE_H)
                if (HOLDS(H, i, (int)line))
                    parts[i] = part_combine(parts[i], row);
        }
    }
#endif
}

INLINE void pool_skeleton(const job_t *job)
{
    const IDX first_image = DIV(group_index(), CHUNKS) * IMAGES_EACH;
    const IDX first = first_image * IMAGE_TILES + MOD(group_index(), CHUNKS) * TILES_EACH;
    const IDX end =
        MIN(first + TILES_EACH, MIN(first_image + IMAGES_EACH, IMAGES / PIXEL) * IMAGE_TILES);
    const pixel_t leader = tile_at(job, first);
    const IDX start = IN_INPUT(corner_of(job, site_of(job, leader.image), window_of(job, leader)));
    if (first < end)
        copy_lanes(job, start);
    barrier(CLK_LOCAL_MEM_FENCE);
    turn_lanes(job, start);
    barrier(CLK_LOCAL_MEM_FENCE);

    ROLLED
    for (IDX flat = first + (IDX)get_local_id(0); flat < end; flat += GROUP) {
        const pixel_t corner = tile_at(job, flat);
        const site_t image = site_of(job, corner.image);
        const stage_t stage = {start, DIV(ALL_IMAGES - 1 - corner.image / PIXEL, IMAGES_APART) + 1};
        part_t parts[TILE_H];
        fold_tile(job, stage, image, corner, parts);
        FOR_EACH_IN_ARRAY (i, TILE_H) {
            const pixel_t pixel = {corner.image, corner.d, corner.h + (int)i, corner.w};
            if (i == 0 || pixel.h < H_OUT)
                emit(job, acc_of_part(job, parts[i]), window_tally(window_of(job, pixel)), image,
                     pixel, 0, 0, (int)stage.lanes);
        }
        mend(job, image, corner, TILE_H, 1, 0, (int)stage.lanes);
    }
}

KERNEL(pool, GROUP, CEIL_DIV(16 * (ROOM + 1), sizeof(acc_t)))
