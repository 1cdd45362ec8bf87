/* Selection by a fixed number of passes over a slot's keys, with no branch on the data. A quantile
 * takes a pass for every DIGIT_BITS of a key, and top_k one for each result. A CPU first copies the
 * keys to its own part of scratch. Needs RANKS. */

INLINE global WORK *copy_of_keys(const job_t *job)
{
    return job->scratch + (IDX)get_global_id(0) * STEPS * LANES;
}

/* Returns how many elements are present. */
INLINE work_t first_pass(const job_t *job, slot_t slot)
{
    work_t present = SPLAT(WORK, 0);
    if (FOR_CPU || HAS_ABSENT) {
        FOR_EACH_BATCH (first, all_steps(job)) {
            work_t keys[SEVERAL];
            present += read_keys(job, slot, first, STEPS, keys);
            if (FOR_CPU)
                STORE(global, WORK, copy_of_keys(job) + first * LANES, keys[0]);
        }
    }
    return HAS_ABSENT ? sum_of_line(job, present) : (work_t)(WORK)LENGTH;
}

INLINE void keys_of_batch(const job_t *job, slot_t slot, IDX first, work_t *keys)
{
    if (FOR_CPU)
        keys[0] = LOAD(global, WORK, copy_of_keys(job) + first * LANES);
    else
        read_keys(job, slot, first, STEPS, keys);
}

/* A CPU's batch is one vector, and its compiler may unroll the loop. */
#if FOR_CPU
#define FOR_EACH_BATCH_OF_PASS(first) for (IDX first = 0; first < STEPS; first++)
#else
#define FOR_EACH_BATCH_OF_PASS(first) FOR_EACH_BATCH (first, all_steps(job))
#endif

#if RANKS
#define NO_POSITION ((WORK)-1)

INLINE void select_in(const job_t *job, slot_t slot)
{
    first_pass(job, slot);
    /* What is left comes after this key, or ties with it from this position on. */
    work_t last = SPLAT(WORK, 0), from = SPLAT(WORK, 0);
    for (IDX rank = 0; rank < K; rank++) {
        work_t best = SPLAT(WORK, LAST_KEY), place = SPLAT(WORK, NO_POSITION);
        /* Backwards, so that the last tie to be taken is the earliest. */
        for (IDX batch = CEIL_DIV(STEPS, SEVERAL * TEAM); batch-- > 0;) {
            work_t keys[SEVERAL];
            keys_of_batch(job, slot, batch * (SEVERAL * TEAM), keys);
            FOR_EACH_TERM (back, SEVERAL) {
                const work_t key = keys[SEVERAL - 1 - back],
                             position = positions_of(
                                 STEP_IN_BATCH(batch * (SEVERAL * TEAM), SEVERAL - 1 - back));
#define IS_BETTER (((key > last) | ((key == last) & (position >= from))) & (key <= best))
                place = IS_BETTER ? position : place;
                best = IS_BETTER ? key : best;
            }
        }
        last = least_of_line(job, best);
        place = least_of_line(job, best == last ? place : SPLAT(WORK, NO_POSITION));
        from = place + (WORK)1;
        if (MEMBER == 0)
            write_ranked(job, slot, rank, last, place);
    }
}
#else
#define TRIALS ((1 << DIGIT_BITS) - 1)

/* The key of a rank is the largest that has no more keys than that below it. */
INLINE work_t key_of_rank(const job_t *job, slot_t slot, work_t rank)
{
    work_t found = SPLAT(WORK, 0);
    ROLLED
    for (int shift = KEY_BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        const WORK unit = (WORK)((WORK)1 << shift);
        work_t below[TRIALS];
        SHORT_LOOP (t, TRIALS, TRIALS)
            below[t] = SPLAT(WORK, 0);
        FOR_EACH_BATCH_OF_PASS (first) {
            work_t keys[SEVERAL];
            keys_of_batch(job, slot, first, keys);
            FOR_EACH_TERM (i, SEVERAL)
                SHORT_LOOP (t, TRIALS, TRIALS)
                    below[t] += ONE_IF(keys[i] < found + (WORK)(unit * (t + 1)));
        }
        SHORT_LOOP (t, TRIALS, TRIALS)
            found += sum_of_line(job, below[t]) <= rank ? (work_t)unit : SPLAT(WORK, 0);
    }
    return found;
}

INLINE void select_in(const job_t *job, slot_t slot)
{
    real_t part;
    const work_t present = first_pass(job, slot),
                 found = key_of_rank(job, slot, ranks_of(job, present, &part));
    around_t around = around_nothing();
    FOR_EACH_BATCH_OF_PASS (first) {
        work_t keys[SEVERAL];
        keys_of_batch(job, slot, first, keys);
        FOR_EACH_TERM (i, SEVERAL)
            around = around_with(around, found, keys[i]);
    }
    write_quantile(job, slot, present, found, around_line(job, around));
}
#endif

INLINE void pick_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS)
        select_in(job, slot_at(job, task));
}

KERNEL(pick, GROUP, SHARED_COUNT)
