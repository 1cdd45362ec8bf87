/* A sum of exponentials, scaled by the largest so that it cannot overflow. */

#define IDEMPOTENT 0
enum {
    PEAK,
    SUM
};

INLINE acc_t acc_of(term_t term, position_t position)
{
    const acc_t acc = {{term, SPLAT(float, 1)}};
    return acc;
}

INLINE acc_t acc_identity(void)
{
    const acc_t acc = {{SPLAT(float, -INFINITY), SPLAT(float, 0)}};
    return acc;
}

INLINE acc_t acc_combine(acc_t a, acc_t b)
{
    const work_t x = a.field[PEAK], y = b.field[PEAK];
    /* Equal infinities have no difference to take. */
    const work_t scale = exp(x == y ? SPLAT(float, 0) : -fabs(x - y));
    a.field[SUM] =
        x > y ? a.field[SUM] + b.field[SUM] * scale : b.field[SUM] + a.field[SUM] * scale;
    a.field[PEAK] = MAX(x, y);
    return a;
}

/* The logarithm of the whole sum. */
INLINE term_t acc_total(acc_t acc)
{
    return acc.field[PEAK] + log(acc.field[SUM]);
}
