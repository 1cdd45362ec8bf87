/* Sliding windows over [image][D][H][W][CHANNELS]. An NCHW tensor is images of one channel.
 * For each axis the host defines _IN, _OUT, _KERNEL, _STRIDE, _DILATION, _BEFORE and _ADAPTIVE,
 * with the taps that no window uses cut off; _PADDED, if any window is still cut by an edge; and
 * the uncut _DECLARED_KERNEL and _DECLARED_LENGTH, for counting padding. */

#define PLANE ((IDX)D_IN * H_IN * W_IN)
#define VECTORS CEIL_DIV(CHANNELS, LANES)

/* The taps of one window on one axis that lie inside the input. */
typedef struct {
    IDX first, count;
    COUNT counted; /* with the padding, if that counts */
} taps_t;

#define DEFINE_TAPS(name, A)                                                                       \
    INLINE taps_t name(IDX output)                                                                 \
    {                                                                                              \
        taps_t taps = {output * A##_STRIDE - A##_BEFORE, A##_KERNEL, 0};                           \
        if (A##_ADAPTIVE) {                                                                        \
            taps.first = output * A##_IN / A##_OUT;                                                \
            taps.count = CEIL_DIV((output + 1) * A##_IN, A##_OUT) - taps.first;                    \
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

/* The host names one of these as each axis's _LOOP. */
#define SHORT_LOOP(tap, most, count)                                                               \
    UNROLLED                                                                                       \
    for (IDX tap = 0; tap < (most); tap++)                                                         \
        if (tap < (count))
#define LONG_LOOP(tap, most, count) for (IDX tap = 0; tap < (count); tap++)
#define FOR_EACH_TAP(A, tap, count) A##_LOOP(tap, A##_KERNEL, count)

typedef struct {
    IDX image;
    taps_t d, h, w;
} window_t;

/* `pixel` counts output pixels through the whole batch. */
INLINE window_t window_of(IDX pixel)
{
    const IDX row = pixel / W_OUT, slice = row / H_OUT;
    const window_t window = {slice / D_OUT, depth_taps(slice % D_OUT), height_taps(row % H_OUT),
                             width_taps(pixel % W_OUT)};
    return window;
}

INLINE tally_t window_tally(window_t window)
{
    return tally_of((COUNT)window.d.count * window.h.count * window.w.count,
                    window.d.counted * window.h.counted * window.w.counted);
}

/* The position in its plane of the window's tap (d, h, w). */
INLINE IDX tap_position(window_t window, IDX d, IDX h, IDX w)
{
    return ((window.d.first + d * D_DILATION) * H_IN + window.h.first + h * H_DILATION) * W_IN +
           window.w.first + w * W_DILATION;
}

INLINE const global ELEM *pixel_address(const job_t *job, IDX image, IDX position)
{
    return job->input + (image * PLANE + position) * IN_PITCH;
}

INLINE acc_t read_pixel(const job_t *job, IDX image, IDX position, IDX channel)
{
    return read(job, pixel_address(job, image, position) + channel, SPLAT(POSITION, position));
}

/* One input pixel at (y, x), folded over the window's depth. */
INLINE acc_t read_through_depth(const job_t *job, IDX image, taps_t depth, IDX y, IDX x,
                                IDX channel)
{
    acc_t acc = acc_identity();
    FOR_EACH_TAP (D, d, depth.count) {
        const IDX position = ((depth.first + d * D_DILATION) * H_IN + y) * W_IN + x;
        acc = acc_combine(acc, read_pixel(job, image, position, channel));
    }
    return acc;
}

/* Writes `lanes` results from `channel` of an output pixel on. With fewer channels than lanes they
 * run on into the next pixels. */
INLINE void emit(const job_t *job, acc_t acc, tally_t tally, IDX image, IDX pixel, IDX channel,
                 int lanes)
{
    write_values(job->output + pixel * OUT_PITCH + channel, finish(job, acc, tally), 0, lanes,
                 job->aligned);
#if WRITES_INDICES
    position_t index = acc_position(acc);
    if (INDEXES_TENSOR)
        index = index * (POSITION)CHANNELS + (POSITION)(image * PLANE * CHANNELS + channel) +
                LANE_NUMBERS(POSITION) % (POSITION)CHANNELS;
    write_indices(job->indices + pixel * CHANNELS + channel, CONVERT(INDEX, index), 0, lanes,
                  false);
#endif
}
