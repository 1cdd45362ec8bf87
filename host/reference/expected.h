/* What the reference knows of one result, and how it hands results on. */
#ifndef CLP_REFERENCE_EXPECTED_H
#define CLP_REFERENCE_EXPECTED_H

#include "problem/layer.h"

#include <string.h>

typedef struct clp_expected {
    union {
        double real; /* rounds to the output's type as the true result does */
        int64_t integer;
    };
    /* The rest is for floats. */
    double tolerance; /* besides one unit in the last place */
    bool is_exact;    /* a copy of an input, which gets not even that unit */
    /* The logarithm of a sum that may round to zero or below: `tolerance` is then the largest
     * result, and all that is less passes, as does NaN. */
    bool cancels;
    bool is_known; /* among kept answers */
    /* What passes only because a device may take a subnormal input for 0. */
    bool may_be_zero; /* a product */
    double excuse;    /* this much more error; if it is infinite, any result */
} clp_expected;

/* Receives the result at a position of the dense output, with its companion if it has one: its
 * index, or the bits of the sum that is kept. */
typedef struct clp_sink {
    void (*take)(void *state, int64_t position, const clp_expected *result, int64_t companion);
    void *state;
} clp_sink;

static inline int64_t clp_companion_of(double sum)
{
    int64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

static inline double clp_sum_in(int64_t companion)
{
    double sum;
    memcpy(&sum, &companion, sizeof sum);
    return sum;
}

/* A task is the least that can be worked out alone: a row of results, an unpooling's plane, or else
 * one result. */
int64_t clp_task_count(const clp_layer *layer);

/* Returns roughly how many elements it read, or -1 if it had no memory. */
int64_t clp_do_task(const clp_layer *layer, const clpool_tensors *tensors, int64_t task,
                    clp_sink sink);

clpool_status clp_do_every_task(const clp_layer *layer, const clpool_tensors *tensors,
                                clp_sink sink, clpool_error *error);

#endif
