/* Running sums down columns. A work-item sweeps SEVERAL positions at a time across its slot, which
 * is at most SWEEP vectors wide. */

#define FOR_EACH_VECTOR(v, slot) for (int v = 0; v < SWEEP && v * LANES < (slot).lines; v++)

INLINE global WORK *total_of_piece(const job_t *job, IDX number, IDX piece, int vector)
{
    return job->scratch + ((piece * SLOTS + number) * SLOT_LINES + vector * LANES) * FIELDS;
}

INLINE carry_t carry_before(const job_t *job, IDX number, IDX piece, int vector)
{
    carry_t carry = carry_of(NOTHING);
    for (IDX earlier = 0; earlier < piece; earlier++) {
        acc_t total;
        FOR_EACH_FIELD (f)
            total.field[f] =
                LOAD(global, WORK, total_of_piece(job, number, earlier, vector) + f * LANES);
        carry = carry_plus(carry, total);
    }
    return carry;
}

INLINE carry_t add_turns(const job_t *job, slot_t slot, IDX first, int count, int lanes,
                         carry_t carry, bool writes)
{
    elem_t stored[SEVERAL];
    FOR_EACH_TERM (i, count) {
        const place_t place = place_of(job, slot, step_of_turn(job, first + (IDX)i));
        prefetch_input(job, IN_INPUT(place) + AHEAD);
        stored[i] = load_lanes(job, place, lanes);
    }
    acc_t since = NOTHING;
    FOR_EACH_TERM (i, count) {
        const acc_t before = since;
        since = acc_plus(since, terms_of(stored[i], LANES));
        if (writes)
            store_lanes(job, slot.output + step_of_turn(job, first + (IDX)i) * RUN_OUT_STRIDE,
                        result_of(job, carry, EXCLUSIVE ? before : since), lanes);
    }
    return carry_plus(carry, since);
}

INLINE void sweep(const job_t *job, slot_t slot, IDX first, int count, carry_t *carries,
                  bool writes)
{
    FOR_EACH_VECTOR (v, slot) {
        const slot_t part = slot_past(job, slot, v * LANES);
        const carry_t carry = carries[SWEEP > 1 ? v : 0];
        carries[SWEEP > 1 ? v : 0] =
            !IS_RAGGED || part.lines >= LANES
                ? add_turns(job, part, first, count, LANES, carry, writes)
                : add_turns(job, part, first, count, (int)part.lines, carry, writes);
    }
}

INLINE void add_piece(const job_t *job, IDX number, IDX piece, bool writes, bool is_first_launch)
{
    const slot_t slot = slot_at(job, number);
    const steps_t turns = SPLITS ? steps_of_piece(job, piece, SHORTFALL) : all_steps(job);
    if (slot.lines <= 0)
        return;
    carry_t carries[SWEEP];
    FOR_EACH_VECTOR (v, slot)
        carries[SWEEP > 1 ? v : 0] =
            carry_before(job, number, SPLITS && !is_first_launch ? piece : 0, v);
    IDX first = turns.begin;
    ROLLED
    for (; first + SEVERAL <= turns.end; first += SEVERAL)
        sweep(job, slot, first, SEVERAL, carries, writes);
    ROLLED
    for (; SEVERAL > 1 && first < turns.end; first++)
        sweep(job, slot, first, 1, carries, writes);
    FOR_EACH_VECTOR (v, slot)
        FOR_EACH_FIELD (f)
            if (is_first_launch)
                STORE(global, WORK, total_of_piece(job, number, piece, v) + f * LANES,
                      carries[SWEEP > 1 ? v : 0].sum.field[f]);
}
