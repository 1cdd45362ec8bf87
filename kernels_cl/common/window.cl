/* Sliding windows over images of [D][H][W][CHANNELS]. Where channels are not the innermost axis,
 * each is an image of one channel, and lanes run along the width.
 *
 * Needs CHANNELS, COUNTS_PADDING, WRITES_INDICES; CHANNEL_WEIGHT. For each axis it needs _STRIDE,
 * _DILATION, _ADAPTIVE, _LOOP and _PADDED, if an edge may cut a window; _IN, _OUT, _KERNEL (a
 * constant unless the axis is adaptive), _BEFORE, and these:
 *   _PITCH, _OUT_PITCH, _INDEX_PITCH     its stride in the input, the output and the indices
 *   _WEIGHT                              and in the positions that indices report
 *   _DECLARED_KERNEL, _DECLARED_LENGTH   as the problem gives them, for counting padding */

#define IMAGES ((IDX)job->arguments.outer)
#define VECTORS CEIL_DIV(CHANNELS, LANES)

/* The taps of one window on one axis that lie inside the input. */
typedef struct {
    IDX first, count;
    COUNT counted; /* with the padding, if that counts */
} taps_t;

#define DEFINE_TAPS(name, A)                                                                       \
    INLINE taps_t name(const job_t *job, IDX output)                                               \
    {                                                                                              \
        taps_t taps = {output * A##_STRIDE - A##_BEFORE, A##_KERNEL, 0};                           \
        if (A##_ADAPTIVE) {                                                                        \
            taps.first = DIV(output * A##_IN, A##_OUT);                                            \
            taps.count = DIV((output + 1) * A##_IN + A##_OUT - 1, A##_OUT) - taps.first;           \
        } else if (A##_PADDED) {                                                                   \
            const IDX skipped = CEIL_DIV(MAX(-taps.first, 0), A##_DILATION);                       \
            taps.count = MIN(A##_KERNEL, CEIL_DIV(A##_IN - taps.first, A##_DILATION)) - skipped;   \
            taps.first += skipped * A##_DILATION;                                                  \
        }                                                                                          \
        const COUNT room =                                                                         \
            CEIL_DIV(A##_DECLARED_LENGTH - (COUNT)output * A##_STRIDE, A##_DILATION);              \
        taps.counted = COUNTS_PADDING ? MIN(A##_DECLARED_KERNEL, room) : taps.count;               \
        return taps;                                                                               \
    }

DEFINE_TAPS(depth_taps, D)
DEFINE_TAPS(height_taps, H)
DEFINE_TAPS(width_taps, W)

#define FOR_EACH_TAP(A, tap, count) A##_LOOP(tap, A##_KERNEL, count)

/* A pixel of the output. */
typedef struct {
    IDX image, d, h, w;
} pixel_t;

/* `flat` counts pixels through all the images. */
INLINE pixel_t pixel_at(const job_t *job, IDX flat)
{
    const IDX row = DIV(flat, W_OUT), slice = DIV(row, H_OUT);
    const pixel_t pixel = {DIV(slice, D_OUT), MOD(slice, D_OUT), MOD(row, H_OUT), MOD(flat, W_OUT)};
    return pixel;
}

typedef struct {
    taps_t d, h, w;
} window_t;

INLINE window_t window_of(const job_t *job, pixel_t pixel)
{
    const window_t window = {depth_taps(job, pixel.d), height_taps(job, pixel.h),
                             width_taps(job, pixel.w)};
    return window;
}

INLINE tally_t window_tally(window_t window)
{
    return tally_of((COUNT)window.d.count * window.h.count * window.w.count,
                    window.d.counted * window.h.counted * window.w.counted);
}

/* The input pixel (z, y, x): its place in its image, and its position. */
INLINE place_t offset_of(const job_t *job, IDX z, IDX y, IDX x)
{
    return z * D_PITCH + y * H_PITCH + x * W_PITCH;
}

INLINE POSITION position_of(const job_t *job, IDX z, IDX y, IDX x)
{
    return (POSITION)(z * D_WEIGHT + y * H_WEIGHT + x * W_WEIGHT);
}

INLINE IDX output_offset_of(const job_t *job, site_t image, pixel_t pixel, IDX channel)
{
    return image.output + pixel.d * D_OUT_PITCH + pixel.h * H_OUT_PITCH + pixel.w * W_OUT_PITCH +
           channel * OUT_STEP;
}

INLINE void emit_indices(const job_t *job, acc_t acc, site_t image, pixel_t pixel, IDX channel,
                         int from, int to)
{
#if WRITES_INDICES
    const position_t channels = (LANE_NUMBERS(POSITION) + (POSITION)channel) % (POSITION)CHANNELS;
    store_indices(job,
                  image.indices + pixel.d * D_INDEX_PITCH + pixel.h * H_INDEX_PITCH +
                      pixel.w * W_INDEX_PITCH + channel * INDEX_STEP,
                  reported(acc, acc_position(acc) + channels * (POSITION)CHANNEL_WEIGHT +
                                    (POSITION)image.base),
                  from, to);
#endif
}

/* Writes lanes [from, to) of the results from `channel` of a pixel on. With fewer channels than
 * lanes they run on into the next pixels. */
INLINE void emit(const job_t *job, acc_t acc, tally_t tally, site_t image, pixel_t pixel,
                 IDX channel, int from, int to)
{
    store_output(job, output_offset_of(job, image, pixel, channel),
                 finish(job, acc, tally, from, to), from, to);
    emit_indices(job, acc, image, pixel, channel, from, to);
}
