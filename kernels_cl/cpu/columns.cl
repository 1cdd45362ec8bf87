/* Reductions that keep the innermost axis. A task sweeps UNROLL rows at a time across BLOCK slots.
 * The rows come from as many parts of the reduction: memory serves several streams faster than one.
 */

#define BLOCKS CEIL_DIV(SLOTS_IN_ROW, BLOCK)

/* Adds `rows` rows, `gap` apart, to each slot's cascade. */
INLINE void sweep(const job_t *job, const global ELEM *row, IDX position, IDX gap, int rows,
                  IDX first_slot, int slots, acc_t *tiers, IDX added)
{
    const IDX stride = (IDX)job->arguments.reduced_stride[0];
    for (int b = 0; b < slots; b++) {
        const global ELEM *at = row + slot_column(job, first_slot + b);
        acc_t acc = acc_identity();
        UNROLLED
        for (int r = 0; r < UNROLL; r++) {
            if (r >= rows)
                continue;
            if (ROWS_AHEAD)
                PREFETCH(at + (r * gap + ROWS_AHEAD) * stride);
            else
                read_ahead(at + r * gap * stride);
            acc = acc_combine(acc, read_some(job, at + r * gap * stride, (int)MIN(INNER, LANES),
                                             SPLAT(POSITION, position + r * gap)));
        }
        cascade_add(tiers + b, BLOCK, added, acc);
    }
}

INLINE void reduce_skeleton(const job_t *job)
{
    const share_t share = share_of(OUTPUTS / INNER * BLOCKS * PIECES);
    for (IDX task = share.first; task < share.end; task++) {
        const IDX first_slot = task % BLOCKS * BLOCK, piece = task / BLOCKS % PIECES;
        const IDX outer = task / BLOCKS / PIECES;
        const int slots = SLOTS_IN_ROW % BLOCK ? (int)MIN(BLOCK, SLOTS_IN_ROW - first_slot) : BLOCK;
        acc_t tiers[LEVELS * BLOCK];
        for (int b = 0; b < slots; b++)
            cascade_start(tiers + b, BLOCK);

        const global ELEM *base = job->input + kept_offset(job, outer * INNER);
        const range_t range = piece_range(job, piece, LENGTH);
        IDX added = 0;
        for (IDX position = range.begin; position < range.end;) {
            const IDX rest = REDUCED_RANK == 1 ? range.end - position
                                               : MIN(range.end - position, RUN - position % RUN);
            const global ELEM *row = base + reduced_offset(job, position);
            const IDX gap = rest / UNROLL, stride = (IDX)job->arguments.reduced_stride[0];
            for (IDX i = 0; i < gap; i++)
                sweep(job, row + i * stride, position + i, gap, UNROLL, first_slot, slots, tiers,
                      ++added);
            if (rest % UNROLL)
                sweep(job, row + gap * UNROLL * stride, position + gap * UNROLL, 1,
                      (int)(rest % UNROLL), first_slot, slots, tiers, ++added);
            position += rest;
        }
        for (int b = 0; b < slots; b++)
            deliver(job, cascade_total(tiers + b, BLOCK), outer * SLOTS_IN_ROW + first_slot + b,
                    piece);
    }
}

KERNEL(reduce, 1, 1)
