/* A reduction's tasks, for image.cl. Each is one slot, and none is moved back, so that vectors stay
 * pixels. With ACROSS_LANES, the lanes run along the runs instead. Needs; RUN_STEPS. */

typedef struct {
    site_t site;
    IDX lanes, steps, output, exists;
} task_t;

INLINE task_t task_at(const job_t *job, IDX index)
{
    const site_t row = site_of(job, DIV(index, SLOTS_IN_ROW));
    const IDX column = MOD(index, SLOTS_IN_ROW) * SLOT_LANES;
    task_t task;
    task.site = row;
    task.site.input += column * COLUMN_STRIDE;
    task.site.output += column * COLUMN_OUT_STRIDE;
    task.site.indices += column * INDEX_STEP;
    task.site.base += column * BASE_STEP;
    task.lanes = MIN(INNER - column, SLOT_LANES);
    task.steps = DIV(LENGTH, RUN) * RUN_STEPS;
    task.output = task.site.output;
    task.exists = index < SLOTS;
    return task;
}

/* Sets where a step's vector lies, and its positions. Returns the lanes that mean anything. */
INLINE int find_step(const job_t *job, task_t task, IDX step, place_t *place, position_t *position)
{
    const IDX run = DIV(step, RUN_STEPS), along = MOD(step, RUN_STEPS) * (ACROSS_LANES ? LANES : 1);
    *place = task.site.input + place_of_run(job, run) + along * RUN_STRIDE;
    *position = LANE_NUMBERS(POSITION) * (POSITION)ACROSS_LANES + (POSITION)(run * RUN + along);
    return (int)(ACROSS_LANES ? MIN(RUN - along, LANES) : task.lanes);
}

#define tally_of_task(job, task) tally_of(LENGTH, COUNTED)

INLINE void emit_task_indices(const job_t *job, acc_t acc, task_t task)
{
    const slot_t slot = {task.site, 0, (int)task.lanes};
    emit_indices(job, acc, slot);
}
