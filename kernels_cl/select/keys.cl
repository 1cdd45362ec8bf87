/* Elements as unsigned keys of KEY_BITS, whose least is wanted first. 0 and -0 share a key, and so
 * do all NaNs, past infinity. Absent elements and spare lanes get LAST_KEY, so they come after
 * every other, or tie with the very last. Needs ELEM_BITS, IS_SIGNED, FALLS, and INFINITE_BITS,
 * which is 0 for integers. */

#define KEY_BITS (8 * ELEM_BYTES)
#define KEY_SIGN ((WORK)((WORK)1 << (KEY_BITS - 1)))
#define LAST_KEY ((WORK)(KEY_SIGN - 1 + KEY_SIGN))
#define ONE_IF(condition) ((condition) ? SPLAT(WORK, 1) : SPLAT(WORK, 0))

INLINE work_t key_of(elem_t stored)
{
    const work_t bits = CONVERT(WORK, REINTERPRET(ELEM_BITS, stored));
#if INFINITE_BITS
    const work_t magnitude = bits & (WORK)(KEY_SIGN - 1);
    const work_t number = bits >= KEY_SIGN ? KEY_SIGN - magnitude : KEY_SIGN + magnitude;
    const work_t key = magnitude > (WORK)INFINITE_BITS ? SPLAT(WORK, LAST_KEY) : number;
#else
    const work_t key = READS_TRUTH ? MIN(bits, SPLAT(WORK, 1)) : IS_SIGNED ? bits ^ KEY_SIGN : bits;
#endif
    return FALLS ? key ^ LAST_KEY : key;
}

INLINE elem_t element_of(work_t key)
{
    key = FALLS ? key ^ LAST_KEY : key;
#if INFINITE_BITS
    const work_t bits = key >= KEY_SIGN ? key - KEY_SIGN : (KEY_SIGN - key) | KEY_SIGN;
#else
    const work_t bits = IS_SIGNED ? key ^ KEY_SIGN : key;
#endif
    return REINTERPRET(ELEM, CONVERT(ELEM_BITS, bits));
}

#if GIVES_REAL
/* A code's is in units of its scale. */
INLINE real_t real_of(const job_t *job, work_t key)
{
    const real_t value = CONVERT(REAL, DECODE(element_of(key)));
    return HAS_CODES ? value - (REAL)job->arguments.zero_point : value;
}

INLINE real_t scaled(const job_t *job, real_t value)
{
    return HAS_CODES ? value * REAL_OF(job->arguments.scale) : value;
}
#endif

/* The step of a member's vector number `i`, in the team's batch that starts at `first`. */
#define STEP_IN_BATCH(first, i) ((first) + (IDX)(i)*TEAM + MEMBER)
#define FOR_EACH_BATCH(first, steps)                                                               \
    ROLLED                                                                                         \
    for (IDX first = (steps).begin; first < (steps).end; first += SEVERAL * TEAM)

/* Reads SEVERAL vectors, of which any from `end` on are spare. Returns how many elements are
 * present in each lane. */
INLINE work_t read_keys(const job_t *job, slot_t slot, IDX first, IDX end, work_t *keys)
{
    elem_t stored[SEVERAL];
    mask_t masks[SEVERAL];
    int lanes[SEVERAL];
    FOR_EACH_TERM (i, SEVERAL) {
        const IDX step = STEP_IN_BATCH(first, i);
        const place_t place = place_of(job, slot, step);
        lanes[i] = SEVERAL * TEAM == 1 || step < end ? lanes_of(job, slot, step) : 0;
        prefetch_input(job, IN_INPUT(place) + AHEAD);
        stored[i] = load_lanes(job, place, lanes[i]);
        masks[i] = HAS_MASK && lanes[i] > 0 ? load_mask(job, place, lanes[i]) : SPLAT(uchar, 1);
    }
    work_t present = SPLAT(WORK, 0);
    FOR_EACH_TERM (i, SEVERAL) {
        const work_t key = key_of(stored[i]),
                     counts = first_lanes(ONE_IF(CONVERT(WORK, masks[i]) != (WORK)0), lanes[i], 0);
        keys[i] = HAS_MASK ? (counts != (WORK)0 ? key : SPLAT(WORK, LAST_KEY))
                           : first_lanes(key, lanes[i], LAST_KEY);
        present += SKIPS_NAN ? ONE_IF(keys[i] != LAST_KEY) : counts;
    }
    return present;
}
