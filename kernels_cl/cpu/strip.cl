/* Separable pooling works down a strip: TILE_W output columns of STRIP_CHANNELS channels. For each
 * output row, the window's input rows are folded into a line in local memory, with the identity
 * where the padding is; the line is then folded across. Both folds run over flat elements, so the
 * vectors are full however few the channels are. */

#define TILES CEIL_DIV(W_OUT, TILE_W)
#define CHANNEL_BLOCKS (CHANNELS / STRIP_CHANNELS)
#define IS_FLAT (STRIP_CHANNELS == IN_PITCH)
#define LINE(job) ((job)->shared_lanes)

typedef struct {
    IDX image, slice; /* slice counts output depths through the batch */
    taps_t depth;
    IDX column, columns; /* of the output */
    IDX channel;
    IDX x, pixels; /* of the input */
    IDX margin;    /* pixels of padding at the start of the line */
} strip_t;

INLINE strip_t strip_at(IDX index)
{
    strip_t strip;
    strip.channel = index % CHANNEL_BLOCKS * STRIP_CHANNELS;
    strip.column = index / CHANNEL_BLOCKS % TILES * TILE_W;
    strip.slice = index / CHANNEL_BLOCKS / TILES;
    strip.image = strip.slice / D_OUT;
    strip.depth = depth_taps(strip.slice % D_OUT);
    strip.columns = MIN(TILE_W, W_OUT - strip.column);
    const IDX start = strip.column * W_STRIDE - W_BEFORE;
    const IDX end = start + (strip.columns - 1) * W_STRIDE + (W_KERNEL - 1) * W_DILATION + 1;
    strip.x = MAX(start, 0);
    strip.pixels = MIN(end, W_IN) - strip.x;
    strip.margin = strip.x - start;
    return strip;
}

/* A vector of the strip's row: `at` elements on from input pixel `pixel` of the strip. */
typedef struct {
    IDX pixel, at;
    int lanes;
} place_t;

/* A row is one run if nothing lies between its pixels, and else a run for each pixel. */
INLINE IDX run_length(strip_t strip)
{
    return IS_FLAT ? strip.pixels * STRIP_CHANNELS : STRIP_CHANNELS;
}

INLINE place_t place_of(strip_t strip, IDX pixel, IDX at)
{
    const IDX length = run_length(strip);
    const int lanes = SHORTEST_RUN >= LANES ? LANES : (int)MIN(length, LANES);
    const place_t place = {pixel, STRIP_CHANNELS % LANES ? MIN(at, length - lanes) : at, lanes};
    return place;
}

/* `number` counts the vectors. The last of a run moves back to overlap the one before. */
#define FOR_EACH_VECTOR(strip, number, pixel, at)                                                  \
    for (IDX pixel = 0, number = 0; pixel < (IS_FLAT ? 1 : (strip).pixels); pixel++)               \
        for (IDX at = 0; at < run_length(strip); at += LANES, number++)

INLINE acc_t read_row(const job_t *job, strip_t strip, IDX y, place_t place, bool is_new)
{
    const position_t across =
        IS_FLAT ? (LANE_NUMBERS(POSITION) + (POSITION)place.at) / (POSITION)STRIP_CHANNELS
                : SPLAT(POSITION, 0);
    acc_t acc = acc_identity();
    FOR_EACH_TAP (D, d, strip.depth.count) {
        const IDX position =
            ((strip.depth.first + d * D_DILATION) * H_IN + y) * W_IN + strip.x + place.pixel;
        const global ELEM *at =
            pixel_address(job, strip.image, position) + strip.channel + place.at;
        /* The strip comes to this place in the rows below long before it comes to those beside. */
        if (is_new && PREFETCH_BYTES > 1)
            PREFETCH(at + ROWS_AHEAD * W_IN * IN_PITCH);
        acc = acc_combine(acc, read_some(job, at, place.lanes, across + (POSITION)position));
    }
    return acc;
}

INLINE void write_line(const job_t *job, strip_t strip, place_t place, acc_t acc)
{
    acc_store_local(LINE(job) + (strip.margin + place.pixel) * STRIP_CHANNELS + place.at,
                    LINE_LENGTH, acc);
}
