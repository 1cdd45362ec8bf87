/* What a fold takes from a place: its source. That is the input as it is stored, unless the layer
 * FUSES operands into it first. A norm's source is then the rounded sum, and a softmax's the logit.
 * Needs those, SOURCE and GIVES_LOGITS; ENCODE_INPUT. */

typedef VECTOR(SOURCE) source_t;

/* A CPU moves each offset by itself, or its inner loops would take them out of a vector. */
INLINE place_t advanced(place_t place, IDX steps, place_t stride)
{
#if FOR_CPU && !defined(IN_PHASE)
#define ADVANCE(name, NAME) IN_##NAME(place) += steps * IN_##NAME(stride);
    ADVANCE(input, INPUT);
    OPERANDS(ADVANCE)
    WRITTEN_OPERANDS(ADVANCE)
    return place;
#else
    return place + steps * stride;
#endif
}

#if NORMALIZES
/* The operands' values at one place, each by its name. Those that go unused are never loaded. */
#define OPERAND_VALUES(name, NAME) real_t name;
typedef struct {
    OPERANDS(OPERAND_VALUES)
    real_t none; /* C has no empty struct */
} operands_t;

/* Only the first `count` lanes mean anything. */
#define VALUES_OF(name, NAME, at, count) CONVERT(REAL, NAME##_DECODE(load_##name(job, at, count)))

INLINE operands_t operands_at(const job_t *job, place_t at, int count)
{
#define LOAD_VALUES(name, NAME) VALUES_OF(name, NAME, at, count),
    const operands_t operands = { OPERANDS(LOAD_VALUES) SPLAT(REAL, 0) };
    return operands;
}
#endif

#if GIVES_LOGITS
/* In LOGIT_UNITs, as beta is, so that the product stays in range. It always ends in an addition: a
 * compiler could fuse a bare product with taking off the peak, and the peak would then differ from
 * itself. */
INLINE real_t logit_of(const job_t *job, real_t x, real_t bias)
{
    return x * REAL_OF(job->arguments.beta) + bias;
}
#endif

#if FUSES
INLINE source_t source_of(const job_t *job, elem_t stored, operands_t operands)
{
    real_t x = CONVERT(REAL, DECODE(stored));
#if GIVES_LOGITS
    return logit_of(job, x, operands.bias * (1 / LOGIT_UNIT));
#else
#if HAS_RESIDUAL
    x += operands.residual;
#endif
#if HAS_SHIFT
    x += operands.shift;
#endif
    return ENCODE_INPUT(x);
#endif
}

INLINE source_t load_source(const job_t *job, place_t at, int count)
{
    operands_t addends = {0};
#if GIVES_LOGITS
    addends.bias = VALUES_OF(bias, BIAS, at, count);
#endif
#if HAS_RESIDUAL
    addends.residual = VALUES_OF(residual, RESIDUAL, at, count);
#endif
#if HAS_SHIFT
    addends.shift = VALUES_OF(shift, SHIFT, at, count);
#endif
    return source_of(job, load_input(job, at, count), addends);
}
#else
#define source_of(job, stored, operands) (stored)
#define load_source load_input
#endif
