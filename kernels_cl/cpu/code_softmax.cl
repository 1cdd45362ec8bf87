/* A softmax of bytes. A task is one row with ALONG_ROWS, and else a row for each lane. The output
 * may be the input. */

typedef struct {
    whole_t peak;
    VECTOR(ulong) sum;
    VECTOR(int) scale;
} row_t;

/* The lanes from `from` to `to` count. Only MAP_CODES has a result. */
INLINE out_t visit(const job_t *job, int sweep, row_t *row, site_t site, int from, int to)
{
    const whole_t keys = keys_of(job, load_input(job, site.input, to));
    const whole_t counts =
        counting(load_mask(job, site.input, to), sweep == MAP_CODES ? 0 : from, to);
    const power_t power = power_of(job, keys, row->peak, counts);
    if (sweep == FIND_PEAK)
        row->peak = MAX(row->peak, keys & counts);
    if (sweep == ADD_POWERS)
        row->sum += TERM_OF(CONVERT(ulong, power.digits), CONVERT(ulong, HALVINGS_OF(power)));
    return codes_of(job, power, row->scale);
}

#if ALONG_ROWS
/* The last vector overlaps the one before, so it is read before that is written. */
INLINE void sweep_run(const job_t *job, int sweep, row_t *row, site_t first, IDX length)
{
    const int count = (int)MIN(length, LANES);
    const site_t last = moved(job, first, length - count);
    const int repeated = length < LANES ? 0 : (int)(-length & (LANES - 1));
    const out_t last_codes = visit(job, sweep, row, last, repeated, count);
    for (IDX at = 0; at < length - LANES; at += LANES) {
        const site_t site = moved(job, first, at);
        const out_t codes = visit(job, sweep, row, site, 0, LANES);
        if (sweep == MAP_CODES)
            store_output(job, site.output, codes, 0, LANES);
    }
    if (sweep == MAP_CODES)
        store_output(job, last.output, last_codes, 0, count);
}

INLINE void sweep_slot(const job_t *job, int sweep, row_t *row, slot_t slot)
{
    for (IDX position = 0; position < LENGTH; position += RUN)
        sweep_run(job, sweep, row, site_at(job, slot.site, position), RUN);
}
#else
INLINE void sweep_slot(const job_t *job, int sweep, row_t *row, slot_t slot)
{
    for (IDX position = 0; position < LENGTH; position++) {
        const site_t site = site_at(job, slot.site, position);
        const out_t codes = visit(job, sweep, row, site, 0, slot.to);
        if (sweep == MAP_CODES)
            store_output(job, site.output, codes, slot.from, slot.to);
    }
}
#endif

INLINE whole_t peak_of_row(whole_t peaks)
{
    uint lanes[LANES], peak = 0;
    STORE(private, uint, lanes, peaks);
    SHORT_LOOP (lane, LANES, LANES)
        peak = MAX(peak, lanes[lane]);
    return ALONG_ROWS ? SPLAT(uint, peak) : peaks;
}

INLINE VECTOR(int) scales_of(const job_t *job, VECTOR(ulong) sums)
{
    ulong lanes[LANES], sum = 0;
    int scales[LANES];
    STORE(private, ulong, lanes, sums);
    SHORT_LOOP (lane, LANES, LANES) {
        sum += lanes[lane];
        scales[lane] = ALONG_ROWS ? 0 : scale_of(job, lanes[lane]);
    }
    return ALONG_ROWS ? SPLAT(int, scale_of(job, sum)) : LOAD(private, int, scales);
}

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(SLOTS);
    for (IDX index = share.first; index < share.end; index++) {
        const slot_t slot = slot_at(job, index);
        row_t row = {SPLAT(uint, 0), SPLAT(ulong, 0), SPLAT(int, 0)};
        sweep_slot(job, FIND_PEAK, &row, slot);
        row.peak = peak_of_row(row.peak);
        sweep_slot(job, ADD_POWERS, &row, slot);
        row.scale = scales_of(job, row.sum);
        sweep_slot(job, MAP_CODES, &row, slot);
    }
}

KERNEL(reduce, 1, 1)
