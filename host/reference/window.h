/* The input elements behind one output element. Worked out from the problem as it is written, not
 * from the planner's merged axes, so that a planning mistake cannot hide in both answers. */
#ifndef CLP_REFERENCE_WINDOW_H
#define CLP_REFERENCE_WINDOW_H

#include "problem/layer.h"

/* A box in the input: on each axis, `count` elements from `first`, `step` apart. */
typedef struct clp_box {
    int rank;
    int64_t first[CLPOOL_MAX_RANK], step[CLPOOL_MAX_RANK], count[CLPOOL_MAX_RANK];
    const clp_layer *layer;
    int64_t elements;
    int64_t present;               /* the elements that are not absent */
    int64_t counted;               /* those, and the padding under count_pad */
    const clpool_tensors *tensors; /* that tell which are absent; NULL if none is */
} clp_box;

/* `output` is a position in a pool's or a reduction's dense output, or a normalization's row. */
clp_box clp_box_of(const clp_layer *layer, int64_t output);

/* Takes the absent elements out of the counts, and out of CLP_FOR_EACH_PRESENT. */
void clp_box_find_absent(clp_box *box, const clpool_tensors *tensors);

/* Sets one axis of the box to a pool's window there. Returns its share of the divisor. */
int64_t clp_place_window(const clpool_problem *problem, int axis, int64_t window, clp_box *box);

/* Narrows a pool's windows along one axis to those whose span covers `place`. */
void clp_windows_over(const clpool_problem *problem, int axis, int64_t place, int64_t *first,
                      int64_t *last);

/* The index that a result reports for the box's element number `ordinal`, in row order. */
int64_t clp_box_index(const clp_layer *layer, const clp_box *box, int64_t ordinal);

/* Where a row along one axis has its result number `ordinal`, in the dense output. */
int64_t clp_result_position(const clp_box *row, int64_t ordinal);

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

/* Where an element of the current run lies in a tensor that broadcasts to the input. */
int64_t clp_walk_offset_in(const clp_walk *walk, const clp_tensor *tensor, int64_t ordinal);

bool clp_walk_is_absent(const clp_walk *walk, int64_t offset, int64_t ordinal);

/* Runs the statement that follows for each element of the box, in row order, and names `walk`. */
#define CLP_FOR_EACH_ELEMENT(box, offset_, ordinal_)                                               \
    for (clp_walk walk = clp_walk_start(box); clp_walk_continues(&walk); clp_walk_next(&walk))     \
        for (int64_t(offset_) = walk.offset, (ordinal_) = walk.ordinal;                            \
             (ordinal_) < walk.ordinal + walk.length; (ordinal_)++, (offset_) += walk.stride)

#define CLP_FOR_EACH_PRESENT(box, offset_, ordinal_)                                               \
    CLP_FOR_EACH_ELEMENT (box, offset_, ordinal_)                                                  \
        if (!(box)->tensors || !clp_walk_is_absent(&walk, offset_, ordinal_))

#endif
