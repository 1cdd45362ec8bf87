/* A count, a mean and the sum of squared distances from it, merged by Chan's formula. The mean is
 * held in two parts, so that distances stay accurate when it dwarfs them. */

#define IDEMPOTENT 0
enum {
    WEIGHT,
    MEAN,
    MEAN_REST,
    SQUARES
};

INLINE acc_t acc_of(term_t term, position_t position)
{
    /* An infinity has no variance: it makes the last field NaN. */
    const acc_t acc = {{SPLAT(float, 1), term, SPLAT(float, 0), term - term}};
    return acc;
}

INLINE acc_t acc_identity(void)
{
    const work_t zero = SPLAT(float, 0);
    const acc_t acc = {{zero, zero, zero, zero}};
    return acc;
}

INLINE acc_t acc_combine(acc_t a, acc_t b)
{
    /* The heavier side's mean moves least, and an empty side moves nothing. */
    acc_t heavy, light;
    UNROLLED
    for (int i = 0; i < FIELDS; i++) {
        heavy.field[i] = b.field[WEIGHT] > a.field[WEIGHT] ? b.field[i] : a.field[i];
        light.field[i] = b.field[WEIGHT] > a.field[WEIGHT] ? a.field[i] : b.field[i];
    }
    const work_t weight = heavy.field[WEIGHT] + light.field[WEIGHT];
    const work_t distance =
        (light.field[MEAN] - heavy.field[MEAN]) + (light.field[MEAN_REST] - heavy.field[MEAN_REST]);
    const work_t shift = distance * (light.field[WEIGHT] / MAX(weight, SPLAT(float, 1)));
    const work_t step = shift + heavy.field[MEAN_REST];
    const work_t mean = heavy.field[MEAN] + step;
    const work_t squares =
        heavy.field[SQUARES] + light.field[SQUARES] + distance * (shift * heavy.field[WEIGHT]);
    const acc_t acc = {{weight, mean, step - (mean - heavy.field[MEAN]), squares}};
    return acc;
}

INLINE term_t acc_total(acc_t acc)
{
    return acc.field[WEIGHT] > 0 ? acc.field[SQUARES] : SPLAT(float, NAN);
}
