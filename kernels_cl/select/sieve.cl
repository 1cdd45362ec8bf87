/* top_k by one work-item, in one pass. It lists the keys that could still be among the first K, and
 * each time the list fills, keeps only K of them. That takes time linear in the list, and at least
 * half of it is new. Few keys of ordinary data get past the bound that it leaves.
 * Needs; FULL, at least 2K, and ROOM, which is two vectors more. */

/* After each list is the room that look_ahead needs. */
INLINE list_t list_number(const job_t *job, IDX number)
{
    return list_at(job->scratch + number * 3 * ROOM, ROOM);
}

INLINE IDX count_below(const global WORK *keys, IDX length, WORK bound)
{
    work_t below = SPLAT(WORK, 0);
    for (IDX at = 0; at < length; at += LANES)
        below += ONE_IF(LOAD(global, WORK, keys + at) < bound);
    return (IDX)fold_lanes(below, true);
}

/* A key that at most K are `below`, and that at least K do not pass. */
INLINE WORK bound_of(const job_t *job, global WORK *keys, IDX length, IDX *below)
{
    STORE(global, WORK, keys + length, SPLAT(WORK, LAST_KEY));
    WORK bound = 0;
    *below = 0;
    for (WORK bit = KEY_SIGN; bit && *below < K; bit /= 2) {
        const IDX count = count_below(keys, length, bound + bit);
        *below = count <= K ? count : *below;
        bound += count <= K ? bit : 0;
    }
    return bound;
}

/* Deals the steps into more than K hands. None of the first K keys passes the bound of the hands'
 * least keys, and where the data keeps a direction, few others are within it. */
INLINE WORK look_ahead(const job_t *job, slot_t slot, steps_t steps, list_t list)
{
    global WORK *least = list.positions + ROOM;
    const IDX hands = CEIL_DIV(FULL, LANES) * LANES;
    for (IDX at = 0; at < hands; at++)
        least[at] = LAST_KEY;
    for (IDX step = steps.begin, at = 0; step < steps.end; step++) {
        work_t keys;
        read_keys(job, slot, step, steps.end, &keys);
        STORE(global, WORK, least + at, MIN(keys, LOAD(global, WORK, least + at)));
        at = at + LANES < hands ? at + LANES : 0;
    }
    IDX below;
    return bound_of(job, least, hands, &below);
}

/* Leaves the first K in the order that they had. Returns a key that any later one has to be under.
 */
INLINE WORK keep_first(const job_t *job, list_t list, IDX length)
{
    IDX below;
    const WORK bound = bound_of(job, list.keys, length, &below);
    IDX ties = K - below, kept = 0;
    for (IDX at = 0; at < length; at++) {
        const WORK key = list.keys[at];
        const bool is_tie = (key == bound) & (ties > 0);
        list.keys[kept] = key;
        if (WRITES_INDICES)
            list.positions[kept] = list.positions[at];
        kept += (key < bound) | is_tie;
        ties -= is_tie;
    }
    return bound;
}

/* Returns the list's new length. */
INLINE IDX add_keys(list_t list, IDX length, work_t keys, IDX step, WORK most)
{
    if (!ANY_LANE(keys > most)) {
        STORE(global, WORK, list.keys + length, keys);
        STORE(global, WORK, list.positions + length, positions_of(step));
        return length + LANES;
    }
    WORK lanes[LANES];
    STORE(private, WORK, lanes, keys);
    FOR_EACH_LANE (lane) {
        list.keys[length] = lanes[lane];
        if (WRITES_INDICES)
            list.positions[length] = (WORK)(step * LANES + lane);
        length += lanes[lane] <= most;
    }
    return length;
}

INLINE void sift(const job_t *job, slot_t slot, steps_t steps, list_t list)
{
    WORK most = LAST_KEY;
    IDX length = 0, last_trim = 0;
    bool has_looked = false;
    for (IDX step = steps.begin; step < steps.end; step++) {
        work_t keys;
        read_keys(job, slot, step, steps.end, &keys);
        if (!RARELY(ANY_LANE(keys <= most)))
            continue;
        length = add_keys(list, length, keys, step, most);
        if (length < FULL)
            continue;
        const WORK bound = keep_first(job, list, length);
        length = K;
        if (bound == 0)
            break;
        most = MIN(most, bound - 1);
        /* In no particular order, each trimming comes about twice as far in as the last. */
        const steps_t rest = {step + 1, steps.end};
        if (!has_looked && 2 * (step - steps.begin) < 3 * last_trim) {
            const WORK ahead = look_ahead(job, slot, rest, list);
            most = MIN(most, ahead);
            has_looked = true;
        }
        last_trim = step - steps.begin;
    }
    if (length > K)
        keep_first(job, list, length);
}

#if SPLITS
INLINE void gather_pieces_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * PIECES)
        sift(job, slot_at(job, DIV(task, PIECES)), steps_of_piece(job, MOD(task, PIECES), 0),
             list_number(job, task));
}

KERNEL(gather_pieces, 1, SHARED_COUNT)
#endif

INLINE void pick_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS) {
        const slot_t slot = slot_at(job, task);
        const list_t list = list_number(job, SPLITS ? task * PIECES : (IDX)get_global_id(0));
        if (!SPLITS)
            sift(job, slot, all_steps(job), list);
        for (IDX piece = 1; piece < PIECES; piece++) {
            const list_t other = list_number(job, task * PIECES + piece);
            for (IDX at = 0; at < K; at++) {
                list.keys[K + at] = other.keys[at];
                if (WRITES_INDICES)
                    list.positions[K + at] = other.positions[at];
            }
            keep_first(job, list, 2 * K);
        }
        write_sorted(job, slot, list);
    }
}

KERNEL(pick, 1, SHARED_COUNT)
