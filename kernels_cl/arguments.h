/* What a kernel learns at launch. The host includes this file too, so the layouts agree. */
#ifndef CLP_ARGUMENTS_H
#define CLP_ARGUMENTS_H

#ifdef __OPENCL_VERSION__
typedef long clp_long;
#else
#include <stdint.h>
typedef int64_t clp_long;
/* A kernel takes only as many as it uses. With the buffers, these fill OpenCL's least 1,024 bytes.
 */
#define CLP_SIZES 84
#endif

#define CLP_OFFSETS 10

typedef struct clp_arguments {
    /* In bytes, by role; set at each enqueue. Scratch's is rounded up to CLP_SCRATCH_ALIGNMENT. */
    clp_long offsets[CLP_OFFSETS];
    /* Images for a pool, rows of outputs for a reduction. With 0 a kernel touches no memory. */
    clp_long outer;

    clp_long low_code, high_code;
    clp_long zero_point, out_zero_point;
    /* ratio = ratio_numerator / (2 * ratio_denominator), both modulo 2^64. */
    clp_long ratio_numerator, ratio_denominator;
    clp_long litert_multiplier, litert_shift;
    /* The bits of a REAL each, since a device may have no doubles. */
    clp_long low, high;
    clp_long divisor;         /* a fixed divisor, or the count less the correction */
    clp_long scale;           /* the input's, for a result in floats */
    clp_long eps, raised_eps; /* the second is in UNIT_UP: see range/units.cl */
    clp_long least_trusted;   /* of totals */
    clp_long beta;            /* in LOGIT_UNITs */
    float ratio;
    float no_bias; /* 0, which the compiler cannot know: see logit_of */
    /* For a softmax of codes. */
    unsigned step, farthest, flip, inverse_scale;
    clp_long scale_exponent;

    /* What the constants that are not compiled in stand for. */
    clp_long sizes[CLP_SIZES];
} clp_arguments;

#endif
