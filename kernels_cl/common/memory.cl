/* The loads and stores of tensors. Offsets count elements from the one whose indices are all 0. A
 * tensor's lanes are its _STEP apart, and _IS_PACKED if that is 1.
 * Needs those for IN, OUT, INDEX and each operand, which may also say that it _REPEATS along the
 * lanes, and that it _ALIGNS wherever the input does. Also needs FOR_CPU and PREFETCHES; INPUT_END,
 * each operand's _END, and LANE_STRIDE, the place from one lane to the next. */

#ifndef LOAD_ALIGNED
#define LOAD_ALIGNED(T, vector, at) ((vector) = LOAD(global, T, at))
#endif
#ifndef STORE_WHOLE
#define STORE_WHOLE(T, at, vector) STORE(global, T, at, vector)
#endif
#ifndef STREAMS_AT
#define STREAMS_AT(at) false
#endif

/* Only the first `count` lanes mean anything. */
#define DEFINE_LOAD(name, T)                                                                       \
    INLINE VECTOR(T) name(const global T *at, IDX step, int count, bool is_whole, bool aligned)    \
    {                                                                                              \
        if (is_whole && aligned) {                                                                 \
            VECTOR(T) vector;                                                                      \
            LOAD_ALIGNED(T, vector, at);                                                           \
            return vector;                                                                         \
        }                                                                                          \
        if (is_whole)                                                                              \
            return LOAD(global, T, at);                                                            \
        T lanes[LANES] = {0};                                                                      \
        EACH_PARTIAL_LANE                                                                          \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            if (lane < count)                                                                      \
                lanes[lane] = at[lane * step];                                                     \
        return LOAD(private, T, lanes);                                                            \
    }

/* Writes the lanes in [from, to). A GPU steps from one to the next, or would keep each offset in a
 * register. */
#define DEFINE_STORE(name, T)                                                                      \
    INLINE void name(const job_t *job, global T *at, IDX step, VECTOR(T) vector, int from, int to, \
                     bool is_packed)                                                               \
    {                                                                                              \
        if (is_packed && from == 0 && to >= LANES) {                                               \
            STORE_WHOLE(T, at, vector);                                                            \
            return;                                                                                \
        }                                                                                          \
        T lanes[LANES];                                                                            \
        STORE(private, T, lanes, vector);                                                          \
        global T *next = at + MAX(from, 0) * step;                                                 \
        if (!FOR_CPU && !is_packed && from == 0 && to >= LANES) {                                  \
            SHORT_LOOP (lane, LANES, LANES)                                                        \
                *next = lanes[lane], next += step;                                                 \
            return;                                                                                \
        }                                                                                          \
        FOR_EACH_LANE_BETWEEN (lane, from, to) {                                                   \
            *(FOR_CPU || is_packed ? at + lane * step : next) = lanes[lane];                       \
            next += step;                                                                          \
        }                                                                                          \
    }

DEFINE_LOAD(load_elements, ELEM)
DEFINE_LOAD(load_numbers, INDEX)
DEFINE_STORE(store_elements, OUT_ELEM)
DEFINE_STORE(store_numbers, INDEX)

/* On a CPU a short vector is loaded whole, wherever that stays within the view. */
INLINE elem_t load_input(const job_t *job, place_t place, int count)
{
    const IDX at = IN_INPUT(place);
    const bool is_whole = count >= LANES || (FOR_CPU && at + LANES <= INPUT_END);
    return load_elements(job->input + at, IN_STEP, count, IN_IS_PACKED && is_whole,
                         job->aligned && count >= LANES);
}

