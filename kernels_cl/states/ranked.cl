/* A maximum or minimum with its position. Values become integer keys of which the greatest wins,
 * and positions become ranks of which the least wins, so the order of combining does not matter.
 * Needs SEEKS_LEAST, LAST_TIE_WINS, IS_REAL and LOWEST. */

enum {
    KEY,
    RANK
};

#define GREATEST(T) ((T)(sizeof(T) == 8 ? LONG_MAX : INT_MAX))

#if IS_REAL
/* Both zeros share a key, and so do all NaNs, above everything else. With SKIPS_NAN they
 * have the least, which stands for nothing. */
#define IGNORES_NAN
#define NAN_KEY (SKIPS_NAN ? ~GREATEST(REAL_BITS) : GREATEST(REAL_BITS))
#define acc_present(acc) (CONVERT(COUNT, (acc).field[KEY] > (WORK)~GREATEST(REAL_BITS)) & (COUNT)1)

INLINE work_t key_of(term_t value)
{
    const VECTOR(REAL_BITS) bits = REINTERPRET(REAL_BITS, value);
    const VECTOR(REAL_BITS) magnitude = bits & GREATEST(REAL_BITS);
    const VECTOR(REAL_BITS) key =
        (SEEKS_LEAST ? ~bits : bits) < (REAL_BITS)0 ? -magnitude : magnitude;
    return CONVERT(WORK, value != value ? SPLAT(REAL_BITS, NAN_KEY) : key);
}

INLINE term_t acc_total(acc_t acc)
{
    const VECTOR(REAL_BITS) key =
        CONVERT(REAL_BITS, SEEKS_LEAST ? -acc.field[KEY] : acc.field[KEY]);
    return REINTERPRET(REAL,
                       key < (REAL_BITS)0 ? (~key + (REAL_BITS)1) | ~GREATEST(REAL_BITS) : key);
}
#else
#define acc_present(acc) (CONVERT(COUNT, (acc).field[RANK] != GREATEST(WORK)) & (COUNT)1)

/* An unsigned value as wide as its key keeps its order with the top bit flipped. */
#define FLIPPED_BITS                                                                               \
    ((WORK)((LOWEST == 0 && sizeof(TERM) == sizeof(WORK) ? ~GREATEST(WORK) : 0) ^ -SEEKS_LEAST))

INLINE work_t key_of(term_t value)
{
    return CONVERT(WORK, value) ^ FLIPPED_BITS;
}

INLINE term_t acc_total(acc_t acc)
{
    return CONVERT(TERM, acc.field[KEY] ^ FLIPPED_BITS);
}
#endif

INLINE acc_t acc_of(term_t term, position_t position)
{
    return ACC_WITH_2(key_of(term), CONVERT(WORK, LAST_TIE_WINS ? ~position : position));
}

INLINE position_t acc_position(acc_t acc)
{
    return CONVERT(POSITION, LAST_TIE_WINS ? ~acc.field[RANK] : acc.field[RANK]);
}

/* With each position so much further on. */
INLINE acc_t acc_moved(acc_t acc, WORK by)
{
    const work_t rank = acc.field[RANK];
    acc.field[RANK] = rank == GREATEST(WORK) ? rank : LAST_TIE_WINS ? rank - by : rank + by;
    return acc;
}

INLINE acc_t acc_identity(void)
{
    return ACC_WITH_2(SPLAT(WORK, ~GREATEST(WORK)), SPLAT(WORK, GREATEST(WORK)));
}

INLINE acc_t state_combine(acc_t a, acc_t b)
{
    const work_t x = a.field[KEY], y = b.field[KEY];
    const work_t leader = x > y ? a.field[RANK] : b.field[RANK];
    a.field[RANK] = x == y ? MIN(a.field[RANK], b.field[RANK]) : leader;
    a.field[KEY] = MAX(x, y);
    return a;
}

/* In order of position, ties settle themselves. Floats are compared by their keys here too, since a
 * device may take every subnormal for 0. An absent integer could tie with one that is present. */
#if IS_REAL || !HAS_MASK
#define FOLDS_SEVERAL
INLINE acc_t acc_of_several(const term_t *terms, const work_t *present, int count,
                            position_t position, POSITION step)
{
    acc_t acc = acc_of(terms[0], position);
    acc.field[KEY] = IF_PRESENT(0, acc.field[KEY], acc_identity().field[KEY]);
    FOR_EACH_TERM (i, count) {
        acc_t next = acc_of(terms[i], position + (POSITION)i * step);
        next.field[KEY] = IF_PRESENT(i, next.field[KEY], acc_identity().field[KEY]);
        const work_t wins =
            LAST_TIE_WINS ? next.field[KEY] >= acc.field[KEY] : next.field[KEY] > acc.field[KEY];
        acc.field[RANK] = wins ? next.field[RANK] : acc.field[RANK];
        acc.field[KEY] = MAX(acc.field[KEY], next.field[KEY]);
    }
    return acc;
}
#endif
