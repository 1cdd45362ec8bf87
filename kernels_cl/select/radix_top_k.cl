/* top_k by a work-group: it finds the key of rank K - 1, gathers the entries up to that one, and
 * sorts them. With SPLITS, each piece gathers its own K, and a second launch selects among those.
 */

#define POOLED (SPLITS ? PIECES * K : 0)

/* A line's scratch has the list of its results, and then that of all its pieces'. */
INLINE list_t results_of(const job_t *job, IDX line)
{
    return list_at(job->scratch + line * 2 * (2 * K + POOLED), 2 * K + POOLED);
}

INLINE work_t pooled_keys(const job_t *job, list_t pool, IDX step)
{
    WORK lanes[LANES];
    FOR_EACH_LANE (lane) {
        const IDX at = step * LANES + (IDX)lane;
        lanes[lane] = pool.keys[MIN(at, POOLED - 1)] | (at < POOLED ? 0 : LAST_KEY);
    }
    return LOAD(private, WORK, lanes);
}

INLINE void read_source(const job_t *job, slot_t slot, list_t pool, bool is_pooled, IDX first,
                        IDX end, work_t *keys)
{
    if (!is_pooled)
        read_keys(job, slot, first, end, keys);
    FOR_EACH_TERM (i, is_pooled ? SEVERAL : 0)
        keys[i] = pooled_keys(job, pool, STEP_IN_BATCH(first, i));
}

/* In a count, the keys that tie with the last one wanted are this much each. */
#define TIE 0x10000

/* Takes the first K of those steps, which are the pool's if `is_pooled` and else the input's. */
INLINE void gather(const job_t *job, slot_t slot, list_t pool, bool is_pooled, steps_t steps,
                   list_t to)
{
    search_t last = {0, (WORK)(K - 1)};
    ROLLED
    for (int digit = 0; digit < DIGITS; digit++) {
        clear_bins(job);
        FOR_EACH_BATCH (first, steps) {
            work_t keys[SEVERAL];
            read_source(job, slot, pool, is_pooled, first, steps.end, keys);
            count_keys(job, keys, last.key, digit);
        }
        MEET;
        last = narrowed(job, last, digit, 0, 0, 0);
    }
    WORK all_below = 0, all_tied = 0;
    FOR_EACH_BATCH (first, steps) {
        work_t keys[SEVERAL];
        WORK counts[SEVERAL], before[SEVERAL];
        read_source(job, slot, pool, is_pooled, first, steps.end, keys);
        FOR_EACH_TERM (i, SEVERAL)
            counts[i] = fold_lanes(
                ONE_IF(keys[i] < last.key) + ONE_IF(keys[i] == last.key) * (WORK)TIE, true);
        scan_team(job, counts, before, SEVERAL);
        FOR_EACH_TERM (i, SEVERAL) {
            WORK lanes[LANES], below = all_below + before[i] % TIE,
                               tied = all_tied + before[i] / TIE;
            STORE(private, WORK, lanes, keys[i]);
            FOR_EACH_LANE (lane) {
                const IDX position = STEP_IN_BATCH(first, i) * LANES + (IDX)lane;
                const WORK at = below + MIN(tied, last.rank + 1);
                if (lanes[lane] < last.key || (lanes[lane] == last.key && tied <= last.rank)) {
                    to.keys[at] = lanes[lane];
                    if (WRITES_INDICES)
                        to.positions[at] = is_pooled ? pool.positions[position] : (WORK)position;
                }
                below += lanes[lane] < last.key;
                tied += lanes[lane] == last.key;
            }
            all_below += counts[i] % TIE;
            all_tied += counts[i] / TIE;
        }
    }
    MEET;
}

#if SPLITS
INLINE void gather_pieces_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * PIECES) {
        const IDX line = DIV(task, PIECES), piece = MOD(task, PIECES);
        const list_t own = list_past(results_of(job, line), (2 + piece) * K);
        gather(job, slot_at(job, line), own, false, steps_of_piece(job, piece, 0), own);
    }
}

KERNEL(gather_pieces, GROUP, SHARED_COUNT)
#endif

INLINE void pick_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS) {
        const slot_t slot = slot_at(job, task);
        const list_t results = results_of(job, task);
        const steps_t steps = {0, SPLITS ? CEIL_DIV(POOLED, LANES) : STEPS};
        gather(job, slot, list_past(results, 2 * K), SPLITS, steps, results);
        write_sorted(job, slot, results);
    }
}

KERNEL(pick, GROUP, SHARED_COUNT)
