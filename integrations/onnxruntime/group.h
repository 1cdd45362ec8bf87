/* The nodes that become one layer: a node alone, one between DequantizeLinear and QuantizeLinear,
 * or a spelled-out normalization. A group lives as long as the graph that it was read from. */
#ifndef CLP_ORT_GROUP_H
#define CLP_ORT_GROUP_H

#include "node.h"

#include <clpool/problem.h>

#define CLP_GROUP_MAX_NODES 10
#define CLP_QUANTIZED_GROUP_NODES 3

typedef enum clp_role {
    CLP_ROLE_INPUT,
    CLP_ROLE_INPUT_SCALE,
    CLP_ROLE_INPUT_ZERO_POINT,
    CLP_ROLE_OUTPUT_SCALE,
    CLP_ROLE_OUTPUT_ZERO_POINT,
    CLP_ROLE_AXES,
    CLP_ROLE_AXIS,
    CLP_ROLE_K,
    CLP_ROLE_OUTPUT_SHAPE,
    CLP_ROLE_WEIGHT,
    CLP_ROLE_BIAS,
    CLP_ROLE_RESIDUAL,
    CLP_ROLE_SHIFT,
    CLP_ROLE_GIVEN_INDICES,
    CLP_ROLE_OUTPUT,
    CLP_ROLE_INDICES,
    CLP_ROLE_SUM,
    CLP_ROLE_MEAN,
    CLP_ROLE_INVERSE_DEVIATION,
    CLP_ROLE_COUNT,
    CLP_OPERAND_COUNT = CLP_ROLE_OUTPUT,
    CLP_SETTING_COUNT = CLP_ROLE_WEIGHT, /* the values of those before it enter the problem */
} clp_role;

typedef struct clp_group {
    const OrtNode *nodes[CLP_GROUP_MAX_NODES]; /* the one that names the layer first */
    size_t node_count;
    const char *op_type;
    const char *name;                          /* the node's, else its output's */
    const OrtValueInfo *edges[CLP_ROLE_COUNT]; /* NULL where absent */
    /* A spelled-out normalization has these in place of attributes. */
    bool is_spelled_out;
    int64_t axes[CLPOOL_MAX_RANK];
    size_t axis_count; /* 0 for all */
    double epsilon;
} clp_group;

/* The operators that can make a group, from index 0; NULL past the last. */
const char *clp_group_operator(size_t index);

/* node_count is 0 unless the node is one of those, and no other provider has taken it. */
OrtStatus *clp_group_of_node(const clp_ort *ort, const OrtNode *handle, clp_group *group);

/* Adds the quantizing nodes on both sides, if nothing else needs the floats between them. */
OrtStatus *clp_group_add_neighbours(const clp_ort *ort, clp_group *group);

/* Finds each edge among the fused node's inputs or outputs. An absent one gets -1. */
OrtStatus *clp_group_find_slots(const clp_ort *ort, const clp_group *group, const OrtNode *fused,
                                int slots[CLP_ROLE_COUNT]);

#endif
