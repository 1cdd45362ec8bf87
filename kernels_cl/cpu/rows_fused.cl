/* Short rows that have operands to take in. Each of sixteen is fused as a vector, and those are
 * transposed, so that each holds one position of every row. SEVERAL is 8. */

INLINE void transpose_sources(source_t *vectors)
{
    SHORT_LOOP (round, 4, 4) {
        source_t before[16];
        SHORT_LOOP (i, 16, 16)
            before[i] = vectors[i];
        SHORT_LOOP (i, 8, 8) {
            vectors[i] = EVERY_OTHER_LANE(SOURCE, before[2 * i], before[2 * i + 1], 0);
            vectors[i + 8] = EVERY_OTHER_LANE(SOURCE, before[2 * i], before[2 * i + 1], 1);
        }
    }
}

INLINE acc_t fold_slot(const job_t *job, slot_t slot, place_t first, IDX position, IDX length)
{
    acc_t acc = acc_identity();
    for (IDX at = 0; at < length; at += 16) {
        const int count = (int)MIN(length - at, 16);
        source_t sources[16];
        for (int row = 0; row < 16; row++) {
            const place_t place =
                advanced(advanced(first, at, RUN_STRIDE), MIN(row, slot.to - 1), COLUMN_STRIDE);
            read_ahead(job, place);
            sources[row] = load_source(job, place, count);
        }
        transpose_sources(sources);
        for (int done = 0; done < count; done += SEVERAL) {
            const int several = MAX(MIN(count - done, SEVERAL), 1);
            mask_t masks[SEVERAL];
            FOR_EACH_TERM (j, several)
                masks[j] = load_mask_apart(job, first + (at + done + j) * RUN_STRIDE, COLUMN_STRIDE,
                                           slot.to);
            const acc_t part =
                fold_elements(job, sources + done, masks, several, SPLAT(POSITION, 0), 1);
            acc = at + done == 0 ? part : acc_combine(acc, part);
        }
    }
    return acc;
}

#define slot_total(job, acc) (acc)
