/* The nodes that become one clpool problem: a pool or reduction, alone or between DequantizeLinear
 * and QuantizeLinear. A group lives as long as the graph that it was read from. */
#ifndef CLP_ORT_GROUP_H
#define CLP_ORT_GROUP_H

#include "ort.h"

#define CLP_GROUP_MAX_NODES 3

/* The first five are in the order of a QLinear operator's inputs. */
typedef enum clp_role {
    CLP_ROLE_INPUT,
    CLP_ROLE_INPUT_SCALE,
    CLP_ROLE_INPUT_ZERO_POINT,
    CLP_ROLE_OUTPUT_SCALE,
    CLP_ROLE_OUTPUT_ZERO_POINT,
    CLP_ROLE_AXES,
    CLP_ROLE_OUTPUT,
    CLP_ROLE_INDICES,
    CLP_ROLE_COUNT,
    CLP_OPERAND_COUNT = CLP_ROLE_OUTPUT,
} clp_role;

typedef struct clp_group {
    const OrtNode *nodes[CLP_GROUP_MAX_NODES]; /* the pool or reduction first */
    size_t node_count;
    const char *op_type;
    const char *name; /* the node's, else its output's */
    bool channels_last;
    const OrtValueInfo *edges[CLP_ROLE_COUNT]; /* NULL where absent */
} clp_group;

/* node_count is 0 unless the node is a pool or reduction that no other provider has taken. */
OrtStatus *clp_group_of_node(const clp_ort *ort, const OrtNode *node, clp_group *group);

/* Adds the quantizing nodes on both sides, if nothing else needs the floats between them. */
OrtStatus *clp_group_add_neighbours(const clp_ort *ort, clp_group *group);

/* Reads a group back from the graph that the runtime cut out for it. */
OrtStatus *clp_group_of_graph(const clp_ort *ort, const OrtGraph *graph, clp_group *group);

/* Finds each edge among the fused node's inputs or outputs. An absent one gets -1. */
OrtStatus *clp_group_find_slots(const clp_ort *ort, const clp_group *group, const OrtNode *fused,
                                int slots[CLP_ROLE_COUNT]);

#endif
