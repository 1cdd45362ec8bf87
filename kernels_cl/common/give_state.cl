/* In place of deliver.cl, for a share of a reduction that is too large for the device. The output
 * takes each result's state, in slots of STATE_LANES results. With KEEPS_RANGE a second half takes
 * those that were in doubt, as range/slots.cl wants its pieces.
 * Needs STATE_LANES; STATE_SLOTS in a half, and POSITIONS_BEFORE. */

INLINE void store_state(const job_t *job, acc_t acc, slot_t slot, IDX first_slot)
{
    WORK lanes[FIELDS * LANES];
    acc_store_private(lanes, LANES, acc);
    FOR_EACH_LANE_BETWEEN (lane, slot.from, slot.to) {
        const size_t result = slot.site.output + lane * OUT_STEP;
        global WORK *state = OUTPUT_STATES(job) + result % STATE_LANES +
                             (first_slot + result / STATE_LANES) * (FIELDS * STATE_LANES);
        SHORT_LOOP (i, FIELDS, FIELDS)
            state[i * STATE_LANES] = lanes[i * LANES + lane];
    }
}

/* `index` is the slot's. */
INLINE void emit(const job_t *job, acc_t acc, slot_t slot, IDX index)
{
#if WRITES_INDICES
    acc = acc_moved(acc, (WORK)POSITIONS_BEFORE);
#endif
    store_state(job, acc, slot, 0);
#if KEEPS_RANGE
    if (!is_doubted(job, acc, slot))
        return;
    const range_t all = {0, SPLITS ? PIECES : LENGTH};
    mend_lanes(job, &acc, slot, index, all, SPLITS, false);
    store_state(job, acc, slot, STATE_SLOTS);
#endif
}
