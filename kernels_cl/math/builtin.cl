/* The driver's own exp and log: a few instructions on a GPU, and the only ones for doubles. */

#define exponential exp
#define logarithm log
#define cube_root cbrt

/* Of a distance below a peak. The product's rounding costs 2^-23 of that distance, which is within
 * the bounds for as long as the term counts. */
#if REAL_BYTES == 4 && TRUSTS_NATIVE_EXP2
#define exponential_to_zero(x) native_exp2((x)*M_LOG2E_F)
#else
#define exponential_to_zero exp
#endif
#define exponential_term exponential_to_zero
