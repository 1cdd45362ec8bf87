/* The kinds of task. `winner` receives the ordinal of a maximum or minimum in its box, or
 * -1 if nothing is present. */
#ifndef CLP_REFERENCE_FOLDS_H
#define CLP_REFERENCE_FOLDS_H

#include "reference/expected.h"
#include "reference/window.h"

clp_expected clp_fold_reals(const clp_layer *layer, const void *input, const clp_box *box,
                            int64_t *winner);
int64_t clp_fold_integers(const clp_layer *layer, const void *input, const clp_box *box,
                          int64_t *winner);

/* Reads each element of the row for the last time just before it hands on that one's result. False
 * if it had no memory. */
bool clp_normalize(const clp_layer *layer, const clpool_tensors *tensors, const clp_box *row,
                   clp_sink sink);
void clp_softmax_codes(const clp_layer *layer, const void *input, const clp_box *row,
                       clp_sink sink);

/* top_k and quantile, for one row. False if it had no memory. */
bool clp_select(const clp_layer *layer, const clpool_tensors *tensors, const clp_box *row,
                int64_t task, clp_sink sink);

/* Reads each element of the row before it hands on that one's result. */
void clp_add_running(const clp_layer *layer, const void *input, const clp_box *row, clp_sink sink);

/* The planes that indices count through, where a whole tensor is one. */
int64_t clp_plane_count(const clp_layer *layer);
/* Unpools one of them, and returns as clp_do_task does. */
int64_t clp_unpool(const clp_layer *layer, const clpool_tensors *tensors, int64_t number,
                   clp_sink sink);

/* Returns how many windows it looked at. */
int64_t clp_go_back(const clp_layer *layer, const clpool_tensors *tensors, int64_t position,
                    clp_sink sink);

#endif
