/* Going back through a pool over a few channels, with vectors along the width. A work-group copies
 * windows to lines of local memory, COPIED elements to a load, and an average's are divided on the
 * way. Then each lane of a result's vector gathers from the lines.
 *
 * A band is one row of windows, as a slice of the result sees it: a line for each of the D_HOLDERS
 * slices of windows that may hold that slice. Bands are counted through all the images. A
 * work-group makes TILE_COLUMNS columns of the rows whose last holders are in its TILE_BANDS bands.
 * It also copies the HALO bands before those.
 *
 * Needs GROUP, COPIED, FOR_EACH_COLUMN, CAPACITY, the elements of all the lines, and SHARED, the
 * accumulators that they take up; TILES_ACROSS, W_HOLDERS, and the vectors of a line, LINE_VECTORS,
 * and of a tile's row of results, OUT_VECTORS. */

#define BANDS (IMAGES * D_IN * H_OUT)
#define LINE (LINE_VECTORS * COPIED)

typedef struct {
    IDX band, element; /* the first that are copied */
    IDX column;        /* the first of the results */
    local REAL *values;
    local POSITION *positions;
} tile_t;

/* Where a copy comes from. One that would lie outside the input is of the nearest windows. */
typedef struct {
    site_t image;
    pixel_t row;
    IDX element;
} origin_t;

INLINE origin_t origin_of(const job_t *job, tile_t tile, IDX entry)
{
    const IDX line = DIV(entry, LINE_VECTORS);
    const IDX band = MIN(MAX(tile.band + DIV(line, D_HOLDERS), 0), BANDS - 1);
    const IDX slice = DIV(band, H_OUT);
    const IDX d = depth_holders(job, MOD(slice, D_IN)).first + MOD(line, D_HOLDERS);
    const origin_t origin = {
        site_of(job, DIV(slice, D_IN)),
        {0, MIN(d, D_OUT - 1), MOD(band, H_OUT), 0},
        MIN(tile.element + MOD(entry, LINE_VECTORS) * COPIED, W_OUT * CHANNELS - COPIED)};
    return origin;
}

INLINE raw_t load_copy(const job_t *job, origin_t from)
{
    const IDX at = from.image.input + offset_of(job, from.row.d, from.row.h, 0) + from.element;
    raw_t raw = {{0}};
    if (job->aligned) {
        LOAD_INPUT_WORDS(job, at, raw.word, COPIED * (int)sizeof(ELEM));
    } else {
        const elem_t stored = load_input(job, at, COPIED);
        TO_WORDS(ELEM, raw.word, stored);
    }
    return raw;
}

INLINE real_t shares_of(const job_t *job, origin_t from)
{
    REAL shares[LANES] = {0};
    FOR_EACH (lane, COPIED) {
        pixel_t window = from.row;
        window.w = (from.element + lane) / CHANNELS;
        shares[lane] = share_for_window(job, window);
    }
    return LOAD(private, REAL, shares);
}

/* An index that no position can equal becomes -1. */
INLINE position_t positions_named(raw_indices_t raw)
{
    if (sizeof(INDEX) <= sizeof(POSITION))
        return CONVERT(POSITION, indices_of(raw));
    POSITION positions[LANES];
    FOR_EACH (lane, LANES)
        positions[lane] = raw.word[2 * lane + 1] ? -1 : (POSITION)raw.word[2 * lane];
    return LOAD(private, POSITION, positions);
}

#define KEEP_COPY(T, at, vector)                                                                   \
    do {                                                                                           \
        uint words[WORDS_IN(T)];                                                                   \
        TO_WORDS(T, words, vector);                                                                \
        store_words_local(at, words, COPIED *(int)sizeof(T));                                      \
    } while (0)

INLINE void copy_lines(const job_t *job, tile_t tile)
{
    const IDX entries = (HALO + TILE_BANDS) * D_HOLDERS * LINE_VECTORS;
    ROLLED
    for (IDX first = (IDX)get_local_id(0); first < entries; first += SEVERAL * GROUP) {
        origin_t origins[SEVERAL];
        raw_t raws[SEVERAL];
        raw_indices_t indices[SEVERAL];
        FOR_EACH (i, SEVERAL) {
            const origin_t from = origin_of(job, tile, MIN(first + i * GROUP, entries - 1));
            const IDX row = from.image.indices + index_offset_of(job, from.row.d, from.row.h, 0);
            origins[i] = from;
            raws[i] = load_copy(job, from);
            indices[i] = raw_load_indices(job, row + from.element * INDEX_STEP, COPIED);
        }
        hold_loads_and_indices(job, raws, indices, SEVERAL);
        FOR_EACH (i, SEVERAL) {
            const IDX entry = first + i * GROUP;
            if (entry >= entries)
                continue;
            real_t values = raw_term(job, raws[i]);
            if (READS_INDICES)
                KEEP_COPY(POSITION, tile.positions + entry * COPIED, positions_named(indices[i]));
            else
                values *= shares_of(job, origins[i]);
            KEEP_COPY(REAL, tile.values + entry * COPIED, values);
        }
    }
}

