/* Reading a graph's nodes, and stepping from one to its neighbours. */
#ifndef CLP_ORT_NODE_H
#define CLP_ORT_NODE_H

#include "ort.h"

#define CLP_CONTRIB_DOMAIN "com.microsoft"
#define CLP_MAX_INPUTS 8
#define CLP_MAX_OUTPUTS 4

/* An optional input or output that the node leaves out is NULL. All zero stands for no node. */
typedef struct clp_node {
    const OrtNode *handle;
    const char *op_type;
    const char *domain;
    bool available; /* no other provider has taken it */
    const OrtValueInfo *inputs[CLP_MAX_INPUTS];
    const OrtValueInfo *outputs[CLP_MAX_OUTPUTS];
} clp_node;

/* No node, if it has more edges than any that clpool takes. */
clp_node clp_node_read(const clp_ort *ort, const OrtNode *handle);

/* Whether it is one of ONNX's own operators; the same, and of this type. */
bool clp_node_is_standard(const clp_node *node);
bool clp_node_is(const clp_node *node, const char *op_type);

/* These take a NULL edge. An edge that the graph returns shows no consumers, and `index` may be
 * past the last. */
clp_node clp_edge_producer(const clp_ort *ort, const OrtValueInfo *edge);
clp_node clp_edge_consumer(const clp_ort *ort, const OrtValueInfo *edge, size_t index);
size_t clp_edge_consumer_count(const clp_ort *ort, const OrtValueInfo *edge);
bool clp_edge_is_returned(const clp_ort *ort, const OrtValueInfo *edge);

#endif
