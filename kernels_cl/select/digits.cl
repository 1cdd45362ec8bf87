/* Finding the key of a rank a byte at a time, from the top. A work-group counts the next byte of
 * the keys that agree with those found so far. Its bins lie in local memory, after the room for one
 * exchange. Needs EXCHANGE_ROOM, in WORKs. */

#define BINS 256
#define DIGITS ELEM_BYTES
#define OWN_BINS (BINS / TEAM)
#define FOR_EACH_OWN_BIN(bin)                                                                      \
    for (int bin = MEMBER * OWN_BINS; bin < (MEMBER + 1) * OWN_BINS; bin++)

/* The bytes found so far, in their places, and the rank among the keys that have them. */
typedef struct {
    WORK key, rank;
} search_t;

INLINE local uint *bins_of(const job_t *job)
{
    return (local uint *)(job->shared_lanes + EXCHANGE_ROOM);
}

INLINE int shift_of(int digit)
{
    return KEY_BITS - 8 * (digit + 1);
}

INLINE void clear_bins(const job_t *job)
{
    FOR_EACH_OWN_BIN (bin)
        bins_of(job)[bin] = 0;
    MEET;
}

INLINE void count_keys(const job_t *job, const work_t *keys, WORK found, int digit)
{
    FOR_EACH_TERM (i, SEVERAL) {
        /* Past the bins where an earlier byte differs. */
        const work_t bin = (keys[i] ^ found) >> (WORK)shift_of(digit);
        WORK lanes[LANES];
#if TEAM == 1
        if (!ANY_LANE(bin < (WORK)BINS))
            continue;
        /* Counting one bin over and over would wait for each store. */
        if (!ANY_LANE(bin != FIRST_LANE(bin))) {
            bins_of(job)[FIRST_LANE(bin)] += LANES;
            continue;
        }
        /* A bin to spare for each lane saves a branch. */
        STORE(private, WORK, lanes, bin < (WORK)BINS ? bin : LANE_NUMBERS(WORK) + (WORK)BINS);
        FOR_EACH_LANE (lane)
            bins_of(job)[lanes[lane]]++;
#else
        STORE(private, WORK, lanes, bin);
        FOR_EACH_LANE (lane)
            if (lanes[lane] < BINS)
                atomic_inc(bins_of(job) + lanes[lane]);
#endif
    }
}

/* Returns how many elements are present, in parts. */
INLINE work_t count_steps(const job_t *job, slot_t slot, steps_t steps, WORK found, int digit)
{
    work_t present = SPLAT(WORK, 0);
    clear_bins(job);
    FOR_EACH_BATCH (first, steps) {
        work_t keys[SEVERAL];
        present += read_keys(job, slot, first, steps.end, keys);
        count_keys(job, keys, found, digit);
    }
    MEET;
    return present;
}

/* A bin of the group's own, or with `pieces`, the sum of that many that lie `apart` in scratch. */
INLINE WORK bin_total(const job_t *job, const global WORK *kept, IDX pieces, IDX apart, int bin)
{
    WORK total = pieces ? 0 : bins_of(job)[bin];
    for (IDX piece = 0; piece < pieces; piece++)
        total += kept[piece * apart + bin];
    return total;
}

/* Takes the byte whose bin holds the rank. */
INLINE search_t narrowed(const job_t *job, search_t search, int digit, const global WORK *kept,
                         IDX pieces, IDX apart)
{
    WORK own = 0, before, byte = 0, passed = 0;
    FOR_EACH_OWN_BIN (bin)
        own += bin_total(job, kept, pieces, apart, bin);
    WORK total = own;
    scan_team(job, &total, &before, 1);
    if (before <= search.rank && search.rank - before < own) {
        FOR_EACH_OWN_BIN (bin) {
            byte = before <= search.rank ? (WORK)bin : byte;
            passed = before <= search.rank ? before : passed;
            before += bin_total(job, kept, pieces, apart, bin);
        }
    }
    search.key |= fold_team(job, byte, true) << shift_of(digit);
    search.rank -= fold_team(job, passed, true);
    return search;
}
