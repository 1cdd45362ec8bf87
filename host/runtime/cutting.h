/* Cutting a problem that is too large for the device into slabs. No OpenCL calls. */
#ifndef CLP_CUTTING_H
#define CLP_CUTTING_H

#include "recipe/recipe.h"

/* So many states are merged at once, until the last merge takes all that are left. */
#define CLP_MERGED_AT_ONCE 16

/* Along each axis of the problem's shape, there are so many units, and a slab has `step` of them. A
 * unit is a window where the axis is pooled, and else an element. */
typedef struct clp_cut {
    int64_t slabs; /* 0 if the problem is not cut */
    int64_t units[CLPOOL_MAX_RANK], step[CLPOOL_MAX_RANK];
    int64_t shares;     /* the slabs behind each result, which follow one another */
    int64_t most_bytes; /* that a tensor spans on the device */
} clp_cut;

/* Finds slabs whose tensors are each within `most_bytes`. */
clpool_status clp_cut_layer(const clp_layer *layer, const clp_device_facts *device,
                            int64_t most_bytes, clp_cut *cut, clpool_error *error);

/* The most states that wait to be merged. */
int64_t clp_waiting_states(int64_t shares);

typedef struct clp_slab {
    clp_layer layer;
    int64_t start[CLPOOL_MAX_RANK]; /* in the problem's shape */
    /* Each tensor as a view of the whole's, and the offset of its origin there. */
    clp_tensor view[CLP_SCRATCH];
    int64_t offset[CLP_SCRATCH];
    bool is_packed[CLP_SCRATCH]; /* the layer describes a copy of the view, without its gaps */
} clp_slab;

clpool_status clp_slab_at(const clp_layer *whole, const clp_device_facts *device,
                          const clp_cut *cut, int64_t number, clp_slab *slab, clpool_error *error);

/* The layer that merges so many of a slab's states, into another or into the packed results. Its
 * mask, if it has one, is one byte that is never read. */
clpool_status clp_merging_layer(const clp_slab *slab, int64_t pieces, bool gives_state,
                                clp_layer *merging, clpool_error *error);

/* Turns the indices that a pool's slab wrote into the whole's. */
void clp_slab_place_indices(const clp_layer *whole, const clp_slab *slab, void *indices);

#endif
