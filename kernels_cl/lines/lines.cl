/* A line is the LENGTH elements that are ranked or added up together, in runs of RUN. It is read a
 * vector at a time, in STEPS steps. With ALONG_ROWS a vector holds neighbours within one line, and
 * otherwise one position of neighbouring lines. The lines come in rows of INNER, and a slot is the
 * SLOT_LINES of them that one task takes. If it IS_RAGGED, a run's or a row's last vector may be
 * partial. With SPLITS, each line is cut into PIECES.
 *
 * Also needs MANY_RUNS, RUN_AXES and the sizes SLOTS_IN_ROW, STEPS_IN_RUN, PIECE_STEPS, and the
 * strides COLUMN_STRIDE and RUN_STRIDE, each with an _OUT_ and an _INDEX_ form. */

#define SLOTS ((IDX)job->arguments.outer * SLOTS_IN_ROW)
#define STEP_LENGTH (ALONG_ROWS ? LANES : 1)

/* Where a slot's first line starts, and how many it has: none, for a spare team. */
typedef struct {
    place_t input;
    IDX output, indices, lines;
} slot_t;

INLINE slot_t slot_past(const job_t *job, slot_t slot, IDX lines)
{
    slot.input += lines * COLUMN_STRIDE;
    slot.output += lines * COLUMN_OUT_STRIDE;
    slot.indices += lines * COLUMN_INDEX_STRIDE;
    slot.lines -= lines;
    return slot;
}

INLINE slot_t slot_at(const job_t *job, IDX number)
{
    const bool is_spare = BLOCK > 1 && number >= SLOTS;
    number = is_spare ? 0 : number;
    const site_t site = site_of(job, DIV(number, SLOTS_IN_ROW));
    const slot_t row = {site.input, site.output, site.indices, INNER};
    slot_t slot = slot_past(job, row, MOD(number, SLOTS_IN_ROW) * SLOT_LINES);
    slot.lines = is_spare ? 0 : ALONG_ROWS ? 1 : MIN(slot.lines, SLOT_LINES);
    return slot;
}

typedef struct {
    IDX begin, end;
} steps_t;

INLINE steps_t all_steps(const job_t *job)
{
    const steps_t steps = {0, STEPS};
    return steps;
}

/* The first piece is `shortfall` steps shorter than the others, and the last has all that is left.
 */
INLINE steps_t steps_of_piece(const job_t *job, IDX piece, IDX shortfall)
{
    const steps_t steps = {piece > 0 ? piece * PIECE_STEPS - shortfall : 0,
                           piece < PIECES - 1 ? (piece + 1) * PIECE_STEPS - shortfall : STEPS};
    return steps;
}

/* Where a step starts within its run. */
INLINE IDX position_of(const job_t *job, IDX step)
{
    return (MANY_RUNS ? MOD(step, STEPS_IN_RUN) : step) * STEP_LENGTH;
}

#define INNER_RUN_AXIS(n)                                                                          \
    place += MOD(run, RUNS_SIZE_##n) * RUNS_INPUT_##n;                                             \
    run = DIV(run, RUNS_SIZE_##n);
#define LAST_RUN_AXIS(n) place += run * RUNS_INPUT_##n;

INLINE place_t place_of(const job_t *job, slot_t slot, IDX step)
{
    place_t place = slot.input + position_of(job, step) * RUN_STRIDE;
#if MANY_RUNS
    IDX run = DIV(step, STEPS_IN_RUN);
    RUN_AXES(INNER_RUN_AXIS, LAST_RUN_AXIS);
#endif
    return place;
}

INLINE int lines_in_vector(slot_t slot)
{
    if (ALONG_ROWS || !IS_RAGGED)
        return slot.lines > 0 ? (ALONG_ROWS ? 1 : LANES) : 0;
    return (int)MIN(slot.lines, LANES);
}

/* How many lanes of a step hold elements. */
INLINE int lanes_of(const job_t *job, slot_t slot, IDX step)
{
    if (!ALONG_ROWS || (BLOCK > 1 && slot.lines <= 0))
        return lines_in_vector(slot);
    return IS_RAGGED ? (int)MIN(RUN - position_of(job, step), LANES) : LANES;
}

/* A whole vector gets code of its own. */
INLINE elem_t load_lanes(const job_t *job, place_t place, int lanes)
{
    if (lanes >= LANES)
        return load_input(job, place, LANES);
    return lanes > 0 ? load_input(job, place, lanes) : SPLAT(ELEM, 0);
}

INLINE void store_lanes(const job_t *job, IDX at, out_t values, int lanes)
{
    if (lanes >= LANES)
        store_output(job, at, values, 0, LANES);
    else if (lanes > 0)
        store_output(job, at, values, 0, lanes);
}

INLINE work_t first_lanes(work_t values, int lanes, WORK otherwise)
{
    if (FOR_CPU && lanes >= LANES)
        return values;
    return LANE_NUMBERS(WORK) < (WORK)lanes ? values : SPLAT(WORK, otherwise);
}
