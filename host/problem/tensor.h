/* The one description of every tensor that a problem reads or writes. */
#ifndef CLP_TENSOR_H
#define CLP_TENSOR_H

#include "problem/operands.h"

/* Offsets and strides count elements. The origin is the element whose indices are all 0. */
typedef struct clp_tensor {
    const char *name;
    clpool_type type; /* 0: the problem has no such tensor */
    bool is_written;
    bool is_image; /* see images.h */
    int rank;
    int64_t size[CLPOOL_MAX_RANK], stride[CLPOOL_MAX_RANK];
    int64_t elements;
    int64_t lowest; /* the offset from the origin of the first element in memory: 0 or less */
    int64_t span;   /* from the first element in memory to the last; 0 if there is none */
} clp_tensor;

/* NULL strides are dense ones. A count too large to hold becomes INT64_MAX. */
clp_tensor clp_tensor_make(clp_role role, clpool_type type, int rank, const int64_t *size,
                           const int64_t *stride);

/* The offset from the origin of the element that is number `position` in row order. */
int64_t clp_tensor_offset(const clp_tensor *tensor, int64_t position);

/* Whether every element lies at its position in row order. */
bool clp_tensor_is_dense(const clp_tensor *tensor);

typedef enum clp_sharing {
    CLP_SHARES_NO_PLACE,
    CLP_SHARES_A_PLACE,
    CLP_SHARING_UNKNOWN, /* the search ran out of steps */
} clp_sharing;

/* Whether two elements lie at one offset. Takes a few milliseconds at most. */
clp_sharing clp_tensor_sharing(const clp_tensor *tensor);

/* From the first byte to the last. 0 for a tensor that is unused. */
static inline uint64_t clp_tensor_bytes(const clp_tensor *tensor)
{
    return tensor->type ? (uint64_t)(tensor->span * clp_type(tensor->type)->size) : 0;
}

/* From the first byte to the origin. */
static inline uint64_t clp_tensor_bytes_before(const clp_tensor *tensor)
{
    return tensor->type ? (uint64_t)(-tensor->lowest * clp_type(tensor->type)->size) : 0;
}

#endif
