/* top_k's candidates, as lists in scratch in the order of their positions, and their sorting. With
 * SORTS_BY_DIGITS that takes time linear in K, and a counter in local memory for each member and
 * each value of SORT_BITS. Needs those and EXCHANGE_ROOM. */

typedef struct {
    global WORK *keys, *positions;
} list_t;

/* A list with room for so many entries takes twice that many WORKs. */
INLINE list_t list_at(global WORK *start, IDX room)
{
    const list_t list = {start, start + room};
    return list;
}

INLINE list_t list_past(list_t list, IDX entries)
{
    list.keys += entries, list.positions += entries;
    return list;
}

#if SORTS_BY_DIGITS
#define SORT_BINS (1 << SORT_BITS)

/* Each member moves one stretch of the list, which keeps ties in order. */
INLINE void sort_by_digit(const job_t *job, list_t from, list_t to, int shift)
{
    local WORK *counters = job->shared_lanes + EXCHANGE_ROOM, *mine = counters + MEMBER;
    const IDX stretch = CEIL_DIV(K, TEAM), begin = MEMBER * stretch, end = MIN(begin + stretch, K);
    ROLLED
    for (int bin = 0; bin < SORT_BINS; bin++)
        mine[bin * TEAM] = 0;
    ROLLED
    for (IDX at = begin; at < end; at++)
        mine[(from.keys[at] >> shift) % SORT_BINS * TEAM]++;
    MEET;
    WORK total = 0, before;
    ROLLED
    for (int i = MEMBER * SORT_BINS; i < (MEMBER + 1) * SORT_BINS; i++)
        total += counters[i];
    scan_team(job, &total, &before, 1);
    ROLLED
    for (int i = MEMBER * SORT_BINS; i < (MEMBER + 1) * SORT_BINS; i++) {
        const WORK count = counters[i];
        counters[i] = before;
        before += count;
    }
    MEET;
    ROLLED
    for (IDX at = begin; at < end; at++) {
        const WORK key = from.keys[at], place = mine[(key >> shift) % SORT_BINS * TEAM]++;
        to.keys[place] = key;
        if (WRITES_INDICES)
            to.positions[place] = from.positions[at];
    }
    MEET;
}
#endif

/* Writes the list's K entries in order. It has room for twice as many. */
INLINE void write_sorted(const job_t *job, slot_t slot, list_t list)
{
#if SORTS_BY_DIGITS
    ROLLED
    for (int pass = 0; pass < KEY_BITS / SORT_BITS; pass++)
        sort_by_digit(job, list_past(list, pass % 2 * K), list_past(list, (1 - pass % 2) * K),
                      pass * SORT_BITS);
    list = list_past(list, KEY_BITS / SORT_BITS % 2 * K);
#endif
    for (IDX at = MEMBER; at < K; at += TEAM) {
        const WORK key = list.keys[at];
        IDX rank = at;
        if (!SORTS_BY_DIGITS) {
            int before = 0;
            for (int other = 0; other < (int)K; other++)
                before +=
                    (list.keys[other] < key) | ((list.keys[other] == key) & (other < (int)at));
            rank = before;
        }
        write_ranked(job, slot, rank, (work_t)key,
                     (work_t)(WRITES_INDICES ? list.positions[at] : (WORK)0));
    }
}
