#include "group.h"

#include "tensor.h"

#include <string.h>

/* The roles of a node's edges after the first; CLP_ROLE_INPUT ends each list. */
typedef struct signature {
    const char *op_type;
    clp_role inputs[4];
    clp_role outputs[CLP_MAX_OUTPUTS - 1];
    bool is_contrib;
} signature;

#define QUANTIZATION                                                                               \
    CLP_ROLE_INPUT_SCALE, CLP_ROLE_INPUT_ZERO_POINT, CLP_ROLE_OUTPUT_SCALE,                        \
        CLP_ROLE_OUTPUT_ZERO_POINT

static const signature signatures[] = {
    {.op_type = "AveragePool"},
    {.op_type = "MaxPool", .outputs = {CLP_ROLE_INDICES}},
    {.op_type = "LpPool"},
    {.op_type = "GlobalAveragePool"},
    {.op_type = "GlobalMaxPool"},
    {.op_type = "GlobalLpPool"},
    {.op_type = "QLinearAveragePool", .inputs = {QUANTIZATION}, .is_contrib = true},
    {.op_type = "QLinearGlobalAveragePool", .inputs = {QUANTIZATION}, .is_contrib = true},
    {.op_type = "MaxUnpool", .inputs = {CLP_ROLE_GIVEN_INDICES, CLP_ROLE_OUTPUT_SHAPE}},
    {.op_type = "ReduceMean", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceSum", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceMax", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceMin", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceProd", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceL1", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceL2", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceSumSquare", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceLogSum", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ReduceLogSumExp", .inputs = {CLP_ROLE_AXES}},
    {.op_type = "ArgMax"},
    {.op_type = "ArgMin"},
    {.op_type = "Softmax"},
    {.op_type = "LogSoftmax"},
    {.op_type = "LayerNormalization",
     .inputs = {CLP_ROLE_WEIGHT, CLP_ROLE_BIAS},
     .outputs = {CLP_ROLE_MEAN, CLP_ROLE_INVERSE_DEVIATION}},
    {.op_type = "RMSNormalization", .inputs = {CLP_ROLE_WEIGHT}},
    {.op_type = "LpNormalization"},
    {.op_type = "SimplifiedLayerNormalization",
     .inputs = {CLP_ROLE_WEIGHT},
     .outputs = {CLP_ROLE_INVERSE_DEVIATION}},
    {.op_type = "SkipLayerNormalization",
     .inputs = {CLP_ROLE_RESIDUAL, CLP_ROLE_WEIGHT, CLP_ROLE_BIAS, CLP_ROLE_SHIFT},
     .outputs = {CLP_ROLE_MEAN, CLP_ROLE_INVERSE_DEVIATION, CLP_ROLE_SUM},
     .is_contrib = true},
    {.op_type = "SkipSimplifiedLayerNormalization",
     .inputs = {CLP_ROLE_RESIDUAL, CLP_ROLE_WEIGHT, CLP_ROLE_SHIFT},
     .outputs = {CLP_ROLE_MEAN, CLP_ROLE_INVERSE_DEVIATION, CLP_ROLE_SUM},
     .is_contrib = true},
    {.op_type = "InstanceNormalization", .inputs = {CLP_ROLE_WEIGHT, CLP_ROLE_BIAS}},
    {.op_type = "GroupNormalization", .inputs = {CLP_ROLE_WEIGHT, CLP_ROLE_BIAS}},
    {.op_type = "TopK", .inputs = {CLP_ROLE_K}, .outputs = {CLP_ROLE_INDICES}},
    {.op_type = "CumSum", .inputs = {CLP_ROLE_AXIS}},
};

const char *clp_group_operator(size_t index)
{
    return index < sizeof signatures / sizeof *signatures ? signatures[index].op_type : NULL;
}

static bool is_contrib(const clp_node *node)
{
    return node->handle && strcmp(node->domain, CLP_CONTRIB_DOMAIN) == 0;
}

static const signature *signature_of(const clp_node *node)
{
    for (size_t i = 0; node->available && clp_group_operator(i); i++)
        if (strcmp(node->op_type, signatures[i].op_type) == 0 &&
            (signatures[i].is_contrib ? is_contrib(node) : clp_node_is_standard(node)))
            return &signatures[i];
    return NULL;
}

OrtStatus *clp_group_of_node(const clp_ort *ort, const OrtNode *handle, clp_group *group)
{
    const clp_node node = clp_node_read(ort, handle);
    const signature *roles = signature_of(&node);
    *group = (clp_group){0};
    if (!roles || !node.inputs[0] || !node.outputs[0])
        return NULL;

    *group = (clp_group){
        .nodes = {handle},
        .node_count = 1,
        .op_type = node.op_type,
        .edges = {[CLP_ROLE_INPUT] = node.inputs[0], [CLP_ROLE_OUTPUT] = node.outputs[0]},
    };
    for (size_t i = 0; i < sizeof roles->inputs / sizeof *roles->inputs && roles->inputs[i]; i++)
        group->edges[roles->inputs[i]] = node.inputs[1 + i];
    for (size_t i = 0; i < CLP_MAX_OUTPUTS - 1 && roles->outputs[i]; i++)
        if (clp_edge_is_returned(ort, node.outputs[1 + i]) ||
            clp_edge_consumer_count(ort, node.outputs[1 + i]))
            group->edges[roles->outputs[i]] = node.outputs[1 + i];
    CLP_ORT_TRY(ort->api->Node_GetName(handle, &group->name));
    return *group->name ? NULL : ort->api->GetValueInfoName(node.outputs[0], &group->name);
}

static bool is_quantizer(const clp_node *node, const char *op_type)
{
    return node->available && strcmp(node->op_type, op_type) == 0 &&
           (clp_node_is_standard(node) || is_contrib(node));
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
    clp_any_tensor input, output;
    return clp_ort_succeeded(ort, clp_tensor_of_edge(ort, group->edges[CLP_ROLE_INPUT], &input)) &&
           clp_ort_succeeded(ort,
                             clp_tensor_of_edge(ort, group->edges[CLP_ROLE_OUTPUT], &output)) &&
           input.type == output.type;
}

OrtStatus *clp_group_add_neighbours(const clp_ort *ort, clp_group *group)
{
    const OrtValueInfo *input = group->edges[CLP_ROLE_INPUT];
    const OrtValueInfo *output = group->edges[CLP_ROLE_OUTPUT];
    const clp_node before = clp_edge_producer(ort, input);
    const clp_node after = clp_edge_consumer(ort, output, 0);
    if (clp_edge_consumer_count(ort, input) != 1 || clp_edge_consumer_count(ort, output) != 1 ||
        !is_quantizer(&before, "DequantizeLinear") || !is_quantizer(&after, "QuantizeLinear") ||
        after.inputs[0] != output)
        return NULL;

    clp_group wider = *group;
    wider.nodes[wider.node_count++] = before.handle;
    wider.nodes[wider.node_count++] = after.handle;
    wider.edges[CLP_ROLE_INPUT] = before.inputs[0];
    wider.edges[CLP_ROLE_INPUT_SCALE] = before.inputs[1];
    wider.edges[CLP_ROLE_INPUT_ZERO_POINT] = before.inputs[2];
    wider.edges[CLP_ROLE_OUTPUT_SCALE] = after.inputs[1];
    wider.edges[CLP_ROLE_OUTPUT_ZERO_POINT] = after.inputs[2];
    wider.edges[CLP_ROLE_OUTPUT] = after.outputs[0];
    bool fixed;
    CLP_ORT_TRY(has_fixed_quantization(ort, &wider, &fixed));
    if (fixed && keeps_its_type(ort, &wider))
        *group = wider;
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
    const clp_node node = clp_node_read(ort, fused);
    for (int role = 0; role < CLP_OPERAND_COUNT; role++) {
        CLP_ORT_TRY(find_edge(ort, group->edges[role], node.inputs, CLP_MAX_INPUTS, &slots[role]));
        if (group->edges[role] && slots[role] < 0)
            return clp_ort_fail(ort, "the runtime withholds one of the layer's inputs");
    }
    for (int role = CLP_OPERAND_COUNT; role < CLP_ROLE_COUNT; role++)
        CLP_ORT_TRY(
            find_edge(ort, group->edges[role], node.outputs, CLP_MAX_OUTPUTS, &slots[role]));
    return NULL;
}
