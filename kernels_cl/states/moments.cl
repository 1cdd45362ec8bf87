/* A count, a mean and the sum of squared distances from it, merged by Chan's formula. The mean is
 * held in two parts, an anchor and the rest, so that distances stay accurate when it dwarfs them.
 * Needs ANCHORS_WHOLE: terms are 32-bit integers, too long for a float, and the anchor is one. */

enum {
    WEIGHT,
    ANCHOR,
    REST,
    SQUARES
};

#define CENTRES
#define TOTAL real_t
#define acc_present(acc) CONVERT(COUNT, (acc).field[WEIGHT])

/* The count less the correction. Where elements may be absent, the host passes the correction. */
INLINE real_t degrees_of_freedom(tally_t tally, const clp_arguments *arguments)
{
    const real_t passed = SPLAT(REAL, REAL_OF(arguments->divisor));
    const real_t left = CONVERT(REAL, tally.elements) - passed;
    return HAS_ABSENT ? MAX(left, SPLAT(REAL, 0)) : passed;
}

#if ANCHORS_WHOLE
INLINE work_t anchor_of(term_t term)
{
    return REINTERPRET(float, term);
}

INLINE work_t anchor_distance(work_t to, work_t from)
{
    return CONVERT(float,
                   CONVERT(long, REINTERPRET(TERM, to)) - CONVERT(long, REINTERPRET(TERM, from)));
}

INLINE work_t anchor_moved(work_t anchor, work_t by)
{
    /* Rounding may carry `by` a little too far, and the anchor must not wrap. */
    const VECTOR(long) moved = CONVERT(long, REINTERPRET(TERM, anchor)) + CONVERT(long, by);
    const VECTOR(long) raised = MAX(moved, SPLAT(long, LOWEST));
    return anchor_of(CONVERT(TERM, MIN(raised, SPLAT(long, HIGHEST))));
}
#else
#define anchor_of(term) (term)
#define anchor_distance(to, from) ((to) - (from))
#define anchor_moved(anchor, by) ((anchor) + (by))
#endif

INLINE acc_t acc_of(term_t term, position_t position)
{
    /* An infinity has no variance: it makes the last field NaN. */
    const work_t anchor = anchor_of(term);
    return acc_with(SPLAT(REAL, 1), anchor, SPLAT(REAL, 0), anchor_distance(anchor, anchor));
}

INLINE acc_t acc_identity(void)
{
    const work_t zero = SPLAT(REAL, 0);
    return acc_with(zero, zero, zero, zero);
}

INLINE acc_t state_combine(acc_t a, acc_t b)
{
    /* The heavier side's mean moves least, and an empty side moves nothing. */
    acc_t heavy, light;
    UNROLLED
    for (int i = 0; i < FIELDS; i++) {
        heavy.field[i] = b.field[WEIGHT] > a.field[WEIGHT] ? b.field[i] : a.field[i];
        light.field[i] = b.field[WEIGHT] > a.field[WEIGHT] ? a.field[i] : b.field[i];
    }
    const work_t weight = a.field[WEIGHT] + b.field[WEIGHT];
    const work_t distance = anchor_distance(light.field[ANCHOR], heavy.field[ANCHOR]) +
                            (light.field[REST] - heavy.field[REST]);
    const work_t whole = MAX(weight, SPLAT(REAL, 1));
    const work_t shift = distance * FRACTION_OF(light.field[WEIGHT], whole);
    const work_t step = shift + heavy.field[REST];
    const work_t anchor = anchor_moved(heavy.field[ANCHOR], step);
    work_t squares = a.field[SQUARES] + b.field[SQUARES] + distance * (shift * heavy.field[WEIGHT]);
#if MARKS_SQUARES
    squares += MARK_OF(distance * light.field[WEIGHT]);
#endif
    return acc_with(weight, anchor, step - anchor_distance(anchor, heavy.field[ANCHOR]), squares);
}

/* Two passes over the terms, with one as the anchor, and no division for each. */
#define FOLDS_SEVERAL
INLINE acc_t acc_of_several(const term_t *terms, const work_t *present, int count,
                            position_t position, POSITION step)
{
    const work_t zero = SPLAT(REAL, 0);
    const REAL weight = count * (FOLDS_LANES ? LANES : 1);
    const term_t first = FOLDS_LANES ? (term_t)FIRST_LANE(terms[0]) : terms[0];
    acc_t acc = acc_with(SPLAT(REAL, weight), anchor_of(first), zero, zero);
    if (HAS_ABSENT) {
        acc = acc_identity();
        FOR_EACH_TERM (i, count) {
            acc.field[WEIGHT] = IF_PRESENT(i, acc.field[WEIGHT] + 1, acc.field[WEIGHT]);
            acc.field[ANCHOR] = IF_PRESENT(i, anchor_of(terms[i]), acc.field[ANCHOR]);
        }
    }
    work_t distances[SEVERAL];
    work_t differing = zero; /* not 0 if any distance is not */
    FOR_EACH_TERM (i, count) {
        distances[i] = IF_PRESENT(i, anchor_distance(anchor_of(terms[i]), acc.field[ANCHOR]), zero);
        acc.field[REST] += distances[i];
        differing = FOR_CPU ? REINTERPRET(REAL, REINTERPRET(REAL_BITS, differing) |
                                                    REINTERPRET(REAL_BITS, distances[i]))
                            : differing + fabs(distances[i]);
    }
#if MARKS_SQUARES
    acc.field[SQUARES] = MARK_OF(differing);
#endif
    const work_t whole = MAX(acc.field[WEIGHT], SPLAT(REAL, 1));
    acc.field[REST] = HAS_ABSENT ? FRACTION_OF(acc.field[REST], whole)
                                 : lanes_added(acc.field[REST]) * (1 / weight);
    FOR_EACH_TERM (i, count) {
        const work_t from_mean = IF_PRESENT(i, distances[i] - acc.field[REST], zero);
        acc.field[SQUARES] += from_mean * from_mean;
    }
    acc.field[SQUARES] = lanes_added(acc.field[SQUARES]);
    return acc;
}

INLINE real_t acc_total(acc_t acc)
{
    return acc.field[WEIGHT] > 0 ? acc.field[SQUARES] : SPLAT(REAL, NAN);
}
