#include "claim.h"

#include "options.h"
#include "problem.h"
#include "spelled_norm.h"
#include "tensor.h"

#include <clpool/plan.h>
#include <stdlib.h>
#include <string.h>

/* Older runtimes give the fused nodes of different subgraphs one name, and the session fails.
 * 1.23 reports no parent, so this protects only 1.24. */
static OrtStatus *check_placement(const clp_ort *ort, const OrtNode *node)
{
    const OrtGraph *graph;
    const OrtNode *parent;
    if (strverscmp(ort->version, "1.25") >= 0)
        return NULL;
    CLP_ORT_TRY(ort->api->Node_GetGraph(node, &graph));
    CLP_ORT_TRY(ort->api->Graph_GetParentNode(graph, &parent));
    return parent ? clp_ort_fail(ort, "inside If, Loop or Scan it needs ONNX Runtime 1.25") : NULL;
}

static OrtStatus *check_statistics(const clp_ort *ort, const clp_group *group)
{
    for (int role = CLP_ROLE_MEAN; role <= CLP_ROLE_INVERSE_DEVIATION; role++) {
        clp_any_tensor output = {.type = CLPOOL_TYPE_F32};
        if (group->edges[role])
            CLP_ORT_TRY(clp_tensor_of_edge(ort, group->edges[role], &output));
        if (group->edges[role] && strcmp(group->op_type, "LayerNormalization") != 0)
            return clp_ort_fail(ort, "its statistics for training are used");
        if (output.type != CLPOOL_TYPE_F32)
            return clp_ort_fail(ort, "its Mean or InvStdDev is not f32");
    }
    return NULL;
}

/* ONNX's reference and the runtime disagree on which shape a MaxUnpool's indices count in, unless
 * they come from its own pool. */
static OrtStatus *check_output_shape(const clp_ort *ort, const clp_group *group)
{
    if (!group->edges[CLP_ROLE_OUTPUT_SHAPE])
        return NULL;
    const clp_node source = clp_edge_producer(ort, group->edges[CLP_ROLE_GIVEN_INDICES]);
    if (clp_node_is(&source, "MaxPool"))
        return NULL;
    return clp_ort_fail(ort,
                        "it has an output_shape, and its indices are not straight from a MaxPool");
}

/* A layer that is fully known is planned here, so that a device's limits decline it in time. */
static OrtStatus *check_group(const clp_provider *provider, const clp_group *group)
{
    const clp_ort *ort = &provider->ort;
    clp_attributes attributes;
    clpool_problem problem;
    bool exact;
    CLP_ORT_TRY(check_placement(ort, group->nodes[0]));
    CLP_ORT_TRY(clp_attributes_read(ort, group, &attributes));
    CLP_ORT_TRY(clp_problem_foresee(ort, &attributes, group, &problem, &exact));
    CLP_ORT_TRY(check_statistics(ort, group));
    CLP_ORT_TRY(check_output_shape(ort, group));
    const bool is_wide = problem.type == CLPOOL_TYPE_F64 || problem.weight_type == CLPOOL_TYPE_F64;
    if (is_wide && !provider->has_doubles)
        return clp_ort_fail(ort, "the device has no double precision, which f64 needs");
    if (!exact)
        return NULL;
    clpool_plan *plan = NULL;
    clpool_error error;
    const clpool_status status =
        clpool_plan_create(provider->context, &problem, NULL, &plan, &error);
    clpool_plan_destroy(plan);
    return clp_ort_status(ort, status, &error);
}

static OrtStatus *claim(const clp_ort *ort, const clp_group *group, OrtEpGraphSupportInfo *support)
{
    /* Constants stay inputs, so a run reads axes and scales alike wherever they come from. */
    const OrtNodeFusionOptions fusion = {.ort_version_supported = CLP_ORT_API_VERSION};
    return ort->api->GetEpApi()->EpGraphSupportInfo_AddNodesToFuse(support, group->nodes,
                                                                   group->node_count, &fusion);
}

