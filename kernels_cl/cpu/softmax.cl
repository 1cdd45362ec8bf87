/* A softmax of rows that are short enough to keep their exponentials until the sum is known, so
 * that each is taken only once. A row is one run of at least LANES elements, and its last vector
 * overlaps the one before. The output may be the input.
 * Needs KEPT_VECTORS; KEPT_ROWS, which fill at most that many, and OUT_AHEAD. */

#define ROW_VECTORS ((IDX)CEIL_DIV((size_t)LENGTH, LANES))
#define LAST (LENGTH - LANES)
#define FOR_EACH_HALVING(distance)                                                                 \
    UNROLLED                                                                                       \
    for (int distance = LANES / 2; distance; distance /= 2)
#define SWAPPED(v, distance) PERMUTE(REAL, v, LANE_NUMBERS(int) ^ (distance))

INLINE real_t values_at(const job_t *job, site_t row, IDX at)
{
    return value_of(job, load_source(job, moved(job, row, at).input, LANES));
}

/* Returns their peak. A NaN may be lost from that, but reaches the sum. */
INLINE real_t keep_logits(const job_t *job, site_t row, real_t *kept)
{
    real_t peak = values_at(job, row, LAST), other = peak;
    kept[ROW_VECTORS - 1] = peak;
    for (IDX at = 0; at < LAST; at += 2 * LANES, kept += 2) {
        kept[0] = values_at(job, row, at);
        kept[1] = values_at(job, row, MIN(at + LANES, LAST));
        peak = MAX(peak, kept[0]);
        other = MAX(other, kept[1]);
    }
    peak = MAX(peak, other);
    FOR_EACH_HALVING (distance) {
        other = SWAPPED(peak, distance);
        peak = MAX(peak, other);
    }
    return peak;
}

INLINE real_t exponentials_at(const job_t *job, site_t row, IDX at, real_t logits, real_t peak)
{
    read_ahead(job, moved(job, row, at).input);
    prefetch_output(job, moved(job, row, at).output + OUT_AHEAD);
    return exponential_to_zero(DISTANCE(logits, peak));
}

/* Returns each lane's sum. */
INLINE real_t keep_exponentials(const job_t *job, site_t row, real_t peak, real_t *kept)
{
    real_t sum = SPLAT(REAL, 0);
    IDX at = 0;
    for (; at < LAST; at += LANES, kept++)
        sum += *kept = exponentials_at(job, row, at, *kept, peak);
    *kept = exponentials_at(job, row, LAST, *kept, peak);
    return LANE_NUMBERS(REAL) >= (REAL)(at - LAST) ? sum + *kept : sum;
}

INLINE real_t scale_of(real_t sum)
{
    FOR_EACH_HALVING (distance)
        sum += SWAPPED(sum, distance);
    return SPLAT(REAL, 1 / FIRST_LANE(sum));
}

INLINE void store_row(const job_t *job, site_t row, const real_t *kept, real_t scale)
{
    for (IDX at = 0; at < LAST; at += LANES)
        store_output(job, moved(job, row, at).output, ENCODE(*kept++ * scale), 0, LANES);
    store_output(job, moved(job, row, LAST).output, ENCODE(*kept * scale), 0, LANES);
}

/* Each step is taken for all the rows, so that none waits for the one before. */
INLINE void map_rows(const job_t *job, site_t outer, IDX first, IDX count)
{
    real_t kept[KEPT_VECTORS], totals[KEPT_VECTORS / 2];
    for (IDX i = 0; i < count; i++)
        totals[i] = keep_logits(job, slot_in(job, outer, first + i).site, kept + i * ROW_VECTORS);
    for (IDX i = 0; i < count; i++)
        totals[i] = keep_exponentials(job, slot_in(job, outer, first + i).site, totals[i],
                                      kept + i * ROW_VECTORS);
    for (IDX i = 0; i < count; i++)
        totals[i] = scale_of(totals[i]);
    for (IDX i = 0; i < count; i++)
        store_row(job, slot_in(job, outer, first + i).site, kept + i * ROW_VECTORS, totals[i]);
}

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(SLOTS);
    for (IDX index = share.first, count; index < share.end; index += count) {
        const IDX first = MOD(index, SLOTS_IN_ROW), left = MIN(INNER - first, share.end - index);
        count = MIN(left, KEPT_ROWS);
        map_rows(job, site_of(job, DIV(index, SLOTS_IN_ROW)), first, count);
    }
}

KERNEL(reduce, 1, 1)
