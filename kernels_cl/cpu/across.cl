/* The fold across a line. A long window is built by doubling: folds of W_KERNEL >> DOUBLINGS taps
 * go to a second line, where each pass makes them twice as long, and one longer for an odd size. */

#define DOUBLED(job) (LINE(job) + FIELDS * LINE_LENGTH)
#define TAP_SPACING (W_DILATION * STRIP_CHANNELS)

INLINE acc_t line_tap(const job_t *job, IDX at, IDX tap)
{
    return acc_load_local(LINE(job) + at + tap * TAP_SPACING, LINE_LENGTH);
}

/* The folds of W_KERNEL >> level taps that start at each of the lanes from `at`. */
INLINE acc_t fold_across(const job_t *job, int level, IDX at)
{
    const IDX taps = W_KERNEL >> level;
    acc_t acc = acc_identity();
    if (level < DOUBLINGS) {
        acc = acc_combine(acc_load_local(DOUBLED(job) + at, LINE_LENGTH),
                          acc_load_local(DOUBLED(job) + at + taps / 2 * TAP_SPACING, LINE_LENGTH));
        return taps % 2 ? acc_combine(acc, line_tap(job, at, taps - 1)) : acc;
    }
    UNROLLED
    for (int tap = 0; tap < W_KERNEL >> DOUBLINGS; tap++)
        acc = acc_combine(acc, line_tap(job, at, tap));
    return acc;
}

/* In place: a pass reads only at and past what it writes. */
INLINE void double_up(const job_t *job, strip_t strip)
{
    UNROLLED
    for (int level = DOUBLINGS; level > 0; level--) {
        const IDX starts =
            (strip.columns - 1) * W_STRIDE + (W_KERNEL - (W_KERNEL >> level)) * W_DILATION + 1;
        for (IDX at = 0; at < starts * STRIP_CHANNELS; at += LANES)
            acc_store_local(DOUBLED(job) + at, LINE_LENGTH, fold_across(job, level, at));
    }
}
