/* log_softmax. An infinite peak less itself makes the whole row NaN. */

#define ABSENT_RESULT (-INFINITY)

INLINE term_t term_of(value_t x)
{
    return x;
}

INLINE statistics_t statistics_of(acc_t acc, REAL count, real_t eps)
{
    const real_t peak = acc.field[PEAK];
    const statistics_t statistics = {peak, logarithm(acc.field[SUM]) + (peak - peak)};
    return statistics;
}

INLINE real_t normalized(real_t x, statistics_t statistics)
{
    return DISTANCE(x, statistics.centre) - statistics.fine_centre;
}
