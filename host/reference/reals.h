/* Arithmetic for float results, finer and wider than any device's, and the error that a device may
 * have. */
#ifndef CLP_REFERENCE_REALS_H
#define CLP_REFERENCE_REALS_H

#include "reference/expected.h"
#include "reference/pairs.h"
#include "reference/window.h"

/* The precision that a device works in. */
typedef struct clp_precision {
    double bound;    /* the relative error that a sum may have */
    double epsilon;  /* the spacing of its values above 1 */
    double smallest; /* normal value */
} clp_precision;

const clp_precision *clp_precision_of(const clp_layer *layer);

/* The elements that are present in a box of the input, as real values. */
typedef struct clp_reals {
    const clp_layer *layer;
    const void *input;
    const clp_box *box;
} clp_reals;

/* Exact. The high part alone rounds to the output's type as the whole does. */
clp_pair clp_pair_of_integer(const clp_layer *layer, const void *input, int64_t offset);

static inline double clp_real_at(const clp_reals *from, int64_t offset)
{
    const clpool_type type = from->layer->problem.type;
    if (type == CLPOOL_TYPE_F32)
        return ((const float *)from->input)[offset];
    return clp_type_in(type, CLP_FLOATS)
               ? clp_load_real(type, from->input, offset)
               : clp_pair_of_integer(from->layer, from->input, offset).high;
}

/* With what a double loses of a 64-bit integer. */
static inline clp_pair clp_pair_at(const clp_reals *from, int64_t offset)
{
    return clp_type_in(from->layer->problem.type, CLP_FLOATS)
               ? (clp_pair){clp_real_at(from, offset), 0}
               : clp_pair_of_integer(from->layer, from->input, offset);
}

/* A sum that keeps what rounding takes from it, so that its length does not matter, and that cannot
 * overflow. */
typedef struct clp_total {
    double rounded, lost;
    double magnitude; /* the sum of its terms' magnitudes */
    int64_t terms;
    int exponent; /* the three count in units of 2 to this power */
} clp_total;

#define CLP_LARGE_TOTAL 0x1p960

/* The term in the total's units, which grow if they must. */
double clp_total_make_room(clp_total *total, double term);

static inline void clp_total_add(clp_total *total, double term)
{
    if (total->exponent || total->magnitude + fabs(term) > CLP_LARGE_TOTAL)
        term = clp_total_make_room(total, term);
    const clp_pair sum = clp_two_sum(total->rounded, term);
    total->rounded = sum.high;
    total->lost += sum.low;
    total->magnitude += fabs(term);
    total->terms++;
}

static inline void clp_total_add_pair(clp_total *total, clp_pair term)
{
    clp_total_add(total, term.high);
    total->lost += total->exponent ? ldexp(term.low, -total->exponent) : term.low;
}

clp_pair clp_total_over(const clp_total *total, double divisor);

clp_total clp_sum_of(const clp_reals *from);

/* `winner` receives the extreme's ordinal, or -1 over nothing. */
double clp_extreme_of(const clp_reals *from, bool least, int64_t *winner);

/* A power of two, in units of which no square of an element or of `other` leaves a double's range
 * unless it is too small to matter. */
double clp_unit_of(const clp_reals *from, double other);

/* The sum of |x / unit|^p. */
clp_pair clp_sum_of_powers(const clp_reals *from, double unit, double p);

/* e^(x - peak), and the sum of that. */
double clp_exponential(double x, double peak);
clp_pair clp_sum_of_exponentials(const clp_reals *from, double peak);

/* Of x / unit. One number could not place the mean finely enough among large values. */
typedef struct clp_moments {
    clp_pair mean;
    clp_pair squares; /* the sum of the squared distances from the mean */
} clp_moments;

clp_moments clp_moments_of(const clp_reals *from, double unit);

static inline double clp_distance(clp_pair x, double unit, clp_pair mean)
{
    return x.high / unit - mean.high + x.low / unit - mean.low;
}

bool clp_is_subnormal(const clp_layer *layer, double x);
/* How far flushing the box's subnormal inputs can move their sum, or any norm of them. It is 0
 * wherever that could not show beside a number of this size. */
double clp_flushable(const clp_reals *from, double size);

/* The true result, after the clamp, with the error that it may have. */
clp_expected clp_expect(const clp_layer *layer, double value, double tolerance);
clp_expected clp_expect_pair(const clp_layer *layer, clp_pair value, double tolerance);
clp_expected clp_expect_copy(const clp_layer *layer, double value);
clp_expected clp_expect_sum(const clp_layer *layer, const clp_total *total, double divisor);

/* The error of a logarithm or a normalized value: relative, but absolute below 1. */
double clp_mixed_bound(const clp_layer *layer, double value);

#endif
