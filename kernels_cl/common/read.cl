/* From the input to accumulators.
 * Needs DECODE, READS_TRUTH and READS_REAL_VALUES; AHEAD, the elements to
 * prefetch by. */

#if FUSES && GIVES_LOGITS
#define value_of(job, logits) (logits)
#else
INLINE value_t value_of(const job_t *job, elem_t stored)
{
#if READS_TRUTH
    stored = MIN(stored, SPLAT(ELEM, 1));
#endif
    const value_t value = CONVERT(VALUE, DECODE(stored));
#if READS_REAL_VALUES
    return (value - (REAL)job->arguments.zero_point) * REAL_OF(job->arguments.scale);
#elif GIVES_LOGITS
    return logit_of(job, value, SPLAT(REAL, job->arguments.no_bias));
#else
    return value;
#endif
}
#endif

INLINE term_t term_from(const job_t *job, source_t stored)
{
#if LIFTS
    return term_of(value_of(job, stored) * LIFT);
#else
    return term_of(value_of(job, stored));
#endif
}

#ifndef FOLDS_SEVERAL
/* `count` terms, at least one, whose positions rise by `step`. */
INLINE acc_t acc_of_several(const term_t *terms, const work_t *present, int count,
                            position_t position, POSITION step)
{
    acc_t acc = acc_of_present(terms[0], present[0], position);
    FOR_EACH_TERM (i, count)
        if (i > 0)
            acc = acc_combine(acc,
                              acc_of_present(terms[i], present[i], position + (POSITION)i * step));
    return acc;
}
#endif

/* The same, for elements as they are stored. */
INLINE acc_t fold_elements(const job_t *job, const source_t *stored, const mask_t *masks, int count,
                           position_t position, POSITION step)
{
    term_t terms[SEVERAL];
    work_t present[SEVERAL];
    FOR_EACH_TERM (i, count) {
        terms[i] = term_from(job, stored[i]);
        present[i] = presence_of(job, stored[i], masks[i]);
    }
    return acc_of_several(terms, present, count, position, step);
}

/* Only the first `lanes` lanes mean anything. */
INLINE acc_t read_lanes(const job_t *job, place_t at, int lanes, position_t position)
{
    const source_t stored = load_source(job, at, lanes);
    return acc_of_present(term_from(job, stored),
                          presence_of(job, stored, load_mask(job, at, lanes)), position);
}

/* The lanes past `count` hold the identity. */
INLINE acc_t read_some(const job_t *job, place_t at, int count, position_t position)
{
    const acc_t acc = read_lanes(job, at, count, position);
    return count >= LANES ? acc : acc_between(acc, 0, count);
}

/* Asks for the memory that a walk reaches a little later. */
INLINE void read_ahead(const job_t *job, place_t at)
{
    prefetch_input(job, IN_INPUT(at) + AHEAD);
    prefetch_fused(job, at, AHEAD);
}

/* The fold of 1 to SEVERAL vectors, `stride` apart, whose positions rise by `step`. Those from
 * `first_new` on are prefetched past. */
INLINE acc_t read_several(const job_t *job, place_t at, place_t stride, int count, int lanes,
                          position_t position, POSITION step, int first_new)
{
    source_t stored[SEVERAL];
    mask_t masks[SEVERAL];
    count = MAX(count, 1); /* tells the compiler */
    FOR_EACH_TERM (i, count) {
        if (i >= first_new)
            read_ahead(job, advanced(at, i, stride));
        stored[i] = load_source(job, advanced(at, i, stride), lanes);
        masks[i] = load_mask(job, advanced(at, i, stride), lanes);
    }
    return fold_elements(job, stored, masks, count, position, step);
}