static OrtStatus *claim_or_decline(const clp_provider *provider, const clp_group *group,
                                   const char *obstacle, OrtEpGraphSupportInfo *support)
{
    const clp_ort *ort = &provider->ort;
    OrtStatus *refusal =
        obstacle ? clp_ort_fail(ort, "%s", obstacle) : check_group(provider, group);
    if (!refusal)
        return claim(ort, group, support);
    clp_ort_log(ort, ORT_LOGGING_LEVEL_WARNING, "declined %s '%.200s': %s", group->op_type,
                group->name, ort->api->GetErrorMessage(refusal));
    ort->api->ReleaseStatus(refusal);
    return NULL;
}

static OrtStatus *consider_node(const clp_provider *provider, const OrtNode *node,
                                OrtEpGraphSupportInfo *support)
{
    const clp_ort *ort = &provider->ort;
    clp_group alone;
    CLP_ORT_TRY(clp_group_of_node(ort, node, &alone));
    if (!alone.node_count || !clp_operators_include(provider->operators, alone.op_type))
        return NULL;

    clp_group quantized = alone;
    CLP_ORT_TRY(clp_group_add_neighbours(ort, &quantized));
    if (quantized.node_count > 1 && clp_ort_succeeded(ort, check_group(provider, &quantized)))
        return claim(ort, &quantized, support);
    return claim_or_decline(provider, &alone, NULL, support);
}

/* Strikes the means of each spelled-out normalization from `nodes`, claimed or not. */
static OrtStatus *consider_spelled_norms(const clp_provider *provider, const OrtNode **nodes,
                                         size_t count, OrtEpGraphSupportInfo *support)
{
    for (size_t i = 0; i < count; i++) {
        clp_spelled_norm norm;
        if (!clp_spelled_norm_find(&provider->ort, nodes[i], &norm))
            continue;
        if (clp_operators_include(provider->operators, norm.group.op_type))
            CLP_ORT_TRY(claim_or_decline(provider, &norm.group, norm.obstacle, support));
        for (size_t other = 0; other < count; other++)
            if (other == i || nodes[other] == norm.centering_mean)
                nodes[other] = NULL;
    }
    return NULL;
}

OrtStatus *clp_claim_layers(const clp_provider *provider, const OrtGraph *graph,
                            OrtEpGraphSupportInfo *support)
{
    const clp_ort *ort = &provider->ort;
    size_t count;
    CLP_ORT_TRY(ort->api->Graph_GetNumNodes(graph, &count));
    if (count == 0)
        return NULL;
    const OrtNode **nodes = calloc(count, sizeof(const OrtNode *));
    if (!nodes)
        return clp_ort_fail(ort, "out of memory");
    OrtStatus *status = ort->api->Graph_GetNodes(graph, nodes, count);
    if (!status)
        status = consider_spelled_norms(provider, nodes, count, support);
    for (size_t i = 0; !status && i < count; i++)
        status = consider_node(provider, nodes[i], support);
    free(nodes);
    return status;
}

OrtStatus *clp_claimed_group(const clp_ort *ort, const OrtGraph *graph, clp_group *group)
{
    const OrtNode *nodes[CLP_GROUP_MAX_NODES];
    size_t count;
    CLP_ORT_TRY(ort->api->Graph_GetNumNodes(graph, &count));
    CLP_ORT_TRY(ort->api->Graph_GetNodes(graph, nodes, CLP_GROUP_MAX_NODES));
    for (size_t i = 0; i < count; i++) {
        clp_spelled_norm norm;
        CLP_ORT_TRY(clp_group_of_node(ort, nodes[i], group));
        if (clp_spelled_norm_find(ort, nodes[i], &norm) && !norm.obstacle)
            *group = norm.group;
        else if (group->node_count && count == CLP_QUANTIZED_GROUP_NODES)
            CLP_ORT_TRY(clp_group_add_neighbours(ort, group));
        if (group->node_count == count)
            return NULL;
    }
    return clp_ort_fail(ort, "the runtime fused nodes that clpool did not claim together");
}
