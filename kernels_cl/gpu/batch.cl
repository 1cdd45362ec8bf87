/* The fold of SEVERAL vectors that were loaded together. The first `count` of them count, at least
 * one, and their positions rise by `step`. The rest repeat the last of those. */

/* Tells the compiler which lanes of a fold of batches are alike. */
INLINE acc_t acc_of_batches(acc_t acc)
{
    return acc_alike(FOLDS_LANES, acc_weighed_alike(acc));
}

INLINE acc_t fold_batch(const job_t *job, const raw_t *raws, int count, position_t position,
                        POSITION step)
{
#ifdef FOLDS_SEVERAL
    term_t terms[SEVERAL];
    work_t present[SEVERAL];
    FOR_EACH (i, SEVERAL) {
        terms[i] = raw_term(job, raws[i]);
        present[i] = raw_presence(job, raws[i]);
    }
    /* With a path that uses them all, no load can sink behind a test of the count. */
    acc_t acc;
    if (count == SEVERAL)
        acc = acc_of_batches(acc_of_several(terms, present, SEVERAL, position, step));
    else
        acc = acc_of_batches(acc_of_several(terms, present, count, position, step));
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

#if FUSES
INLINE void load_step(const job_t *job, raw_t *raws, const place_t *places, int i)
{
    if (i < SEVERAL)
        raws[i] = raw_load(job, places[i]);
}

/* Written out, since a compiler may not unroll a loop of such long steps. There are at most 8. */
#define LOAD_STEP(i) load_step(job, raws, places, i)
INLINE void load_batch(const job_t *job, raw_t *raws, const place_t *places)
{
    EACH_OF_8(LOAD_STEP, 0);
}
#else
/* shifted.cl has another. */
#define load_batch(job, raws, places)                                                              \
    FOR_EACH_IN_ARRAY (i, SEVERAL)                                                                 \
    (raws)[i] = raw_load(job, (places)[i])
#endif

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
