/* A normalization is a reduction whose rows are then mapped, element by element. */

INLINE statistics_t row_statistics(const job_t *job, acc_t acc, real_t unit)
{
    real_t eps = SPLAT(REAL, REAL_OF(job->arguments.eps));
#if KEEPS_RANGE
    eps = unit == UNIT_UP ? SPLAT(REAL, REAL_OF(job->arguments.raised_eps)) : eps * unit;
    eps = EPS_DEGREE == 2 ? eps * unit : eps;
#endif
    statistics_t statistics = statistics_of(acc, (REAL)LENGTH, eps);
    statistics.unit = unit;
    return statistics;
}

#define ADDS_BIAS (HAS_BIAS && !GIVES_LOGITS)

INLINE out_t mapped(const job_t *job, source_t source, statistics_t statistics, operands_t operands)
{
    const real_t x = value_of(job, source);
    real_t result = normalized(KEEPS_RANGE ? x * statistics.unit : x, statistics);
    /* Fused, a product past the range can still be brought back by the bias. */
#if HAS_WEIGHT && ADDS_BIAS
    result = result * operands.weight + operands.bias;
#elif HAS_WEIGHT
    result *= operands.weight;
#elif ADDS_BIAS
    result += operands.bias;
#endif
#if HAS_MASK
    result = operands.mask != 0 ? result : SPLAT(REAL, ABSENT_RESULT);
#endif
    return ENCODE(result);
}

/* Writes the lanes in [from, to) of the result, and of the sum if that is kept. Either may lie over
 * what the source was read from. */
INLINE void store_mapped(const job_t *job, site_t site, out_t results, source_t source, int from,
                         int to)
{
    store_output(job, site.output, results, from, to);
    store_sum(job, site.input, source, from, to);
}
