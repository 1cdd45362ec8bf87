/* The fold down a strip whose cost does not grow with the window. Rows [base, middle) are kept as
 * suffix folds and rows [middle, end) as one prefix fold; a window is a suffix and the prefix.
 * Nothing is subtracted, so a value outside a window cannot reach it. */

typedef struct {
    IDX base, middle, end;
} down_t;

#define PREFIX(job) ((job)->shared + LINE_SLOTS)
#define SUFFIX(job, row) (PREFIX(job) + ((row) + 1) * ROW_VECTORS)

INLINE down_t down_start(void)
{
    const down_t down = {0, 0, 0};
    return down;
}

/* Also empties the prefix. */
INLINE void rebuild_suffixes(const job_t *job, strip_t strip, taps_t rows)
{
    for (IDX number = 0; number < ROW_VECTORS; number++)
        PREFIX(job)[number] = acc_identity();
    for (IDX row = rows.count - 1; row >= 0; row--) {
        const local acc_t *below = row == rows.count - 1 ? PREFIX(job) : SUFFIX(job, row + 1);
        FOR_EACH_VECTOR (strip, number, pixel, at) {
            const acc_t acc =
                read_row(job, strip, rows.first + row, place_of(strip, pixel, at), false);
            SUFFIX(job, row)[number] = acc_combine(acc, below[number]);
        }
    }
}

INLINE void extend_prefix(const job_t *job, strip_t strip, const local acc_t *suffix, IDX first,
                          IDX count)
{
    FOR_EACH_VECTOR (strip, number, pixel, at) {
        const place_t place = place_of(strip, pixel, at);
        acc_t prefix = PREFIX(job)[number];
        for (IDX h = 0; h < count; h++)
            prefix = acc_combine(prefix, read_row(job, strip, first + h, place, true));
        PREFIX(job)[number] = prefix;
        write_line(job, strip, place, acc_combine(suffix[number], prefix));
    }
}

INLINE void fold_down(const job_t *job, strip_t strip, taps_t rows, down_t *down)
{
    const IDX end = rows.first + rows.count;
    if (rows.first >= down->middle) {
        rebuild_suffixes(job, strip, rows);
        down->base = rows.first;
        down->middle = down->end = end;
    }
    const local acc_t *suffix = SUFFIX(job, rows.first - down->base);
    if (end - down->end == H_STRIDE)
        extend_prefix(job, strip, suffix, down->end, H_STRIDE);
    else
        extend_prefix(job, strip, suffix, down->end, end - down->end);
    down->end = end;
}
