/* A softmax of bytes in whole numbers, so that no device and no order of addition changes a bit. A
 * row is swept three times: for its peak, for the sum of its powers, and to map it.
 * host/reference/code_softmax.c explains the numbers. */

typedef VECTOR(uint) whole_t;

enum {
    FIND_PEAK,
    ADD_POWERS,
    MAP_CODES
};

/* The largest key has the largest logit. */
INLINE whole_t keys_of(const job_t *job, elem_t stored)
{
    return CONVERT(uint, REINTERPRET(uchar, stored)) ^ (uint)job->arguments.flip;
}

/* All ones in the lanes from `from` to `to` that are present. */
INLINE whole_t counting(mask_t mask, int from, int to)
{
    const VECTOR(int) lane = LANE_NUMBERS(int);
    const whole_t present = CONVERT(uint, mask) != 0U ? SPLAT(uint, ~0U) : SPLAT(uint, 0);
    return from <= 0 && to >= LANES       ? present
           : (lane >= from) & (lane < to) ? present
                                          : SPLAT(uint, 0);
}

/* e^(logit - peak) is digits / 2^(16 + halvings). */
typedef struct {
    whole_t digits, halvings;
} power_t;

INLINE power_t power_of(const job_t *job, whole_t keys, whole_t peak, whole_t counts)
{
    const whole_t distance = peak - keys, farthest = SPLAT(uint, job->arguments.farthest);
    const whole_t exponent = MIN(distance, farthest) * (uint)job->arguments.step;
    const whole_t f = exponent >> 8U & 0x7fffU;
    const whole_t fall = f * (45326U - (f * (15153U - (f * 2599U >> 15U)) >> 15U)) >> 15U;
    const power_t power = {(65536U - fall) & counts, exponent >> 23U};
    return power;
}

/* What a power adds to its row's sum, from its parts as ulongs. */
#define TERM_OF(digits, halvings) ((digits) << 21UL >> (halvings))
#define HALVINGS_OF(power) MIN((power).halvings, SPLAT(uint, 63))

/* A row's multiplier, under its shift. */
INLINE int scale_of(const job_t *job, ulong sum)
{
    sum = MAX(sum, 1UL << 37); /* nothing was present */
    const int bits = 64 - (int)clz(sum);
    const uint multiplier = (uint)job->arguments.inverse_scale / (uint)(sum >> (bits - 16));
    return (job->arguments.scale_exponent + bits - 10) * 65536 + (int)multiplier;
}

INLINE out_t codes_of(const job_t *job, power_t power, VECTOR(int) scale)
{
    VECTOR(int) shift = REINTERPRET(int, power.halvings) + (scale >> 16);
    shift = MAX(shift, SPLAT(int, 0));
    shift = MIN(shift, SPLAT(int, 31));
    const whole_t product = power.digits * REINTERPRET(uint, scale & 0xffff) >> 1U;
    const whole_t steps = ((product >> REINTERPRET(uint, shift)) + 1U) >> 1U;
    const VECTOR(int) code = REINTERPRET(int, steps) + (int)job->arguments.out_zero_point;
    return CONVERT(OUT_ELEM, MIN(code, SPLAT(int, HIGHEST)));
}
