#include "group.h"

#include "tensor.h"

#include <string.h>

#define CONTRIB_DOMAIN "com.microsoft"
#define CHANNELS_LAST_DOMAIN "com.ms.internal.nhwc"

/* An optional input or output that the node leaves out is NULL. */
typedef struct node_facts {
    const char *op_type;
    const char *domain;
    bool available;
    const OrtValueInfo *inputs[CLP_OPERAND_COUNT];
    const OrtValueInfo *outputs[CLP_ROLE_COUNT - CLP_OPERAND_COUNT];
} node_facts;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static OrtStatus *read_kind(const clp_ort *ort, const OrtNode *node, node_facts *facts)
{
    const char *provider;
    *facts = (node_facts){0};
    CLP_ORT_TRY(ort->api->Node_GetOperatorType(node, &facts->op_type));
    CLP_ORT_TRY(ort->api->Node_GetDomain(node, &facts->domain));
    CLP_ORT_TRY(ort->api->Node_GetEpName(node, &provider));
    facts->available = !provider || !*provider || strcmp(provider, CLP_ORT_PROVIDER_NAME) == 0;
    return NULL;
}

static OrtStatus *read_edges(const clp_ort *ort, const OrtNode *node, node_facts *facts)
{
    CLP_ORT_TRY(ort->api->Node_GetInputs(node, facts->inputs, CLP_OPERAND_COUNT));
    return ort->api->Node_GetOutputs(node, facts->outputs, CLP_ROLE_COUNT - CLP_OPERAND_COUNT);
}

static bool is_standard(const node_facts *facts)
{
    return !*facts->domain || strcmp(facts->domain, "ai.onnx") == 0;
}

static bool is_pool_or_reduction(const node_facts *facts)
{
    const char *name = facts->op_type;
    const bool is_quantized_contrib =
        strcmp(facts->domain, CONTRIB_DOMAIN) == 0 && starts_with(name, "QLinear");
    return (is_standard(facts) || is_quantized_contrib ||
            strcmp(facts->domain, CHANNELS_LAST_DOMAIN) == 0) &&
           (strstr(name, "Pool") || strstr(name, "Reduce") || starts_with(name, "Arg"));
}

static bool is_quantizer(const node_facts *facts, const char *op_type)
{
    return facts->available && strcmp(facts->op_type, op_type) == 0 &&
           (is_standard(facts) || strcmp(facts->domain, CONTRIB_DOMAIN) == 0);
}

typedef struct edge_uses {
    size_t consumers;
    bool leaves_graph;
} edge_uses;

static OrtStatus *count_uses(const clp_ort *ort, const OrtValueInfo *edge, edge_uses *uses)
{
    CLP_ORT_TRY(ort->api->ValueInfo_GetValueNumConsumers(edge, &uses->consumers));
    return ort->api->ValueInfo_IsGraphOutput(edge, &uses->leaves_graph);
}

static OrtStatus *drop_unused_indices(const clp_ort *ort, clp_group *group)
{
    edge_uses uses;
    if (!group->edges[CLP_ROLE_INDICES])
        return NULL;
    CLP_ORT_TRY(count_uses(ort, group->edges[CLP_ROLE_INDICES], &uses));
    if (!uses.consumers && !uses.leaves_graph)
        group->edges[CLP_ROLE_INDICES] = NULL;
    return NULL;
}

OrtStatus *clp_group_of_node(const clp_ort *ort, const OrtNode *node, clp_group *group)
{
    node_facts facts;
    *group = (clp_group){0};
    CLP_ORT_TRY(read_kind(ort, node, &facts));
    if (!facts.available || !is_pool_or_reduction(&facts))
        return NULL;
    CLP_ORT_TRY(read_edges(ort, node, &facts));
    if (!facts.inputs[0] || !facts.outputs[0])
        return NULL;

    *group = (clp_group){
        .nodes = {node},
        .node_count = 1,
        .op_type = facts.op_type,
        .channels_last = strcmp(facts.domain, CHANNELS_LAST_DOMAIN) == 0,
        .edges = {[CLP_ROLE_INPUT] = facts.inputs[0],
                  [CLP_ROLE_OUTPUT] = facts.outputs[0],
                  [CLP_ROLE_INDICES] = facts.outputs[1]},
    };
    if (starts_with(facts.op_type, "QLinear"))
        memcpy(group->edges, facts.inputs, sizeof facts.inputs);
    else if (starts_with(facts.op_type, "Reduce"))
        group->edges[CLP_ROLE_AXES] = facts.inputs[1];
    CLP_ORT_TRY(ort->api->Node_GetName(node, &group->name));
    if (!*group->name)
        CLP_ORT_TRY(ort->api->GetValueInfoName(facts.outputs[0], &group->name));
    return drop_unused_indices(ort, group);
}