/* load_mask, load_weight and so on. */
#define DEFINE_OPERAND(name, NAME)                                                                 \
    DEFINE_LOAD(load_lanes_of_##name, NAME##_ELEM)                                                 \
    INLINE VECTOR(NAME##_ELEM) load_##name(const job_t *job, place_t place, int count)             \
    {                                                                                              \
        const global NAME##_ELEM *at = job->name + IN_##NAME(place);                               \
        if (NAME##_REPEATS)                                                                        \
            return SPLAT(NAME##_ELEM, *at);                                                        \
        const bool is_whole =                                                                      \
            count >= LANES || (FOR_CPU && NORMALIZES && IN_##NAME(place) + LANES <= NAME##_END);   \
        return load_lanes_of_##name(at, NAME##_STEP, count, NAME##_IS_PACKED && is_whole,          \
                                    NAME##_ALIGNS && job->aligned);                                \
    }

OPERANDS(DEFINE_OPERAND)

#if HAS_MASK
/* Where the lanes are rows or images, a `stride` apart. */
#define load_mask_apart(job, place, stride, count)                                                 \
    load_lanes_of_mask((job)->mask + IN_MASK(place), IN_MASK(stride), count, false, false)
#else
#define load_mask(job, place, count) SPLAT(uchar, 1)
#define load_mask_apart(job, place, stride, count) SPLAT(uchar, 1)
#endif

#ifdef IN_PHASE
/* The lanes run from one pixel into the next, and the mask's do not. A place then also counts the
 * elements along its row. Needs; PERIOD, the channels, WITHIN_PERIOD and PAST_PERIOD, the mask's
 * strides. */
#define load_mask load_mask_by_phase
INLINE mask_t load_mask(const job_t *job, place_t place, int count)
{
    uchar lanes[LANES] = {0};
    EACH_PARTIAL_LANE
    for (int lane = 0; lane < LANES; lane++) {
        const IDX phase = IN_PHASE(place) + lane;
        if (lane < count)
            lanes[lane] = job->mask[IN_MASK(place) + DIV(phase, PERIOD) * PAST_PERIOD +
                                    MOD(phase, PERIOD) * WITHIN_PERIOD];
    }
    return LOAD(private, uchar, lanes);
}
#endif

/* How far an element lies past an address that is a multiple of a vector's size. */
INLINE int lanes_past_vector(const job_t *job, IDX at)
{
    return ((uint)((size_t)job->input / ELEM_BYTES) + (uint)at) % LANES;
}

/* For the shares of a reduction: see give_state.cl. */
#define INPUT_STATES(job) ((const global WORK *)(job)->input)
#define OUTPUT_STATES(job) ((global WORK *)(job)->output)

/* Neighbouring elements as they lie: aligned words on a GPU, and chunks or bytes on a CPU. */
#define LOAD_INPUT_WORDS(job, at, words, bytes) load_words_global(words, (job)->input + (at), bytes)
#define LOAD_INDEX_WORDS(job, at, words, bytes)                                                    \
    load_words_global(words, (job)->indices + (at), bytes)
#define INPUT_CHUNK(job, at) LOAD_CHUNK(global, (job)->input + (at))
#define INPUT_BYTE(job, at, byte) ((const global uchar *)((job)->input + (at)))[byte]
#define STORE_OUTPUT_CHUNK(job, at, chunk) STORE_CHUNK(global, (job)->output + (at), chunk)
#define OUTPUT_BYTE(job, at, byte) ((global uchar *)((job)->output + (at)))[byte]

/* Only the first `count` lanes mean anything. */
INLINE VECTOR(INDEX) load_indices(const job_t *job, IDX at, int count)
{
    return load_numbers(job->indices + at, INDEX_STEP, count, INDEX_IS_PACKED && count >= LANES,
                        false);
}

INLINE void store_output(const job_t *job, IDX at, out_t values, int from, int to)
{
    store_elements(job, job->output + at, OUT_STEP, values, from, to, OUT_IS_PACKED);
}

INLINE void store_indices(const job_t *job, IDX at, position_t indices, int from, int to)
{
    store_numbers(job, job->indices + at, INDEX_STEP, CONVERT(INDEX, indices), from, to,
                  INDEX_IS_PACKED);
}

INLINE void prefetch_input(const job_t *job, IDX at)
{
    if (PREFETCHES)
        PREFETCH(job->input + at);
}

INLINE void prefetch_indices(const job_t *job, IDX at)
{
    if (PREFETCHES)
        PREFETCH(job->indices + at);
}

INLINE void prefetch_output(const job_t *job, IDX at)
{
    if (PREFETCHES && !STREAMS_AT(job->output))
        PREFETCH(job->output + at);
}

/* The operands that a fused layer takes in, where they may be as large as the input. */
INLINE void prefetch_fused(const job_t *job, place_t place, IDX ahead)
{
#if HAS_RESIDUAL && PREFETCHES
    PREFETCH(job->residual + IN_RESIDUAL(place) + ahead);
#elif HAS_BIAS && GIVES_LOGITS && PREFETCHES
    PREFETCH(job->bias + IN_BIAS(place) + ahead);
#endif
}

#if HAS_SUM
DEFINE_STORE(store_sum_lanes, SUM_ELEM)

INLINE void store_sum(const job_t *job, place_t place, elem_t sums, int from, int to)
{
    store_sum_lanes(job, job->sum + IN_SUM(place), SUM_STEP, sums, from, to, SUM_IS_PACKED);
}

INLINE void prefetch_sum(const job_t *job, place_t place, IDX ahead)
{
    if (PREFETCHES && !STREAMS_AT(job->sum))
        PREFETCH(job->sum + IN_SUM(place) + ahead);
}
#else
#define store_sum(job, place, sums, from, to)
#define prefetch_sum(job, place, ahead)
#endif
