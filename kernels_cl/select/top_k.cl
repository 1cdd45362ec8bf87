/* One of top_k's results, for each line of a slot. Needs KEEPS_TYPE; K. */

INLINE void write_ranked(const job_t *job, slot_t slot, IDX rank, work_t key, work_t position)
{
    const int lanes = lines_in_vector(slot);
#if KEEPS_TYPE
    const out_t value = element_of(key);
#else
    const out_t value = ENCODE(scaled(job, real_of(job, key)));
#endif
    store_lanes(job, slot.output + rank * RUN_OUT_STRIDE, value, lanes);
    if (WRITES_INDICES && lanes > 0)
        store_indices(job, slot.indices + rank * RUN_INDEX_STRIDE, CONVERT(POSITION, position), 0,
                      lanes);
}

/* The position of each lane of a step. */
INLINE work_t positions_of(IDX step)
{
    return ALONG_ROWS ? LANE_NUMBERS(WORK) + (WORK)(step * LANES) : (work_t)(WORK)step;
}
