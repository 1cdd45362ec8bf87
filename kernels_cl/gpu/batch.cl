/* The fold of SEVERAL vectors that were loaded together. The first `count` of them count, at least
 * one, and their positions rise by `step`. The rest repeat the last of those. With FOLDS_LANES,
 * each lane of each vector is a term, and every lane of the result holds the fold of them all. */

INLINE acc_t acc_of_batches(acc_t acc)
{
    return acc_alike(FOLDS_LANES, acc_weighed_alike(acc));
}

#ifdef FOLDS_SEVERAL
/* The vector itself, or with FOLDS_LANES one lane of it in them all. */
#define DEFINE_TERM_PICKING(name, T)                                                               \
    INLINE VECTOR(T) name(VECTOR(T) vector, int lane)                                              \
    {                                                                                              \
        T lanes[LANES];                                                                            \
        STORE(private, T, lanes, vector);                                                          \
        return FOLDS_LANES ? (VECTOR(T))lanes[lane] : vector;                                      \
    }

DEFINE_TERM_PICKING(term_in_lane, TERM)
DEFINE_TERM_PICKING(presence_in_lane, WORK)
#endif

INLINE acc_t fold_batch(const job_t *job, const raw_t *raws, int count, position_t position,
                        POSITION step)
{
#ifdef FOLDS_SEVERAL
    term_t terms[MOST_TERMS];
    work_t present[MOST_TERMS];
    FOR_EACH_IN_ARRAY (i, SEVERAL) {
        const term_t term = raw_term(job, raws[i]);
        const work_t presence = raw_presence(job, raws[i]);
        FOR_EACH (lane, TERMS_IN_A_VECTOR) {
            terms[i * TERMS_IN_A_VECTOR + lane] = term_in_lane(term, lane);
            present[i * TERMS_IN_A_VECTOR + lane] = presence_in_lane(presence, lane);
        }
    }
    /* With a path that uses them all, no load can sink behind a test of the count. */
    acc_t acc;
    if (count == SEVERAL)
        acc = acc_of_batches(acc_of_several(terms, present, MOST_TERMS, position, step));
    else
        acc = acc_of_batches(
            acc_of_several(terms, present, count * TERMS_IN_A_VECTOR, position, step));
    return acc_of_batches(acc);
#else
    part_t part = part_of(job, raws[0], position, true);
    FOR_EACH (i, SEVERAL)
        if (i > 0)
            part = part_combine(part, part_of(job, raws[i], position + MIN(i, count - 1) * step,
                                              IDEMPOTENT || i < count));
    return acc_of_part(job, part);
#endif
}

/* shifted.cl has another. */
#define load_batch(job, raws, places)                                                              \
    FOR_EACH (i, SEVERAL)                                                                          \
    (raws)[i] = raw_load(job, (places)[i])

/* Loads steps `first`, `first` + STRIDE and so on, and sets `count` to how many are short of END.
 * The rest repeat the last of those. PLACE_OF(step) is where a step's vector lies. */
#define LOAD_BATCH(raws, count, first, STRIDE, END, PLACE_OF)                                      \
    do {                                                                                           \
        place_t places[SEVERAL];                                                                   \
        IDX step = (first);                                                                        \
        (count) = 0;                                                                               \
        FOR_EACH (i, SEVERAL) {                                                                    \
            const bool exists = i == 0 || (first) + i * (STRIDE) < (END);                          \
            step = exists ? (first) + i * (STRIDE) : step;                                         \
            (count) += exists;                                                                     \
            places[i] = PLACE_OF(step);                                                            \
        }                                                                                          \
        load_batch(job, raws, places);                                                             \
    } while (0)

/* Sets `total` to the fold of all such steps from FIRST on. POSITION_OF(step) is its lanes'
 * positions, which rise by RISE from one of these steps to the next. */
#define FOLD_STEPS(total, FIRST, STRIDE, END, PLACE_OF, POSITION_OF, RISE)                         \
    do {                                                                                           \
        acc_t tiers[LEVELS];                                                                       \
        FOR_EACH (level, LEVELS)                                                                   \
            tiers[level] = acc_identity();                                                         \
        IDX added = 0;                                                                             \
        ROLLED                                                                                     \
        for (IDX first = (FIRST); first < (END); first += SEVERAL * (STRIDE)) {                    \
            raw_t raws[SEVERAL];                                                                   \
            int count;                                                                             \
            LOAD_BATCH(raws, count, first, STRIDE, END, PLACE_OF);                                 \
            hold_loads(job, raws, SEVERAL);                                                        \
            tiers[0] = acc_of_batches(tiers[0]);                                                   \
            cascade_add(tiers, 1, ++added,                                                         \
                        fold_batch(job, raws, count, POSITION_OF(first), RISE));                   \
        }                                                                                          \
        (total) = cascade_total(tiers, 1, added);                                                  \
    } while (0)

/* A slot's piece in scratch. `index` is the slot's. */
#define PIECE_OF(index, piece)                                                                     \
    ((global acc_t *)(job->scratch + ((size_t)(piece)*SLOTS + (index)) * (FIELDS * LANES)))

INLINE void keep_piece(const job_t *job, acc_t acc, slot_t slot, IDX index, IDX piece,
                       range_t positions)
{
    acc_keep_global(PIECE_OF(index, piece), acc);
    mend_piece(job, acc, slot, index, piece, positions);
}
