/* A sum of exponentials, scaled by the largest so that it cannot overflow. Terms and the peak
 * count in LOGIT_UNITs. */

#define DISTANCE(term, peak) (((term) - (peak)) * LOGIT_UNIT)

enum {
    PEAK,
    SUM
};

INLINE acc_t acc_of(term_t term, position_t position)
{
    return ACC_WITH_2(term, SPLAT(REAL, 1));
}

INLINE acc_t acc_identity(void)
{
    return ACC_WITH_2(SPLAT(REAL, -INFINITY), SPLAT(REAL, 0));
}

INLINE acc_t state_combine(acc_t a, acc_t b)
{
    const work_t x = a.field[PEAK], y = b.field[PEAK];
    /* Equal infinities have no difference to take. */
    const work_t scale = exponential_term(x == y ? SPLAT(REAL, 0) : -fabs(DISTANCE(x, y)));
    a.field[SUM] =
        x > y ? a.field[SUM] + b.field[SUM] * scale : b.field[SUM] + a.field[SUM] * scale;
    a.field[PEAK] = MAX(x, y);
    return a;
}

#define FOLDS_SEVERAL
INLINE acc_t acc_of_several(const term_t *terms, const work_t *present, int count,
                            position_t position, POSITION step)
{
    const work_t none = SPLAT(REAL, -INFINITY);
    acc_t acc = ACC_WITH_2(IF_PRESENT(0, terms[0], none), SPLAT(REAL, 0));
    FOR_EACH_TERM (i, count) {
        const work_t term = IF_PRESENT(i, terms[i], none);
        acc.field[PEAK] = MAX(acc.field[PEAK], term);
    }
    acc.field[PEAK] = greatest_lane(acc.field[PEAK]);
    /* Kept finite, so that only a NaN gives a NaN. */
    const work_t raised = MAX(acc.field[PEAK], SPLAT(REAL, -REAL_MAX));
    const work_t reference = MIN(raised, SPLAT(REAL, REAL_MAX));
    FOR_EACH_TERM (i, count)
        acc.field[SUM] += exponential_term(DISTANCE(IF_PRESENT(i, terms[i], none), reference));
    acc.field[SUM] = lanes_added(acc.field[SUM]);
    return acc;
}

/* The logarithm of the whole sum. */
INLINE term_t acc_total(acc_t acc)
{
    return acc.field[PEAK] * LOGIT_UNIT + logarithm(acc.field[SUM]);
}
