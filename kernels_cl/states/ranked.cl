/* A maximum or minimum with its position. Values become integer keys of which the greatest wins,
 * and positions become ranks of which the least wins, so the order of combining does not matter. */

#define IDEMPOTENT 1
enum {
    KEY,
    RANK
};

#if IS_REAL
/* Both zeros share a key, and so do all NaNs, above everything else. */
INLINE work_t key_of(term_t value)
{
    const VECTOR(int) bits = REINTERPRET(int, value);
    const VECTOR(int) magnitude = bits & INT_MAX;
    const VECTOR(int) key = (SEEKS_LEAST ? ~bits : bits) < 0 ? -magnitude : magnitude;
    return CONVERT(WORK, value != value ? SPLAT(int, INT_MAX) : key);
}

INLINE term_t acc_total(acc_t acc)
{
    const VECTOR(int) key = CONVERT(int, SEEKS_LEAST ? -acc.field[KEY] : acc.field[KEY]);
    return REINTERPRET(float, key < 0 ? (~key + 1) | INT_MIN : key);
}
#else
INLINE work_t key_of(term_t value)
{
    return SEEKS_LEAST ? ~CONVERT(WORK, value) : CONVERT(WORK, value);
}

INLINE term_t acc_total(acc_t acc)
{
    return CONVERT(TERM, SEEKS_LEAST ? ~acc.field[KEY] : acc.field[KEY]);
}
#endif

INLINE acc_t acc_of(term_t term, position_t position)
{
    const acc_t acc = {{key_of(term), CONVERT(WORK, LAST_TIE_WINS ? ~position : position)}};
    return acc;
}

INLINE position_t acc_position(acc_t acc)
{
    return CONVERT(POSITION, LAST_TIE_WINS ? ~acc.field[RANK] : acc.field[RANK]);
}

INLINE acc_t acc_identity(void)
{
    const WORK greatest = (WORK)(sizeof(WORK) == 8 ? LONG_MAX : INT_MAX);
    const acc_t acc = {{SPLAT(WORK, ~greatest), SPLAT(WORK, greatest)}};
    return acc;
}

INLINE acc_t acc_combine(acc_t a, acc_t b)
{
    const work_t x = a.field[KEY], y = b.field[KEY];
    const work_t leader = x > y ? a.field[RANK] : b.field[RANK];
    a.field[RANK] = x == y ? MIN(a.field[RANK], b.field[RANK]) : leader;
    a.field[KEY] = MAX(x, y);
    return a;
}