/* Leaves the group alone unless the two are DequantizeLinear and QuantizeLinear. */
static OrtStatus *enclose(const clp_ort *ort, const OrtNode *first, const OrtNode *last,
                          clp_group *group)
{
    node_facts before, after;
    CLP_ORT_TRY(read_kind(ort, first, &before));
    CLP_ORT_TRY(read_kind(ort, last, &after));
    if (!is_quantizer(&before, "DequantizeLinear") || !is_quantizer(&after, "QuantizeLinear"))
        return NULL;
    CLP_ORT_TRY(read_edges(ort, first, &before));
    CLP_ORT_TRY(read_edges(ort, last, &after));
    group->nodes[group->node_count++] = first;
    group->nodes[group->node_count++] = last;
    group->edges[CLP_ROLE_INPUT] = before.inputs[0];
    group->edges[CLP_ROLE_INPUT_SCALE] = before.inputs[1];
    group->edges[CLP_ROLE_INPUT_ZERO_POINT] = before.inputs[2];
    group->edges[CLP_ROLE_OUTPUT_SCALE] = after.inputs[1];
    group->edges[CLP_ROLE_OUTPUT_ZERO_POINT] = after.inputs[2];
    group->edges[CLP_ROLE_OUTPUT] = after.outputs[0];
    return NULL;
}

/* Only a constant shows before the first run whether a scale is one number or one a channel. */
static OrtStatus *has_fixed_quantization(const clp_ort *ort, const clp_group *group, bool *fixed)
{
    *fixed = true;
    for (int role = CLP_ROLE_INPUT_SCALE; *fixed && role <= CLP_ROLE_OUTPUT_ZERO_POINT; role++)
        if (group->edges[role])
            CLP_ORT_TRY(ort->api->ValueInfo_IsConstantInitializer(group->edges[role], fixed));
    return NULL;
}

static bool keeps_its_type(const clp_ort *ort, const clp_group *group)
{
    clpool_tensor input, output;
    return clp_ort_succeeded(ort, clp_tensor_of_edge(ort, group->edges[CLP_ROLE_INPUT], &input)) &&
           clp_ort_succeeded(ort,
                             clp_tensor_of_edge(ort, group->edges[CLP_ROLE_OUTPUT], &output)) &&
           input.type == output.type;
}

OrtStatus *clp_group_add_neighbours(const clp_ort *ort, clp_group *group)
{
    const OrtValueInfo *input = group->edges[CLP_ROLE_INPUT];
    const OrtValueInfo *output = group->edges[CLP_ROLE_OUTPUT];
    edge_uses in, out;
    CLP_ORT_TRY(count_uses(ort, input, &in));
    CLP_ORT_TRY(count_uses(ort, output, &out));
    if (in.consumers != 1 || in.leaves_graph || out.consumers != 1 || out.leaves_graph)
        return NULL;

    const OrtNode *first, *last;
    int64_t position;
    CLP_ORT_TRY(ort->api->ValueInfo_GetValueProducer(input, &first, NULL));
    CLP_ORT_TRY(ort->api->ValueInfo_GetValueConsumers(output, &last, &position, 1));
    if (!first || !last || position != 0)
        return NULL;

    clp_group wider = *group;
    bool fixed;
    CLP_ORT_TRY(enclose(ort, first, last, &wider));
    CLP_ORT_TRY(has_fixed_quantization(ort, &wider, &fixed));
    if (fixed && keeps_its_type(ort, &wider))
        *group = wider;
    return NULL;
}

OrtStatus *clp_group_of_graph(const clp_ort *ort, const OrtGraph *graph, clp_group *group)
{
    const OrtNode *nodes[CLP_GROUP_MAX_NODES]; /* in the order that they run */
    size_t count;
    CLP_ORT_TRY(ort->api->Graph_GetNumNodes(graph, &count));
    CLP_ORT_TRY(ort->api->Graph_GetNodes(graph, nodes, CLP_GROUP_MAX_NODES));
    CLP_ORT_TRY(clp_group_of_node(ort, nodes[count / 2], group));
    if (group->node_count && count == CLP_GROUP_MAX_NODES)
        CLP_ORT_TRY(enclose(ort, nodes[0], nodes[2], group));
    if (group->node_count != count)
        return clp_ort_fail(ort, "the runtime fused nodes that clpool did not claim together");
    return NULL;
}

static OrtStatus *find_edge(const clp_ort *ort, const OrtValueInfo *edge,
                            const OrtValueInfo *const *edges, int count, int *slot)
{
    const char *wanted, *name;
    *slot = -1;
    if (!edge)
        return NULL;
    CLP_ORT_TRY(ort->api->GetValueInfoName(edge, &wanted));
    for (int i = 0; i < count && edges[i]; i++) {
        CLP_ORT_TRY(ort->api->GetValueInfoName(edges[i], &name));
        if (strcmp(name, wanted) == 0)
            *slot = i;
    }
    return NULL;
}

OrtStatus *clp_group_find_slots(const clp_ort *ort, const clp_group *group, const OrtNode *fused,
                                int slots[CLP_ROLE_COUNT])
{
    node_facts facts = {0};
    CLP_ORT_TRY(read_edges(ort, fused, &facts));
    for (int role = 0; role < CLP_OPERAND_COUNT; role++) {
        CLP_ORT_TRY(
            find_edge(ort, group->edges[role], facts.inputs, CLP_OPERAND_COUNT, &slots[role]));
        if (group->edges[role] && slots[role] < 0)
            return clp_ort_fail(ort, "the runtime withholds one of the layer's inputs");
    }
    for (int role = CLP_OPERAND_COUNT; role < CLP_ROLE_COUNT; role++)
        CLP_ORT_TRY(find_edge(ort, group->edges[role], facts.outputs,
                              CLP_ROLE_COUNT - CLP_OPERAND_COUNT, &slots[role]));
    return NULL;
}
