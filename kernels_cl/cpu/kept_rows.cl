/* A fused normalization whose slots are small enough to keep their sources, so that each is worked
 * out only once. A row is one run of at least LANES elements, and its last vector overlaps the one
 * before. Results may lie over what is read. Needs KEPT_VECTORS and OUT_AHEAD. */

#define ROW_VECTORS ((IDX)CEIL_DIV((size_t)LENGTH, LANES))
#define LAST (LENGTH - LANES)

/* `count` whole vectors, from vector `step` of the row on. */
INLINE acc_t keep_steps(const job_t *job, site_t row, IDX step, int count, source_t *kept)
{
    source_t sources[SEVERAL];
    mask_t masks[SEVERAL];
    count = MAX(count, 1); /* tells the compiler */
    FOR_EACH_TERM (i, count) {
        const place_t at = moved(job, row, (step + i) * LANES).input;
        read_ahead(job, at);
        kept[step + i] = sources[i] = load_source(job, at, LANES);
        masks[i] = load_mask(job, at, LANES);
    }
    return fold_elements(job, sources, masks, count, SPLAT(POSITION, 0), 0);
}

INLINE acc_t keep_row(const job_t *job, site_t row, source_t *kept)
{
    const IDX steps = (size_t)LENGTH / LANES, rest = (size_t)steps % SEVERAL;
    const IDX first = rest ? rest : SEVERAL;
    acc_t acc = keep_steps(job, row, 0, (int)first, kept);
    for (IDX step = first; step < steps; step += SEVERAL)
        acc = acc_combine(acc, keep_steps(job, row, step, SEVERAL, kept));
    if (steps == ROW_VECTORS)
        return acc;
    const acc_t last = keep_steps(job, moved(job, row, LAST), 0, 1, kept + steps);
    return acc_combine(acc, acc_between(last, (int)(steps * LANES - LAST), LANES));
}

INLINE void map_kept(const job_t *job, site_t site, source_t source, statistics_t statistics)
{
    store_mapped(job, site, map_lanes(job, site, source, statistics, LANES), source, 0, LANES);
}

INLINE void map_row(const job_t *job, site_t row, const source_t *kept, statistics_t statistics)
{
    for (IDX at = 0; at < LAST; at += LANES)
        map_kept(job, moved(job, row, at), *kept++, statistics);
    map_kept(job, moved(job, row, LAST), *kept, statistics);
}

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(SLOTS);
    for (IDX index = share.first; index < share.end; index++) {
        const slot_t slot = slot_at(job, index);
        source_t kept[KEPT_VECTORS];
        acc_t rows[LANES + 1];
        for (int row = 0; row < slot.to; row++)
            rows[row] = row < slot.from
                            ? acc_identity()
                            : keep_row(job, row_of(job, slot, row), kept + row * ROW_VECTORS);
        acc_t total = acc_of_rows(rows, slot.to);
        const real_t unit = mend_slot(job, &total, slot, index);
        const statistics_t statistics = row_statistics(job, total, unit);
        for (int row = slot.from; row < slot.to; row++)
            map_row(job, row_of(job, slot, row), kept + row * ROW_VECTORS,
                    statistics_in_lane(statistics, row));
    }
}

KERNEL(reduce, 1, 1)
