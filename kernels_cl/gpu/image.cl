/* Pools and reductions whose input or output may be an image. A team shares the steps of each task,
 * and a work-group has BLOCK teams. The fragment before this one says what a task is.
 * Needs GROUP, LEVELS and ACROSS_LANES; BLOCK and TEAM. */

/* Folds every `stride`-th step from `first` on, with each value in `unit`. Raises `peak` to the
 * largest magnitude among them. */
INLINE acc_t fold_steps(const job_t *job, INPUT_OBJECT input, task_t task, IDX first, IDX stride,
                        real_t unit, real_t *peak)
{
    acc_t tiers[LEVELS];
    FOR_EACH (level, LEVELS)
        tiers[level] = acc_identity();
    IDX added = 0;
    ROLLED
    for (; task.exists && first < task.steps; first += SEVERAL * stride) {
        acc_t batch = acc_identity();
        FOR_EACH_IN_ARRAY (i, SEVERAL) {
            const IDX step = first + (IDX)i * stride;
            place_t place;
            position_t position;
            const int lanes = find_step(job, task, MIN(step, task.steps - 1), &place, &position);
            const elem_t stored = read_input(job, input, place, lanes);
            const work_t present = presence_of(job, stored, load_mask(job, place, lanes));
#if KEEPS_RANGE
            const real_t value = value_of(job, stored), size = fabs(value);
            *peak = ((CONVERT(REAL, present) != 0) & (LANE_NUMBERS(REAL) < (REAL)lanes) &
                     (size > *peak))
                        ? size
                        : *peak;
            const term_t term = term_of(value * unit);
#else
            const term_t term = term_from(job, stored);
#endif
            const int counted = step >= task.steps ? 0 : ACROSS_LANES ? lanes : LANES;
            batch = acc_combine(batch,
                                acc_between(acc_of_present(term, present, position), 0, counted));
        }
        cascade_add(tiers, 1, ++added, batch);
    }
    const acc_t total = cascade_total(tiers, 1, added);
    return ACROSS_LANES ? acc_across_lanes(total) : total;
}

/* Adds a total that is in doubt up again, once to find its peak and once in the unit that suits
 * that. Returns the unit. The other skeletons' mending cannot read an image. */
INLINE real_t mend_task(const job_t *job, INPUT_OBJECT input, task_t task, acc_t *acc)
{
    real_t unit = SPLAT(REAL, USUAL_UNIT);
#if KEEPS_RANGE
    ROLLED
    for (int round = any_in_doubt(job, acc_total(*acc), 0, (int)task.lanes) ? 0 : 2; round < 2;
         round++) {
        real_t peak = SPLAT(REAL, 0);
        *acc = fold_steps(job, input, task, 0, 1, unit, &peak);
#if ACROSS_LANES
        peak = (real_t)MAX(MAX(peak.x, peak.y), MAX(peak.z, peak.w));
#endif
        unit = unit_for_peak(peak);
    }
#endif
    return unit;
}

INLINE void fold_tasks_skeleton(const job_t *job, INPUT_OBJECT input, OUTPUT_OBJECT output)
{
    const int member = (int)DIV((int)get_local_id(0), BLOCK);
    const task_t task = task_at(job, group_index() * BLOCK + MOD((int)get_local_id(0), BLOCK));
    real_t peak = SPLAT(REAL, 0);
    acc_t acc = fold_steps(job, input, task, member, TEAM, SPLAT(REAL, USUAL_UNIT), &peak);
    acc = fold_team(job, acc, member, (int)TEAM, (int)BLOCK);
    if (!task.exists || member > 0)
        return;
#if WRITES_VALUES
    const real_t unit = mend_task(job, input, task, &acc);
    const out_t results =
        finish_total(job, acc_total(acc), tally_of_present(tally_of_task(job, task), acc), unit);
    write_output(job, output, task.output, results, (int)task.lanes);
#endif
    emit_task_indices(job, acc, task);
}

IMAGE_KERNEL(fold_tasks, GROUP, GROUP)

#if GATHERS_PIXELS
/* Needs RESULT_AXES, for the output without its adjacent axis; that axis's length, ADJACENT, and
 * its pixels, ADJACENT_PIXELS; and all the output's, PIXELS. */
INLINE void gather_pixels_skeleton(const job_t *job, INPUT_OBJECT input, OUTPUT_OBJECT output)
{
    const IDX pixel = item_index(), along = MOD(pixel, ADJACENT_PIXELS) * 4;
    if (job->arguments.outer == 0 || pixel >= PIXELS)
        return;
    IDX number = DIV(pixel, ADJACENT_PIXELS), offset = along;
    RESULT_AXES(INNER_VIEW_AXIS, LAST_VIEW_AXIS);
    const int last = (int)MIN(ADJACENT - along, 4) - 1;
    const global float *values = WAITING(job, offset);
    write_pixel(job, output, offset,
                (float4)(values[0], values[MIN(1, last)], values[MIN(2, last)], values[last]),
                last + 1);
}

IMAGE_KERNEL(gather_pixels, GROUP, 1)
#endif
