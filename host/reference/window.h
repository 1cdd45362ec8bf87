/* The input elements behind one output element. Worked out from the problem as it is written, not
 * from the planner's merged axes, so that a planning mistake cannot hide in both answers. */
#ifndef CLP_REFERENCE_WINDOW_H
#define CLP_REFERENCE_WINDOW_H

#include "problem/layer.h"

/* A box in the input: on each axis, `count` elements from `first`, `step` apart. */
typedef struct clp_box {
    int rank;
    int64_t first[CLPOOL_MAX_RANK], step[CLPOOL_MAX_RANK], count[CLPOOL_MAX_RANK];
    int64_t stride[CLPOOL_MAX_RANK]; /* in memory, with the pitch */
    int64_t elements;
    int64_t counted; /* the elements, and the padding under count_pad */
} clp_box;

clp_box clp_box_of(const clp_layer *layer, int64_t output);

/* The index that a result reports for the box's element number `ordinal`, in row order. */
int64_t clp_box_index(const clp_layer *layer, const clp_box *box, int64_t ordinal);

/* Visits a box in row order, a run along its last long axis at a time. */
typedef struct clp_walk {
    const clp_box *box;
    int run_axis;
    int64_t place[CLPOOL_MAX_RANK];
    int64_t ordinal, offset; /* of the run's first element */
    int64_t length, stride;
} clp_walk;

clp_walk clp_walk_start(const clp_box *box);
void clp_walk_next(clp_walk *walk);

static inline bool clp_walk_continues(const clp_walk *walk)
{
    return walk->ordinal < walk->box->elements;
}

#endif
