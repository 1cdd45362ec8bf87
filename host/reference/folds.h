/* One output element from its box. `winner` receives the ordinal of a maximum or minimum. */
#ifndef CLP_REFERENCE_FOLDS_H
#define CLP_REFERENCE_FOLDS_H

#include "reference/reference.h"
#include "reference/window.h"

clp_expected clp_fold_reals(const clp_layer *layer, const void *input, const clp_box *box,
                            int64_t *winner);
int64_t clp_fold_integers(const clp_layer *layer, const void *input, const clp_box *box,
                          int64_t *winner);

/* Runs the statement that follows for each element of the box, in row order. */
#define CLP_FOR_EACH_ELEMENT(box, offset_, ordinal_)                                               \
    for (clp_walk walk = clp_walk_start(box); clp_walk_continues(&walk); clp_walk_next(&walk))     \
        for (int64_t(offset_) = walk.offset, (ordinal_) = walk.ordinal;                            \
             (ordinal_) < walk.ordinal + walk.length; (ordinal_)++, (offset_) += walk.stride)

#endif
