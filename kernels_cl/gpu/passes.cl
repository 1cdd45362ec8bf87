/* Large windows as two passes: down the input, into parts in the address space STAGE, and across
 * those. At stride 1 a work-item makes several neighbouring outputs of a pass, SHARE_H or SHARE_W.
 * They share the fold of the taps that all of them hold, and differ by a suffix before it and a
 * prefix after it. Needs STAGE, SHARE_H and SHARE_W. */

/* A column of the input: the offset and the position of its top. */
typedef struct {
    place_t input;
    POSITION position;
} H_line_t;

/* A row of parts, `spacing` apart, for the input's columns from `first` to `last`. */
typedef struct {
    const STAGE part_t *parts;
    IDX spacing, first, last;
} W_line_t;

typedef raw_t H_loaded_t;
typedef part_t W_loaded_t;

INLINE raw_t H_load(const job_t *job, H_line_t line, IDX y)
{
    return raw_load(job, line.input + MAX(MIN(y, H_IN - 1), 0) * H_PITCH);
}

INLINE part_t H_part(const job_t *job, H_line_t line, IDX y, raw_t raw, bool counts)
{
    return part_of(job, raw, SPLAT(POSITION, line.position + y * H_WEIGHT), counts);
}

INLINE part_t W_load(const job_t *job, W_line_t line, IDX x)
{
    return JOIN(part_kept_, STAGE)(line.parts + (MAX(MIN(x, line.last), line.first) - line.first) *
                                                    line.spacing);
}

INLINE part_t W_part(const job_t *job, W_line_t line, IDX x, part_t part, bool counts)
{
    return part_if(counts, part);
}

/* Folds the windows of the outputs from `output` on into `parts`. */
#define DEFINE_PASS(name, A, taps_of)                                                              \
    INLINE part_t name##_edge(const job_t *job, A##_line_t line, IDX at, A##_loaded_t loaded)      \
    {                                                                                              \
        return A##_part(job, line, at, loaded, (at >= 0) & (at < A##_IN));                         \
    }                                                                                              \
    INLINE void name(const job_t *job, A##_line_t line, IDX output, part_t *parts)                 \
    {                                                                                              \
        const IDX start = output * A##_STRIDE - A##_BEFORE;                                        \
        const taps_t taps = taps_of(job, output);                                                  \
        const IDX last = taps.first + (taps.count - 1) * A##_DILATION;                             \
        part_t shared = part_identity(), prefix = part_identity();                                 \
        ROLLED                                                                                     \
        for (IDX at = MAX(taps.first, start + SHARE_##A - 1); at <= last;                          \
             at += SEVERAL * A##_DILATION) {                                                       \
            A##_loaded_t loaded[SEVERAL];                                                          \
            FOR_EACH (i, SEVERAL)                                                                  \
                loaded[i] = A##_load(job, line, MIN(at + i * A##_DILATION, last));                 \
            FOR_EACH (i, SEVERAL) {                                                                \
                const IDX tap = at + i * A##_DILATION;                                             \
                shared = part_combine(shared, A##_part(job, line, MIN(tap, last), loaded[i],       \
                                                       IDEMPOTENT || tap <= last));                \
            }                                                                                      \
        }                                                                                          \
        A##_loaded_t edge[SHARE_##A];                                                              \
        FOR_EACH (i, SHARE_##A - 1)                                                                \
            edge[i] = A##_load(job, line, start + i);                                              \
        FOR_EACH (back, SHARE_##A) {                                                               \
            const int i = SHARE_##A - 1 - back;                                                    \
            if (back > 0)                                                                          \
                shared = part_combine(shared, name##_edge(job, line, start + i, edge[i]));         \
            parts[i] = part_combine(parts[i], shared);                                             \
        }                                                                                          \
        FOR_EACH (i, SHARE_##A - 1)                                                                \
            edge[i] = A##_load(job, line, start + A##_KERNEL + i);                                 \
        FOR_EACH (i, SHARE_##A - 1) {                                                              \
            prefix =                                                                               \
                part_combine(prefix, name##_edge(job, line, start + A##_KERNEL + i, edge[i]));     \
            parts[i + 1] = part_combine(parts[i + 1], prefix);                                     \
        }                                                                                          \
    }

DEFINE_PASS(pass_down, H, height_taps)
DEFINE_PASS(pass_across, W, width_taps)

/* Keeps the folds of input column `x` for the output rows from the pixel's on, `spacing` apart. */
INLINE void stage_column(const job_t *job, pixel_t pixel, IDX x, IDX channel, STAGE part_t *stage,
                         IDX spacing)
{
    const place_t image = site_of(job, pixel.image).input;
    const taps_t depth = depth_taps(job, pixel.d);
    part_t parts[SHARE_H];
    FOR_EACH (i, SHARE_H)
        parts[i] = part_identity();
    ROLLED
    for (IDX d = 0; d < depth.count; d++) {
        const IDX z = depth.first + d * D_DILATION;
        const H_line_t line = {image + offset_of(job, z, 0, x) + channel * LANE_STRIDE,
                               position_of(job, z, 0, x)};
        pass_down(job, line, pixel.h, parts);
    }
    FOR_EACH (i, SHARE_H)
        if (pixel.h + i < H_OUT)
            JOIN(part_keep_, STAGE)(stage + i * spacing, parts[i]);
}

/* Writes the outputs from `first` on along its row. */
INLINE void finish_columns(const job_t *job, W_line_t line, pixel_t first, IDX channel)
{
    const site_t image = site_of(job, first.image);
    pixel_t pixel = first;
    part_t parts[SHARE_W];
    FOR_EACH (i, SHARE_W)
        parts[i] = part_identity();
    pass_across(job, line, pixel.w, parts);
    FOR_EACH (i, SHARE_W) {
        if (pixel.w < W_OUT)
            emit(job, acc_of_part(job, parts[0]), window_tally(window_of(job, pixel)), image, pixel,
                 channel, 0, LANES);
        /* A compiler that leaves this loop rolled would keep parts[i] in memory. */
        FOR_EACH (next, SHARE_W - 1)
            parts[next] = parts[next + 1];
        pixel.w++;
    }
    mend(job, image, first, 1, SHARE_W, channel, LANES);
}
