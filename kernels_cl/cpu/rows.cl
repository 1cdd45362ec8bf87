/* Reductions along the innermost axis. A slot's rows are each folded into a vector, and the vectors
 * are folded pairwise until each row is one lane. That costs one combine a row, where folding each
 * vector's own lanes would cost one for each halving. Needs TOGETHER. */

#define SPACING (LANES / TOGETHER)
#define FOR_EACH_ROW(i) SHORT_LOOP (i, TOGETHER, TOGETHER)

/* Rows too short to be several streams each share a loop, TOGETHER at a time and SPACING apart. */
INLINE void fold_together(const job_t *job, place_t first, IDX position, IDX length, acc_t *rows,
                          bool adds)
{
    const place_t spacing = (IDX)SPACING * COLUMN_STRIDE;
    const IDX steps = (size_t)length / LANES;
    acc_t totals[TOGETHER];
    FOR_EACH_ROW (i)
        totals[i] = steps * LANES < length
                        ? read_rest(job, first + (IDX)i * spacing, position, steps * LANES, length)
                        : acc_identity();
    /* Two tiers of 48 additions cover any row that comes here. */
    for (IDX step = 0; step < steps;) {
        acc_t parts[TOGETHER];
        FOR_EACH_ROW (i)
            parts[i] = read_steps(job, first + (IDX)i * spacing, position, step, 1, 1);
        for (const IDX end = MIN(step + 48, steps); ++step < end;)
            FOR_EACH_ROW (i)
                parts[i] = acc_combine(
                    parts[i], read_steps(job, first + (IDX)i * spacing, position, step, 1, 1));
        FOR_EACH_ROW (i)
            totals[i] = acc_combine(totals[i], parts[i]);
    }
    FOR_EACH_ROW (i)
        rows[i * SPACING] = adds ? acc_combine(rows[i * SPACING], totals[i]) : totals[i];
}

/* One run of each row, which `adds` to the runs before it. */
INLINE void fold_rows(const job_t *job, slot_t slot, place_t first, IDX position, IDX length,
                      acc_t *rows, bool adds)
{
    if (TOGETHER > 1 && slot.from == 0 && slot.to == LANES && length < 48 * 48 * LANES &&
        length < SEVERAL * (STREAM_BYTES / sizeof(ELEM))) {
        for (IDX row = 0; row < SPACING; row++)
            fold_together(job, first + row * COLUMN_STRIDE, position, length, rows + row, adds);
        return;
    }
    for (IDX row = 0; row < slot.to; row++) {
        const acc_t acc = row < slot.from
                              ? acc_identity()
                              : fold_run(job, first + row * COLUMN_STRIDE, position, length);
        rows[row] = adds ? acc_combine(rows[row], acc) : acc;
    }
}

/* Several runs share one pairing of the rows. */
#define FOLDS_RUNS
INLINE acc_t fold_runs(const job_t *job, slot_t slot, range_t *range)
{
    acc_t rows[LANES + 1];
    int runs = 0;
    do {
        const IDX length = rest_of_run(job, *range, range->begin);
        fold_rows(job, slot, slot.site.input + place_of_position(job, range->begin), range->begin,
                  length, rows, runs > 0);
        range->begin += length;
    } while (MANY_RUNS && ++runs < 8 && range->begin < range->end);
    return acc_of_rows(rows, slot.to);
}

#define slot_total(job, acc) (acc)
