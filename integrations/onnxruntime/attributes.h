/* A group's attributes, kept after its graph is gone. */
#ifndef CLP_ORT_ATTRIBUTES_H
#define CLP_ORT_ATTRIBUTES_H

#include "group.h"

#include <clpool/compat.h>

#define CLP_LIST_ATTRIBUTES 5

/* `node` points into the rest, so this is never copied. */
typedef struct clp_attributes {
    clpool_onnx_node node;
    bool quantized;
    bool is_spelled_out;
    clpool_type output_type; /* 0 if the model does not give it */
    char op_type[48];
    char auto_pad[16];
    int64_t lists[CLP_LIST_ATTRIBUTES][2 * CLPOOL_MAX_RANK];
} clp_attributes;

/* Fails on an attribute that it does not know, which a later opset may give a meaning. */
OrtStatus *clp_attributes_read(const clp_ort *ort, const clp_group *group,
                               clp_attributes *attributes);

#endif
