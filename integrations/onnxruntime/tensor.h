/* The runtime's tensors and types in clpool's terms. */
#ifndef CLP_ORT_TENSOR_H
#define CLP_ORT_TENSOR_H

#include "ort.h"

#include <clpool/compat.h>

#define CLP_MOST_AXES 64

/* A tensor that may have more axes than clpool takes. */
typedef struct clp_any_tensor {
    clpool_type type;
    int rank;
    int64_t shape[CLP_MOST_AXES];
} clp_any_tensor;

/* What the graph knows before a run: an open size is negative, and an unknown rank is 0. */
OrtStatus *clp_tensor_of_edge(const clp_ort *ort, const OrtValueInfo *edge, clp_any_tensor *tensor);

OrtStatus *clp_tensor_of_value(const clp_ort *ort, const OrtValue *value, clp_any_tensor *tensor);

/* NULL unless the edge is an initializer that no run can override. */
OrtStatus *clp_constant_of_edge(const clp_ort *ort, const OrtValueInfo *edge,
                                const OrtValue **constant);

/* These four leave their result as it is when `value` is NULL. The list points into `value`. */
OrtStatus *clp_read_list(const clp_ort *ort, const OrtValue *value, clpool_list *list);
OrtStatus *clp_read_integer(const clp_ort *ort, const OrtValue *value, const char *name,
                            int64_t *integer);
OrtStatus *clp_read_scale(const clp_ort *ort, const OrtValue *value, float *scale);
OrtStatus *clp_read_zero_point(const clp_ort *ort, const OrtValue *value, int32_t *zero_point);

/* Whether the edge is a constant of one element, which widens no tensor that it meets. */
bool clp_edge_is_scalar(const clp_ort *ort, const OrtValueInfo *edge, double *value);

int64_t clp_element_count(const clp_any_tensor *tensor);

#endif
