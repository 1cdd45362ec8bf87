/* A quantile of a long line: a pass for each byte, and one around the key that they give. With
 * SPLITS each pass is a launch, and each piece keeps a record in scratch from one to the next. */

INLINE around_t look_around(const job_t *job, slot_t slot, steps_t steps, WORK found)
{
    around_t around = around_nothing();
    FOR_EACH_BATCH (first, steps) {
        work_t keys[SEVERAL];
        read_keys(job, slot, first, steps.end, keys);
        FOR_EACH_TERM (i, SEVERAL)
            around = around_with(around, (work_t)found, keys[i]);
    }
    return around_line(job, around);
}

INLINE WORK first_rank(const job_t *job, WORK present)
{
    REAL part;
    return rank_of(job, MAX(present, 1) - 1, &part);
}

#if SPLITS
/* A launch reads every piece's bins while it writes its own, so there are two sets. */
enum {
    PASSES_DONE,
    KEY_FOUND,
    RANK_LEFT,
    PRESENT,
    AT_MOST,
    NEXT_KEY,
    NUMBERS,
    FIRST_BIN = 8,
    RECORD = FIRST_BIN + 2 * BINS
};

/* A field of all a line's pieces, folded. */
INLINE WORK fold_pieces(const job_t *job, const global WORK *records, int field, bool adds)
{
    WORK mine = adds ? 0 : LAST_KEY;
    for (IDX piece = MEMBER; piece < PIECES; piece += TEAM)
        mine = SUM_OR_LEAST(adds, mine, records[piece * RECORD + field]);
    return fold_team(job, mine, adds);
}

INLINE WORK present_in(const job_t *job, const global WORK *records)
{
    return HAS_ABSENT ? fold_pieces(job, records, PRESENT, true) : (WORK)LENGTH;
}

/* The search after `digit` bytes have been counted. */
INLINE search_t resumed(const job_t *job, IDX task, int digit)
{
    const global WORK *records = job->scratch + DIV(task, PIECES) * PIECES * RECORD;
    const WORK rank = first_rank(job, present_in(job, records));
    const search_t search = {job->scratch[task * RECORD + KEY_FOUND],
                             digit == 1 ? rank : job->scratch[task * RECORD + RANK_LEFT]};
    return narrowed(job, search, digit - 1, records + FIRST_BIN + (digit - 1) % 2 * BINS, PIECES,
                    RECORD);
}

INLINE void count_piece(const job_t *job, IDX task, search_t search, int digit, bool is_first)
{
    global WORK *record = job->scratch + task * RECORD;
    work_t present = count_steps(job, slot_at(job, DIV(task, PIECES)),
                                 steps_of_piece(job, MOD(task, PIECES), 0), search.key, digit);
    FOR_EACH_OWN_BIN (bin)
        record[FIRST_BIN + digit % 2 * BINS + bin] = bins_of(job)[bin];
    if (is_first && HAS_ABSENT)
        present = sum_of_line(job, present);
    if (MEMBER != 0)
        return;
    record[PASSES_DONE] = (WORK)(digit + 1);
    record[KEY_FOUND] = search.key;
    record[RANK_LEFT] = search.rank;
    if (is_first && HAS_ABSENT)
        record[PRESENT] = FIRST_LANE(present);
}

INLINE void count_first_skeleton(const job_t *job)
{
    const search_t search = {0, 0};
    FOR_EACH_TASK (task, SLOTS * PIECES)
        count_piece(job, task, search, 0, true);
}

INLINE void count_next_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * PIECES) {
        const int digit = (int)job->scratch[task * RECORD + PASSES_DONE];
        count_piece(job, task, resumed(job, task, digit), digit, false);
    }
}

INLINE void look_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * PIECES) {
        global WORK *record = job->scratch + task * RECORD;
        const WORK found = resumed(job, task, DIGITS).key;
        const around_t around = look_around(job, slot_at(job, DIV(task, PIECES)),
                                            steps_of_piece(job, MOD(task, PIECES), 0), found);
        MEET;
        if (MEMBER == 0) {
            record[KEY_FOUND] = found;
            record[AT_MOST] = FIRST_LANE(around.at_most);
            record[NEXT_KEY] = FIRST_LANE(around.next);
            record[NUMBERS] = FIRST_LANE(around.numbers);
        }
    }
}

INLINE void pick_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS) {
        const global WORK *records = job->scratch + task * PIECES * RECORD;
        around_t around;
        around.at_most = (work_t)fold_pieces(job, records, AT_MOST, true);
        around.next = (work_t)fold_pieces(job, records, NEXT_KEY, false);
        around.numbers = (work_t)fold_pieces(job, records, NUMBERS, true);
        write_quantile(job, slot_at(job, task), (work_t)present_in(job, records),
                       (work_t)records[KEY_FOUND], around);
    }
}

KERNEL(count_first, GROUP, SHARED_COUNT)
#if DIGITS > 1
KERNEL(count_next, GROUP, SHARED_COUNT)
#endif
KERNEL(look, GROUP, SHARED_COUNT)
#else
INLINE void pick_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS) {
        const slot_t slot = slot_at(job, task);
        search_t search = {0, 0};
        work_t present = (work_t)(WORK)LENGTH;
        ROLLED
        for (int digit = 0; digit < DIGITS; digit++) {
            const work_t parts = count_steps(job, slot, all_steps(job), search.key, digit);
            if (HAS_ABSENT)
                present = sum_of_line(job, parts);
            if (digit == 0)
                search.rank = first_rank(job, FIRST_LANE(present));
            search = narrowed(job, search, digit, 0, 0, 0);
        }
        write_quantile(job, slot, present, (work_t)search.key,
                       look_around(job, slot, all_steps(job), search.key));
    }
}
#endif

KERNEL(pick, GROUP, SHARED_COUNT)
