/* The fold down a strip that reads every row of each window. */

typedef int down_t;

INLINE down_t down_start(const job_t *job)
{
    return 0;
}

INLINE void fold_rows(const job_t *job, strip_t strip, IDX first, IDX count)
{
    FOR_EACH_VECTOR (strip, number, pixel, at) {
        const place_t place = place_of(strip, pixel, at);
        acc_t acc = acc_identity();
        FOR_EACH_TAP (H, h, count)
            acc = acc_combine(
                acc, read_row(job, strip, first + h * H_DILATION, place, h + H_STRIDE >= count));
        write_line(job, strip, place, acc);
    }
}

INLINE void fold_down(const job_t *job, strip_t strip, taps_t rows, down_t *down)
{
    if (rows.count == H_KERNEL)
        fold_rows(job, strip, rows.first, H_KERNEL);
    else
        fold_rows(job, strip, rows.first, rows.count);
}
