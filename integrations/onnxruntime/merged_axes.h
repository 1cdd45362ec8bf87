/* An input with more axes than its problem may have, seen as one with fewer. */
#ifndef CLP_ORT_MERGED_AXES_H
#define CLP_ORT_MERGED_AXES_H

#include "tensor.h"

typedef struct clp_merging {
    clp_any_tensor given;
    clpool_tensor merged;
    int group[CLP_MOST_AXES];       /* the merged axis that each given one is part of */
    bool is_dropped[CLP_MOST_AXES]; /* from the output */
    int64_t axes[CLPOOL_MAX_RANK];  /* for the node to point at */
} clp_merging;

/* Joins neighbours that the node treats alike, and renumbers the node's axes. The last
 * `operand_rank` stay apart. An input that has few enough axes is left as it is. */
OrtStatus *clp_merge_axes(const clp_ort *ort, const clp_any_tensor *input, int operand_rank,
                          clpool_onnx_node *node, clp_merging *merging);

/* The shape that the model expects of a result. */
clp_any_tensor clp_unmerged_shape(const clp_merging *merging, int rank, const int64_t *shape);

#endif
