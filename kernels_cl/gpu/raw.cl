/* Vectors of the input as they were loaded. A warp waits when it first uses a load, so a skeleton
 * loads several before it folds any. A load behind a branch would be waited for alone: one that is
 * not wanted goes to a place that is, and does not count. */

/* Whole words, so that raw_t has no padding: see compilers/portable.cl. */
#if LANES == 1
#define MASK_LANE uint
#elif LANES == 2
#define MASK_LANE ushort
#else
#define MASK_LANE uchar
#endif

typedef struct {
    uint word[WORDS_IN(SOURCE)];
#if HAS_MASK
    VECTOR(MASK_LANE) mask;
#endif
} raw_t;

#define FOR_EACH(i, count)                                                                         \
    UNROLLED                                                                                       \
    for (int i = 0; i < (count); i++)

/* The same through a whole array of `count`, for a loop with a long body. */
#define FOR_EACH_IN_ARRAY(i, count)                                                                \
    UNROLLED                                                                                       \
    for (ARRAY_INDEX i = 0; i < (count); i++)

INLINE raw_t raw_load(const job_t *job, place_t place)
{
    raw_t raw;
    if (job->aligned && !FUSES) {
        LOAD_INPUT_WORDS(job, IN_INPUT(place), raw.word, sizeof(elem_t));
    } else {
        const source_t stored = load_source(job, place, LANES);
        TO_WORDS(SOURCE, raw.word, stored);
        HOLD_LANES(job, raw.word, WORDS_IN(SOURCE));
    }
#if HAS_MASK
    raw.mask = CONVERT(MASK_LANE, load_mask(job, place, LANES));
#endif
    return raw;
}

/* Goes between a batch's loads and its folds. */
INLINE void hold_loads(const job_t *job, const raw_t *raws, int count)
{
    uint bits = 0;
    FOR_EACH (i, count)
        bits |= raws[i].word[0];
    HOLD_LOADS(job, bits);
}

INLINE source_t raw_elements(raw_t raw)
{
    source_t stored;
    FROM_WORDS(SOURCE, stored, raw.word);
    return stored;
}

INLINE term_t raw_term(const job_t *job, raw_t raw)
{
    return term_from(job, raw_elements(raw));
}

#if HAS_MASK
#define raw_mask(raw) CONVERT(uchar, (raw).mask)
#else
#define raw_mask(raw) SPLAT(uchar, 1)
#endif

INLINE work_t raw_presence(const job_t *job, raw_t raw)
{
    return presence_of(job, raw_elements(raw), raw_mask(raw));
}

INLINE acc_t acc_of_raw(const job_t *job, raw_t raw, position_t position)
{
    return acc_of_present(raw_term(job, raw), raw_presence(job, raw), position);
}

INLINE acc_t acc_if(bool counts, acc_t acc)
{
    const acc_t identity = acc_identity();
    FOR_EACH (i, FIELDS)
        acc.field[i] = counts ? acc.field[i] : identity.field[i];
    return acc;
}

/* Where all lanes are alike, this tells the compiler so, and it then works out only one. */
INLINE acc_t acc_alike(bool are_alike, acc_t acc)
{
    FOR_EACH (i, FIELDS)
        if (are_alike)
            acc.field[i] = (work_t)FIRST_LANE(acc.field[i]);
    return acc;
}

/* The same for the weights of a variance, where every lane has seen as many elements. */
INLINE acc_t acc_weighed_alike(acc_t acc)
{
#if defined(CENTRES) && !HAS_ABSENT
    acc.field[WEIGHT] = (work_t)FIRST_LANE(acc.field[WEIGHT]);
#endif
    return acc;
}

/* Whole accumulators in scratch and local memory, which are aligned. */
#define DEFINE_KEEPING(space)                                                                      \
    INLINE acc_t acc_kept_##space(const space acc_t *at)                                           \
    {                                                                                              \
        acc_t acc;                                                                                 \
        FOR_EACH (i, FIELDS) {                                                                     \
            uint words[WORDS_IN(WORK)];                                                            \
            load_words_##space(words, &at->field[i], sizeof(work_t));                              \
            FROM_WORDS(WORK, acc.field[i], words);                                                 \
        }                                                                                          \
        return acc;                                                                                \
    }                                                                                              \
    INLINE void acc_keep_##space(space acc_t *at, acc_t acc)                                       \
    {                                                                                              \
        FOR_EACH (i, FIELDS) {                                                                     \
            uint words[WORDS_IN(WORK)];                                                            \
            TO_WORDS(WORK, words, acc.field[i]);                                                   \
            store_words_##space(&at->field[i], words, sizeof(work_t));                             \
        }                                                                                          \
    }

DEFINE_KEEPING(global)
DEFINE_KEEPING(local)

/* Each lane from its own place in local memory, counted in lanes from accumulator `first`. */
INLINE acc_t acc_gathered(const job_t *job, int first, const int *places)
{
    const local WORK *array = job->shared_lanes + first * (FIELDS * LANES);
    acc_t acc;
    FOR_EACH (i, FIELDS) {
        WORK lanes[LANES];
        FOR_EACH (lane, LANES) {
            const int at = places[lane];
            lanes[lane] = array[at + (at & -LANES) * (FIELDS - 1) + i * LANES];
        }
        acc.field[i] = LOAD(private, WORK, lanes);
    }
    return acc;
}
