/* Where the fold of a reduction's slot goes. Needs WRITES_INDICES; COUNTED and POSITION_WEIGHT. */

INLINE void emit_indices(const job_t *job, acc_t acc, slot_t slot)
{
#if WRITES_INDICES
    /* A pool that is planned as a reduction still reports positions in its own terms. */
    const position_t base = LANE_NUMBERS(POSITION) * (POSITION)BASE_STEP + (POSITION)slot.site.base;
    store_indices(job, slot.site.indices,
                  reported(acc, acc_position(acc) * (POSITION)POSITION_WEIGHT + base), slot.from,
                  slot.to);
#endif
}

/* `index` is the slot's. */
INLINE void emit(const job_t *job, acc_t acc, slot_t slot, IDX index)
{
#if WRITES_VALUES
    const real_t unit = mend_slot(job, &acc, slot, index);
    store_output(
        job, slot.site.output,
        finish_total(job, acc_total(acc), tally_of_present(tally_of(LENGTH, COUNTED), acc), unit),
        slot.from, slot.to);
#endif
    emit_indices(job, acc, slot);
}
