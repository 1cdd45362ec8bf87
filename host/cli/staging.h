/* The tensors of `clpool run` in memory. Files are dense, and a tensor may not be. */
#ifndef CLP_CLI_STAGING_H
#define CLP_CLI_STAGING_H

#include "base/error.h"
#include "problem/tensor.h"

typedef struct clp_staged {
    void *dense;    /* as its file holds it */
    bool is_mapped; /* then that is the file's own memory */
    void *spread;   /* from its first byte to its last, with gaps; NULL if the tensor is dense */
    void *origin;   /* in one of those */
} clp_staged;

/* `mapped` is the file's data, or NULL. Free it even after a failure. */
clpool_status clp_staged_make(const clp_tensor *tensor, void *mapped, clp_staged *staged,
                              clpool_error *error);
void clp_staged_free(clp_staged *staged);

/* From `dense` to the tensor's own places, and back. */
void clp_staged_spread(const clp_tensor *tensor, const clp_staged *staged);
void clp_staged_pack(const clp_tensor *tensor, const clp_staged *staged);

#endif
