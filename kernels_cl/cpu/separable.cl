/* Walks the strips, a task being one output row of one. */

INLINE void clear_lines(const job_t *job)
{
    for (int line = 0; line < (PASSES ? 2 : 1); line++)
        for (IDX at = 0; at < LINE_LENGTH; at += LANES)
            acc_store_local(LINE(job) + line * FIELDS * LINE_LENGTH + at, LINE_LENGTH,
                            acc_identity());
}

INLINE void pool_skeleton(const job_t *job)
{
    const share_t share =
        share_of((IDX)job->arguments.outer * D_OUT * TILES * CHANNEL_BLOCKS * H_OUT);
    for (IDX task = share.first; task < share.end;) {
        const strip_t strip = strip_at(task / H_OUT);
        /* The padding lies elsewhere in each tile. */
        if (TILES > 1 || task == share.first)
            clear_lines(job);
        down_t down = down_start(job);
        for (IDX row = task % H_OUT; row < H_OUT && task < share.end; row++, task++) {
            const taps_t rows = height_taps(row);
            fold_down(job, strip, rows, &down);
            fold_partly(job, strip);
            emit_row(job, strip, rows, (strip.slice * H_OUT + row) * W_OUT + strip.column);
        }
    }
}

KERNEL(pool, 1, SHARED_SLOTS)
