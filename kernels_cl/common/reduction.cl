/* Reductions over merged axes. The outputs are rows of INNER, whose inputs are COLUMN_STRIDE apart.
 * Each folds LENGTH positions, in runs of RUN that are RUN_STRIDE apart; RUN_AXES lists the axes
 * that lead from one run to another, if there are MANY_RUNS.
 *
 * Outputs are made a slot of SLOT_LANES at a time. A row is covered by whole slots, the last of
 * them moved back to overlap the one before. With SPLITS, each reduction is cut into PIECES whose
 * slots meet in scratch.
 *
 * Also needs the sizes SLOTS_IN_ROW, PIECE_LENGTH, BASE_STEP, COLUMN_OUT_STRIDE, and for each of
 * RUN_AXES, RUNS_SIZE_n and RUNS_INPUT_n. */

#define ROWS ((IDX)job->arguments.outer)
#define SLOTS (ROWS * SLOTS_IN_ROW)

#define INNER_RUN_AXIS(n)                                                                          \
    place += MOD(run, RUNS_SIZE_##n) * RUNS_INPUT_##n;                                             \
    run = DIV(run, RUNS_SIZE_##n);
#define LAST_RUN_AXIS(n) place += run * RUNS_INPUT_##n;

INLINE place_t place_of_run(const job_t *job, IDX run)
{
    place_t place = 0;
#if MANY_RUNS
    RUN_AXES(INNER_RUN_AXIS, LAST_RUN_AXIS);
#endif
    return place;
}

INLINE place_t place_of_position(const job_t *job, IDX position)
{
    if (!MANY_RUNS)
        return position * RUN_STRIDE;
    return place_of_run(job, DIV(position, RUN)) + MOD(position, RUN) * RUN_STRIDE;
}

typedef struct {
    IDX begin, end;
} range_t;

/* A piece's part of `length` steps. */
INLINE range_t piece_range(const job_t *job, IDX piece, IDX length)
{
    const IDX step = SPLITS ? PIECE_LENGTH : length;
    const range_t range = {piece * step, MIN(piece * step + step, length)};
    return range;
}

/* The positions of a piece, where a step has `in_a_step` and the first step follows `lead` of them.
 * The first piece has those too, and the last has any that follow the last step. */
INLINE range_t piece_positions(const job_t *job, IDX piece, IDX lead, IDX in_a_step)
{
    const IDX length = PIECE_LENGTH * in_a_step;
    const range_t range = {piece > 0 ? lead + piece * length : 0,
                           piece < PIECES - 1 ? lead + (piece + 1) * length : LENGTH};
    return range;
}

/* How much of a range, from `position` on, lies in one run. */
INLINE IDX rest_of_run(const job_t *job, range_t range, IDX position)
{
    return MANY_RUNS ? MIN(range.end - position, RUN - MOD(position, RUN)) : range.end - position;
}

/* The site is lane 0's; the lanes in [from, to) are this slot's to write. */
typedef struct {
    site_t site;
    int from, to;
} slot_t;

INLINE IDX slot_column(const job_t *job, IDX slot_in_row)
{
    return SLOT_LANES == 1 ? slot_in_row
                           : MIN(slot_in_row * SLOT_LANES, MAX(INNER - SLOT_LANES, 0));
}

INLINE slot_t slot_in(const job_t *job, site_t row, IDX slot_in_row)
{
    const IDX column = slot_column(job, slot_in_row);
    const slot_t slot = {{advanced(row.input, column, COLUMN_STRIDE),
                          row.output + column * COLUMN_OUT_STRIDE,
                          row.indices + column * INDEX_STEP, row.base + column * BASE_STEP},
                         (int)(slot_in_row * SLOT_LANES - column),
                         SLOT_LANES == 1 ? 1 : (int)MIN(INNER, SLOT_LANES)};
    return slot;
}

INLINE slot_t slot_at(const job_t *job, IDX index)
{
    return slot_in(job, site_of(job, DIV(index, SLOTS_IN_ROW)), MOD(index, SLOTS_IN_ROW));
}
