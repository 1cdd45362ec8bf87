/* Short rows that follow one another in memory. A work-group copies BLOCK of them to local memory
 * 16 bytes at a time, wherever the rows begin, and then each work-item folds whole rows. Vectors
 * have one lane. Needs GROUP and COPIES, the most loads of a work-item; BLOCK and ROW_LENGTH. */

#define IN_A_COPY (16 / ELEM_BYTES)

INLINE void stage_rows(const job_t *job, IDX rows, int elements)
{
    const int item = (int)get_local_id(0), copies = job->aligned ? elements / IN_A_COPY : 0;
    if (copies > 0) {
        uint loaded[COPIES][4], bits = 0;
        FOR_EACH (i, COPIES) {
            LOAD_INPUT_WORDS(job, rows + MIN(item + i * GROUP, copies - 1) * IN_A_COPY, loaded[i],
                             16);
            bits |= loaded[i][0];
        }
        HOLD_LOADS(job, bits);
        FOR_EACH (i, COPIES)
            store_words_local((local uint4 *)job->shared + item + i * GROUP, loaded[i], 16);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int at = copies * IN_A_COPY + item; at < elements; at += GROUP)
        ((local ELEM *)job->shared)[at] = load_input(job, (place_t)(rows + at), 1);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE acc_t fold_staged(const job_t *job, const local ELEM *row, place_t place, int first,
                         int count)
{
    raw_t raws[SEVERAL];
    FOR_EACH (i, SEVERAL) {
        const int at = first + MIN(i, count - 1);
        load_words_local(raws[i].word, row + at, ELEM_BYTES);
#if HAS_MASK
        raws[i].mask = load_mask(job, place + (IDX)at * RUN_STRIDE, 1);
#endif
    }
    return fold_batch(job, raws, count, first, 1);
}

INLINE void reduce_skeleton(const job_t *job)
{
    const IDX first_row = group_index() * BLOCK;
    const int rows = (int)MAX(MIN(SLOTS - first_row, BLOCK), 0), length = (int)ROW_LENGTH;
    stage_rows(job, first_row * RUN, rows * length);
    for (int at = (int)get_local_id(0); at < rows; at += GROUP) {
        const local ELEM *row = (const local ELEM *)job->shared + at * length;
        const slot_t slot = slot_in(job, site_of(job, 0), first_row + at);
        const int rest = (length - 1) % SEVERAL + 1;
        acc_t acc = fold_staged(job, row, slot.site.input, 0, rest);
        ROLLED
        for (int first = rest; first < length; first += SEVERAL)
            acc = acc_combine(acc, fold_staged(job, row, slot.site.input, first, SEVERAL));
        emit(job, acc, slot, first_row + at);
    }
}

KERNEL(reduce, GROUP, CEIL_DIV(16 * COPIES * GROUP, sizeof(acc_t)))
