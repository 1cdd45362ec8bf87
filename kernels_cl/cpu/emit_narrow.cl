/* A strip's output row, where a vector holds PACKED whole pixels. Windows are folded at every input
 * position, SPREAD vectors of them, and the lanes that the stride lands on are picked out. */

#define PIXEL_OF(lane) MIN((lane) / CHANNELS, PACKED - 1)
#define PICK(lane)                                                                                 \
    dense[i * SPREAD * LANES + PIXEL_OF(lane) * W_STRIDE * CHANNELS + (lane) % CHANNELS]

INLINE acc_t fold_packed(const job_t *job, IDX column)
{
    const IDX at = column * W_STRIDE * CHANNELS;
    if (W_STRIDE == 1)
        return fold_across(job, 0, at);
    WORK dense[FIELDS * SPREAD * LANES];
    UNROLLED
    for (int vector = 0; vector < SPREAD; vector++)
        acc_store_private(dense + vector * LANES, SPREAD * LANES,
                          fold_across(job, 0, at + vector * LANES));
    acc_t acc;
    UNROLLED
    for (int i = 0; i < FIELDS; i++)
        acc.field[i] = (work_t)(EACH_LANE(PICK));
    return acc;
}

/* width_taps for each lane's own column. Lanes past the row repeat its last column. */
INLINE tally_t packed_tally(strip_t strip, taps_t rows, IDX column)
{
    const VECTOR(COUNT) zero = SPLAT(COUNT, 0), dilation = SPLAT(COUNT, W_DILATION);
    const VECTOR(COUNT) columns = LANE_NUMBERS(COUNT) / (COUNT)CHANNELS + (COUNT)column;
    const VECTOR(COUNT) start = MIN(columns, SPLAT(COUNT, W_OUT - 1)) * (COUNT)W_STRIDE;
    VECTOR(COUNT) count = SPLAT(COUNT, W_KERNEL);
    if (W_PADDED) {
        const VECTOR(COUNT) inside = CEIL_DIV((COUNT)(W_IN + W_BEFORE) - start, dilation);
        count = MIN(count, inside) - CEIL_DIV(MAX((COUNT)W_BEFORE - start, zero), dilation);
    }
    const VECTOR(COUNT) room = CEIL_DIV((COUNT)W_DECLARED_LENGTH - start, dilation);
    const tally_t tally = {count * (COUNT)(strip.depth.count * rows.count),
                           (COUNTS_PADDING ? MIN(room, SPLAT(COUNT, W_DECLARED_KERNEL)) : count) *
                               (strip.depth.counted * rows.counted)};
    return tally;
}

INLINE void emit_packed(const job_t *job, strip_t strip, taps_t rows, IDX first_pixel, IDX column,
                        int lanes)
{
    read_ahead(job->output + (first_pixel + column) * CHANNELS);
    emit(job, fold_packed(job, column), packed_tally(strip, rows, strip.column + column),
         strip.image, first_pixel + column, 0, lanes);
}

INLINE void emit_row(const job_t *job, strip_t strip, taps_t rows, IDX first_pixel)
{
    /* Lanes past the whole pixels are written too, and then again by the next vector. */
    IDX column = 0;
    for (; (strip.columns - column) * CHANNELS >= LANES; column += PACKED)
        emit_packed(job, strip, rows, first_pixel, column, LANES);
    if (PACKED * CHANNELS == LANES && W_OUT % TILE_W % PACKED + TILE_W % PACKED == 0)
        return;
    if (PACKED * CHANNELS == LANES && strip.columns >= PACKED) {
        emit_packed(job, strip, rows, first_pixel, strip.columns - PACKED, LANES);
        return;
    }
    for (; column < strip.columns; column += PACKED)
        emit_packed(job, strip, rows, first_pixel, column,
                    (int)MIN(PACKED, strip.columns - column) * CHANNELS);
}
