/* The way down of lines.cl for any windows. Bands are single rows, and each work-item folds SEVERAL
 * vectors of any lines, TAPS_TOGETHER rows at a time. */

/* A vector's way down the rows of its window. */
typedef struct {
    IDX at;
    taps_t d, h;
    IDX is_inside; /* no padding: see compilers/portable.cl */
} descent_t;

INLINE descent_t descent_of(const job_t *job, IDX first_row, IDX first_element, int entry,
                            place_t *top)
{
    const IDX line = DIV(entry, LINE_VECTORS),
              at = first_element + MOD(entry, LINE_VECTORS) * LANES;
    const pixel_t pixel = start_of_band(job, MIN(first_row + MIN(line, TILE_BANDS - 1), BANDS - 1));
    const IDX nearest = MAX(MIN(at, W_IN * CHANNELS - LANES), 0);
    *top = site_of(job, pixel.image).input + nearest * LANE_STRIDE;
    const descent_t descent = {nearest, depth_taps(job, pixel.d), height_taps(job, pixel.h),
                               at == nearest};
    return descent;
}

INLINE void fold_down(const job_t *job, IDX first_row, IDX rows, IDX first_element)
{
    if (rows <= 0)
        return;
    descent_t descents[SEVERAL];
    place_t tops[SEVERAL];
    part_t parts[SEVERAL];
    FOR_EACH (i, SEVERAL) {
        descents[i] =
            descent_of(job, first_row, first_element, (int)get_local_id(0) + i * GROUP, tops + i);
        parts[i] = part_identity();
    }
    ROLLED
    for (IDX d = 0; d < D_KERNEL; d++) {
        ROLLED
        for (IDX h = 0; h < H_KERNEL; h += TAPS_TOGETHER) {
            raw_t raws[SEVERAL * TAPS_TOGETHER];
            POSITION positions[SEVERAL * TAPS_TOGETHER];
            FOR_EACH (i, SEVERAL * TAPS_TOGETHER) {
                const descent_t it = descents[i / TAPS_TOGETHER];
                const IDX z = it.d.first + MIN(d, it.d.count - 1) * D_DILATION;
                const IDX y = it.h.first + MIN(h + i % TAPS_TOGETHER, it.h.count - 1) * H_DILATION;
                raws[i] = raw_load(job, tops[i / TAPS_TOGETHER] + offset_of(job, z, y, 0));
                positions[i] = position_of(job, z, y, 0);
            }
            hold_loads(job, raws, SEVERAL * TAPS_TOGETHER);
            FOR_EACH (i, SEVERAL * TAPS_TOGETHER) {
                const descent_t it = descents[i / TAPS_TOGETHER];
                const position_t columns =
                    (LANE_NUMBERS(POSITION) + (POSITION)it.at) / (POSITION)CHANNELS;
                const bool counts =
                    IDEMPOTENT || (d < it.d.count) & (h + i % TAPS_TOGETHER < it.h.count);
                const part_t part =
                    part_of(job, raws[i], columns * (POSITION)W_WEIGHT + positions[i], counts);
                const bool is_first =
                    !D_EXISTS && !H_ADAPTIVE && H_KERNEL <= TAPS_TOGETHER && i % TAPS_TOGETHER == 0;
                parts[i / TAPS_TOGETHER] =
                    is_first ? part : part_combine(parts[i / TAPS_TOGETHER], part);
            }
        }
    }
    FOR_EACH (i, SEVERAL)
        acc_keep_local(job->shared + get_local_id(0) + i * GROUP,
                       acc_of_part(job, part_if(!W_PADDED || descents[i].is_inside, parts[i])));
}

KERNEL(pool, GROUP, SEVERAL *GROUP)
