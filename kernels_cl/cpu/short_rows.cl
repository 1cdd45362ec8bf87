/* Reductions of dense rows much shorter than a vector, such as a depth pool's. A task loads LANES
 * whole rows and deals them out, so that each vector holds one position of every row. */

#define DEAL(lane) rows[(lane)*RUN + position]

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(OUTPUTS ? SLOTS : 0);
    for (IDX index = share.first; index < share.end; index++) {
        const slot_t slot = slot_at(job, index);
        const global ELEM *first = job->input + slot.output * RUN;
        ELEM rows[RUN * LANES], few[RUN * LANES];
        if (slot.to < LANES)
            for (int at = 0; at < RUN * LANES; at++)
                few[at] = at < slot.to * RUN ? first[at] : 0;
        UNROLLED
        for (int at = 0; at < RUN * LANES; at += LANES) {
            read_ahead(first + at);
            STORE(private, ELEM, rows + at,
                  slot.to < LANES ? LOAD(private, ELEM, few + at) : LOAD(global, ELEM, first + at));
        }
        acc_t acc = acc_identity();
        UNROLLED
        for (int position = 0; position < RUN; position++)
            acc = acc_combine(acc,
                              acc_from(job, (elem_t)(EACH_LANE(DEAL)), SPLAT(POSITION, position)));
        emit(job, acc, slot);
    }
}

KERNEL(reduce, 1, 1)
