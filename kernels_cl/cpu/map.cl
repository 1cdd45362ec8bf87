/* Maps a slot's rows once they are folded. The host keeps slots small, so that the rows are still
 * in the cache. Results may lie over what is read. Needs MAPS_FLAT if rows may be dense and shorter
 * than a vector, and each operand is dense too or the same for all; OUT_AHEAD. */

/* Only the first `count` lanes mean anything. */
INLINE out_t map_lanes(const job_t *job, site_t element, source_t source, statistics_t statistics,
                       int count)
{
    prefetch_output(job, element.output + OUT_AHEAD);
    prefetch_sum(job, element.input, OUT_AHEAD);
    return mapped(job, source, statistics, operands_at(job, element.input, count));
}

INLINE void map_vector(const job_t *job, site_t element, statistics_t statistics, int from, int to)
{
    const source_t source = load_source(job, element.input, to);
    store_mapped(job, element, map_lanes(job, element, source, statistics, to), source, from, to);
}

#if ALONG_ROWS
INLINE void map_run(const job_t *job, site_t first, IDX length, statistics_t statistics)
{
    /* The last vector overlaps the one before, so it is read before that is written. */
    const int count = (int)MIN(length, LANES);
    const site_t last = moved(job, first, length - count);
    const source_t source = load_source(job, last.input, count);
    const out_t results = map_lanes(job, last, source, statistics, count);
    for (IDX at = 0; at < length - LANES; at += LANES)
        map_vector(job, moved(job, first, at), statistics, 0, LANES);
    store_mapped(job, last, results, source, 0, count);
}

/* LANES short rows that follow one another are LENGTH whole vectors. */
INLINE void map_flat(const job_t *job, site_t first, statistics_t rows)
{
    const int length = (int)LENGTH, per_length = CEIL_DIV(1 << 16, length);
    const operands_t of_row = operands_at(job, first.input, length);
    for (int at = 0; at < length * LANES; at += LANES) {
        const VECTOR(int) flat = LANE_NUMBERS(int) + at, row = flat * per_length >> 16;
        const VECTOR(int) column = flat - row * length;
        const statistics_t statistics = {
            PERMUTE(REAL, rows.centre, row), PERMUTE(REAL, rows.fine_centre, row),
            PERMUTE(REAL, rows.scale, row), PERMUTE(REAL, rows.unit, row)};
        const site_t site = moved(job, first, at);
        prefetch_output(job, site.output + OUT_AHEAD);
        prefetch_sum(job, site.input, OUT_AHEAD);
#define FLAT_VALUES(name, NAME)                                                                    \
    IN_##NAME(COLUMN_STRIDE) == 0 ? PERMUTE(REAL, of_row.name, column)                             \
                                  : VALUES_OF(name, NAME, site.input, LANES),
        const operands_t operands = { OPERANDS(FLAT_VALUES) of_row.none };
        const source_t source = source_of(job, load_input(job, site.input, LANES), operands);
        store_mapped(job, site, mapped(job, source, statistics, operands), source, 0, LANES);
    }
}

INLINE site_t row_of(const job_t *job, slot_t slot, int row)
{
    const site_t site = {advanced(slot.site.input, row, COLUMN_STRIDE),
                         slot.site.output + row * COLUMN_OUT_STRIDE};
    return site;
}

INLINE real_t in_lane(real_t vector, int lane)
{
    REAL lanes[LANES];
    STORE(private, REAL, lanes, vector);
    return SPLAT(REAL, lanes[lane]);
}

INLINE statistics_t statistics_in_lane(statistics_t rows, int row)
{
    const statistics_t statistics = {in_lane(rows.centre, row), in_lane(rows.fine_centre, row),
                                     in_lane(rows.scale, row), in_lane(rows.unit, row)};
    return statistics;
}

INLINE void map_slot(const job_t *job, statistics_t rows, slot_t slot, range_t range)
{
    if (MAPS_FLAT && LENGTH < 2 * LANES &&
        (LENGTH <= LANES || sizeof(operands_t) == sizeof(real_t)) && slot.from == 0 &&
        slot.to == LANES) {
        map_flat(job, slot.site, rows);
        return;
    }
    for (int row = slot.from; row < slot.to; row++) {
        const statistics_t statistics = statistics_in_lane(rows, row);
        const site_t site = row_of(job, slot, row);
        for (IDX position = range.begin, length; position < range.end; position += length) {
            length = rest_of_run(job, range, position);
            map_run(job, site_at(job, site, position), length, statistics);
        }
    }
}
#else
INLINE void map_slot(const job_t *job, statistics_t rows, slot_t slot, range_t range)
{
    for (IDX position = range.begin; position < range.end; position++)
        map_vector(job, site_at(job, slot.site, position), rows, slot.from, slot.to);
}
#endif
