#include "provider.h"

#include "attributes.h"
#include "kernel.h"
#include "options.h"

#include <clpool/plan.h>
#include <stdlib.h>
#include <string.h>

/* Only the build that docs/models.md compares with asks for NHWC. */
#ifndef CLP_PREFERRED_LAYOUT
#define CLP_PREFERRED_LAYOUT OrtEpDataLayout_NCHW
#endif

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

/* A layer that is fully known is planned here, so that a device's limits decline it in time. */
static OrtStatus *check_group(const clp_provider *provider, const clp_group *group)
{
    const clp_ort *ort = &provider->ort;
    clp_attributes attributes;
    clpool_problem problem;
    bool exact;
    CLP_ORT_TRY(check_placement(ort, group->nodes[0]));
    CLP_ORT_TRY(clp_attributes_read(ort, group, &attributes));
    CLP_ORT_TRY(clp_attributes_foresee(ort, &attributes, group, &problem, &exact));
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

static OrtStatus *consider_node(const clp_provider *provider, const OrtNode *node,
                                OrtEpGraphSupportInfo *support)
{
    const clp_ort *ort = &provider->ort;
    clp_group alone;
    CLP_ORT_TRY(clp_group_of_node(ort, node, &alone));
    if (!alone.node_count)
        return NULL;

    clp_group quantized = alone;
    CLP_ORT_TRY(clp_group_add_neighbours(ort, &quantized));
    if (quantized.node_count > 1 && clp_ort_succeeded(ort, check_group(provider, &quantized)))
        return claim(ort, &quantized, support);

    OrtStatus *refusal = check_group(provider, &alone);
    if (!refusal)
        return claim(ort, &alone, support);
    clp_ort_log(ort, ORT_LOGGING_LEVEL_WARNING, "declined %s '%.200s': %s", alone.op_type,
                alone.name, ort->api->GetErrorMessage(refusal));
    ort->api->ReleaseStatus(refusal);
    return NULL;
}

static OrtStatus *get_capability(OrtEp *interface, const OrtGraph *graph,
                                 OrtEpGraphSupportInfo *support)
{
    const clp_provider *provider = CLP_ORT_OWNER(clp_provider, interface);
    const clp_ort *ort = &provider->ort;
    size_t count;
    CLP_ORT_TRY(ort->api->Graph_GetNumNodes(graph, &count));
    if (count == 0)
        return NULL;
    const OrtNode **nodes = calloc(count, sizeof(const OrtNode *));
    if (!nodes)
        return clp_ort_fail(ort, "out of memory");
    OrtStatus *status = ort->api->Graph_GetNodes(graph, nodes, count);
    for (size_t i = 0; !status && i < count; i++)
        status = consider_node(provider, nodes[i], support);
    free(nodes);
    return status;
}

static void release_kernels(OrtEp *interface, OrtNodeComputeInfo **kernels, size_t count)
{
    (void)interface;
    for (size_t i = 0; i < count; i++) {
        clp_kernel_destroy(kernels[i]);
        kernels[i] = NULL;
    }
}

static OrtStatus *compile(OrtEp *interface, const OrtGraph **graphs, const OrtNode **fused_nodes,
                          size_t count, OrtNodeComputeInfo **kernels, OrtNode **context_nodes)
{
    (void)context_nodes;
    for (size_t i = 0; i < count; i++) {
        OrtStatus *status = clp_kernel_create(CLP_ORT_OWNER(clp_provider, interface), graphs[i],
                                              fused_nodes[i], &kernels[i]);
        if (status) {
            release_kernels(interface, kernels, i);
            return status;
        }
    }
    return NULL;
}

static const char *get_name(const OrtEp *interface)
{
    (void)interface;
    return CLP_ORT_PROVIDER_NAME;
}

static OrtStatus *get_layout(OrtEp *interface, OrtEpDataLayout *layout)
{
    (void)interface;
    *layout = CLP_PREFERRED_LAYOUT;
    return NULL;
}

static void forward_log(void *ort, clpool_log_level level, const char *message)
{
    const bool warns = level == CLPOOL_LOG_WARNING;
    clp_ort_log(ort, warns ? ORT_LOGGING_LEVEL_WARNING : ORT_LOGGING_LEVEL_INFO, "%s", message);
}

static OrtStatus *open_device(clp_provider *provider, const OrtKeyValuePairs *entries)
{
    clp_ort *ort = &provider->ort;
    clp_provider_options options;
    CLP_ORT_TRY(clp_provider_options_read(ort, entries, &options));
    provider->verify = options.verify;

    const clpool_context_options context_options = {
        .struct_size = sizeof context_options,
        .device = options.device,
        .tuning_file = options.tuning_file,
        .log = forward_log,
        .log_user = ort,
    };
    clpool_device_info device = {.struct_size = sizeof device};
    clpool_error error;
    if (clpool_context_create(&context_options, &provider->context, &error) != CLPOOL_OK ||
        clpool_context_describe(provider->context, &device, &error) != CLPOOL_OK)
        return clp_ort_fail(ort, "clpool cannot open a device: %s", error.message);
    clp_ort_log(ort, ORT_LOGGING_LEVEL_INFO, "running on %s, %s", device.name,
                device.shares_host_memory ? "which shares the host's memory"
                                          : "with a transfer each way for every layer");
    return NULL;
}

OrtStatus *clp_provider_create(const clp_ort *ort, const OrtSessionOptions *options,
                               OrtEp **interface)
{
    clp_provider *provider = malloc(sizeof *provider);
    if (!provider)
        return clp_ort_fail(ort, "out of memory");
    *provider = (clp_provider){
        .interface = {.ort_version_supported = CLP_ORT_API_VERSION,
                      .GetName = get_name,
                      .GetCapability = get_capability,
                      .Compile = compile,
                      .ReleaseNodeComputeInfos = release_kernels,
                      .GetPreferredDataLayout = get_layout},
        .ort = *ort,
    };
    OrtKeyValuePairs *entries;
    OrtStatus *status = ort->api->GetSessionOptionsConfigEntries(options, &entries);
    if (!status) {
        status = open_device(provider, entries);
        ort->api->ReleaseKeyValuePairs(entries);
    }
    if (status)
        clp_provider_destroy(&provider->interface);
    else
        *interface = &provider->interface;
    return status;
}

void clp_provider_destroy(OrtEp *interface)
{
    clp_provider *provider = CLP_ORT_OWNER(clp_provider, interface);
    if (provider)
        clpool_context_destroy(provider->context);
    free(provider);
}
