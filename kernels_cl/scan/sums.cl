/* Running sums. A few terms are added plainly, as an acc_t, and then join a carry_t that may hold
 * any number of them. With COMPENSATES the carry keeps its rounding error.
 *
 * With KEEPS_RANGE, huge terms are added in a second field, scaled down so that no sum overflows.
 * The others are lifted, so that none cancels to a subnormal. Also needs EXCLUSIVE, REVERSE,
 * SATURATES and SHORTFALL. */

#if REAL_BYTES == 8
#define LEAST_HUGE 0x1p512
#define HUGE_UNIT 0x1p-512
#define USUAL_UNIT 0x1p52
#define OVER_HUGE_UNIT 0x1p512
#define OVER_USUAL_UNIT 0x1p-52
#else
#define LEAST_HUGE 0x1p40f
#define HUGE_UNIT 0x1p-64f
#define USUAL_UNIT 0x1p23f
#define OVER_HUGE_UNIT 0x1p64f
#define OVER_USUAL_UNIT 0x1p-23f
#endif

#define FOR_EACH_FIELD(f) SHORT_LOOP (f, FIELDS, FIELDS)
#define NOTHING ACC_WITH_1(SPLAT(WORK, 0))

/* The lanes past the first `lanes` add nothing. */
INLINE acc_t terms_of(elem_t stored, int lanes)
{
#if READS_TRUTH
    stored = MIN(stored, SPLAT(ELEM, 1));
#endif
    const work_t x = first_lanes(CONVERT(WORK, DECODE(stored)), lanes, 0);
#if KEEPS_RANGE
    const work_t none = SPLAT(WORK, 0);
    return ACC_WITH_2(fabs(x) < LEAST_HUGE ? x * USUAL_UNIT : none,
                      fabs(x) < LEAST_HUGE ? none : x * HUGE_UNIT);
#else
    return ACC_WITH_1(x);
#endif
}

INLINE acc_t acc_plus(acc_t a, acc_t b)
{
    FOR_EACH_FIELD (f)
        a.field[f] += b.field[f];
    return a;
}

typedef struct {
    acc_t sum;
#if COMPENSATES
    acc_t lost;
#endif
} carry_t;

INLINE carry_t carry_of(acc_t sum)
{
    carry_t carry;
    carry.sum = sum;
#if COMPENSATES
    carry.lost = NOTHING;
#endif
    return carry;
}

INLINE carry_t carry_plus(carry_t carry, acc_t terms)
{
#if COMPENSATES
    FOR_EACH_FIELD (f) {
        const work_t before = carry.sum.field[f], added = terms.field[f] + carry.lost.field[f],
                     sum = before + added;
        carry.sum.field[f] = sum;
        /* Beside an infinity, the error would be NaN. */
        carry.lost.field[f] = fabs(sum) < (WORK)INFINITY ? added - (sum - before) : SPLAT(WORK, 0);
    }
#else
    carry.sum = acc_plus(carry.sum, terms);
#endif
    return carry;
}

INLINE out_t result_of(const job_t *job, carry_t carry, acc_t since)
{
    const acc_t sum = acc_plus(carry.sum, since);
#if KEEPS_RANGE
    const work_t total = sum.field[0] * OVER_USUAL_UNIT + sum.field[1] * OVER_HUGE_UNIT;
#elif SATURATES
    const work_t raised = MAX(sum.field[0], SPLAT(WORK, job->arguments.low_code)),
                 total = MIN(raised, SPLAT(WORK, job->arguments.high_code));
#else
    const work_t total = sum.field[0];
#endif
    return ENCODE(CONVERT(RESULT, total));
}

/* The step that is added in this turn. */
INLINE IDX step_of_turn(const job_t *job, IDX turn)
{
    return REVERSE ? STEPS - 1 - turn : turn;
}
