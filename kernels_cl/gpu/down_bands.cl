/* The way down of lines.cl for short, evenly spaced windows. A work-item folds one column of
 * vectors for a whole band, and loads each row behind it once. */

/* `top` and `positions` are those of a plane's first row, and `h` is the band's first. */
INLINE void fold_rows(const job_t *job, place_t top, position_t positions, IDX h, part_t *parts)
{
    raw_t raws[LINES(H)];
    FOR_EACH (line, LINES(H))
        raws[line] = raw_load(job, top + NEAREST(H, PIXEL_OF(H, h, line)) * H_PITCH);
    hold_loads(job, raws, LINES(H));
    FOR_EACH_IN_ARRAY (line, LINES(H)) {
        const IDX y = PIXEL_OF(H, h, (int)line);
        const part_t part = part_of(
            job, raws[line], positions + position_of(job, 0, NEAREST(H, y), 0), COUNTS(H, y));
        FOR_EACH (i, TILE_H)
            if (HOLDS(H, i, (int)line))
                parts[i] =
                    D_EXISTS || TAP_OF(H, i, (int)line) ? part_combine(parts[i], part) : part;
    }
}

INLINE void fold_down(const job_t *job, IDX first_band, IDX bands, IDX first_element)
{
    const IDX band = DIV((int)get_local_id(0), LINE_VECTORS),
              vector = MOD((int)get_local_id(0), LINE_VECTORS), at = first_element + vector * LANES;
    if (band >= bands)
        return;
    const pixel_t pixel = start_of_band(job, first_band + band);
    const place_t column = site_of(job, pixel.image).input + at * LANE_STRIDE;
    const position_t columns = (LANE_NUMBERS(POSITION) + (POSITION)at) / (POSITION)CHANNELS;
    const taps_t depth = depth_taps(job, pixel.d);
    part_t parts[TILE_H];
    FOR_EACH (i, TILE_H)
        parts[i] = part_identity();
    ROLLED
    for (IDX d = 0; d < depth.count && at >= 0 && at < W_IN * CHANNELS; d++) {
        const IDX z = depth.first + d * D_DILATION;
        fold_rows(job, column + z * D_PITCH,
                  columns * (POSITION)W_WEIGHT + position_of(job, z, 0, 0), pixel.h, parts);
    }
    FOR_EACH (i, TILE_H)
        acc_keep_local(job->shared + (band * TILE_H + i) * LINE_VECTORS + vector,
                       acc_of_part(job, parts[i]));
}

KERNEL(pool, GROUP, TILE_H *GROUP)
