/* Sums and sums of squares can leave a float's range on the way to a result that is within it. With
 * KEEPS_RANGE, a total that comes out infinite, NaN or tiny is in doubt, and is added up again with
 * each value multiplied by a power of two, its unit. Needs that and LIFTS. */

/* Squares stay in range after the step down from any overflow, or up from any underflow. */
#if REAL_BYTES == 8
#define UNIT_DOWN 0x1p-600
#define UNIT_UP 0x1p600
#define LIFT 0x1p52
#else
#define UNIT_DOWN 0x1p-96f
#define UNIT_UP 0x1p96f
#define LIFT 0x1p23f
#endif

/* Lifted values cannot cancel to a subnormal, which a device might flush. */
#define USUAL_UNIT (LIFTS ? LIFT : (REAL)1)

/* A total of 0 is common, and is never in doubt. So a square that may vanish leaves this mark. A
 * normalization needs none, since its eps is added before it judges. */
#define MARKS_SQUARES (KEEPS_RANGE && !NORMALIZES)

#if MARKS_SQUARES
#define MARK_OF(x) MIN(fabs(x), SPLAT(REAL, REAL_MIN))
#define MARKED(x, power) ((power) + MARK_OF(x))
#else
#define MARKED(x, power) (power)
#endif
#define SQUARE_OF(x) MARKED(x, (x) * (x))

/* Exact, on a device whose division is not. */
INLINE real_t inverse_of(real_t unit)
{
    const VECTOR(REAL_BITS) one = REINTERPRET(REAL_BITS, SPLAT(REAL, 1));
    return REINTERPRET(REAL, one + (one - REINTERPRET(REAL_BITS, unit)));
}

/* The power of two that brings `peak` near to 1. */
INLINE real_t unit_for_peak(real_t peak)
{
    const real_t raised = MAX(peak, SPLAT(REAL, REAL_MIN)),
                 limited = MIN(raised, SPLAT(REAL, 1 / REAL_MIN));
    return inverse_of(REINTERPRET(REAL, REINTERPRET(REAL_BITS, limited) &
                                            REINTERPRET(REAL_BITS, SPLAT(REAL, INFINITY))));
}