/* What a lane of a result's vector needs to know of any line. */
typedef struct {
    IDX column;
    holders_t holders;
    int place; /* of its first holder */
    POSITION position;
} lane_t;

/* Gathers each lane's holder number `nth` from the line that starts at `line`. */
INLINE acc_t gather_holder(const job_t *job, tile_t tile, acc_t gathered, const lane_t *lanes,
                           int line, int nth)
{
    REAL values[LANES];
    REAL_BITS counts[LANES];
    FOR_EACH (i, LANES) {
        const IDX w = lanes[i].holders.first + nth;
        bool holds = (w < lanes[i].holders.end) & HAS_TAP_AT(W, w, lanes[i].column);
        const int place = line + (holds ? lanes[i].place + nth * CHANNELS : 0);
        values[i] = tile.values[place];
        if (READS_INDICES)
            holds &= tile.positions[place] == lanes[i].position;
        counts[i] = holds ? -1 : 0;
    }
    return gather_where(gathered, LOAD(private, REAL, values), LOAD(private, REAL_BITS, counts));
}

/* Makes the vector from element `at` of a tile's row of results on. */
INLINE void make_vector(const job_t *job, tile_t tile, IDX row, uint at)
{
    const IDX slice = DIV(row, H_IN);
    const pixel_t pixel = {DIV(slice, D_IN), MOD(slice, D_IN), MOD(row, H_IN), tile.column};
    const site_t image = site_of(job, pixel.image);
    lane_t lanes[LANES];
    FOR_EACH (i, LANES) {
        const IDX column = MIN(tile.column + (IDX)((at + i) / CHANNELS), W_IN - 1),
                  channel = (IDX)((at + i) % CHANNELS);
        lanes[i].column = column;
        lanes[i].holders = width_holders(job, column);
        lanes[i].place = (int)(lanes[i].holders.first * CHANNELS + channel - tile.element);
        lanes[i].position = position_of(job, pixel.d, pixel.h, column) +
                            (POSITION)(image.base + channel * CHANNEL_WEIGHT);
    }
    const holders_t slices = depth_holders(job, pixel.d), rows = height_holders(job, pixel.h);
    acc_t gathered = acc_identity();
    ROLLED
    FOR_EACH_HOLDER (D, d, slices, pixel.d) {
        ROLLED
        FOR_EACH_HOLDER (H, h, rows, pixel.h) {
            const IDX line = (slice * H_OUT + h - tile.band) * D_HOLDERS + d - slices.first;
            FOR_EACH_COLUMN (nth, W_HOLDERS, W_HOLDERS)
                gathered = gather_holder(job, tile, gathered, lanes, (int)(line * LINE), (int)nth);
        }
    }
    const int count = (int)MIN((W_IN - tile.column) * CHANNELS - (IDX)at, LANES);
    if (count > 0)
        store_gathered(job, output_offset_of(job, image, pixel, at), gathered, count);
    mend(job, image, pixel, 1, 1, at, count);
}

/* The first row of results, counted through all the images, whose last holder is in this band or a
 * later one. A row that no window holds goes with the window before it. */
INLINE IDX first_row_of(const job_t *job, IDX band)
{
    const IDX h = MOD(band, H_OUT);
    const IDX top = H_ADAPTIVE ? DIV(h * H_IN, H_OUT) : h * H_STRIDE - H_BEFORE;
    return DIV(band, H_OUT) * H_IN + MIN(MAX(top, 0), H_IN);
}

INLINE void gather_skeleton(const job_t *job)
{
    const IDX band = MIN(DIV(group_index(), TILES_ACROSS) * TILE_BANDS, BANDS);
    const IDX column = MOD(group_index(), TILES_ACROSS) * TILE_COLUMNS;
    local REAL *values = (local REAL *)job->shared;
    const tile_t tile = {band - HALO, width_holders(job, column).first * CHANNELS / COPIED * COPIED,
                         column, values, (local POSITION *)(values + CAPACITY)};
    if (band < BANDS)
        copy_lines(job, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    const IDX first = first_row_of(job, band),
              rows = first_row_of(job, MIN(band + TILE_BANDS, BANDS)) - first;
    ROLLED
    for (IDX entry = (IDX)get_local_id(0); entry < rows * OUT_VECTORS; entry += GROUP)
        make_vector(job, tile, first + DIV(entry, OUT_VECTORS),
                    (uint)MOD(entry, OUT_VECTORS) * LANES);
}

KERNEL(gather, GROUP, SHARED)
