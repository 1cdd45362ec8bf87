#include "attributes.h"

#include "tensor.h"

#include <stdio.h>
#include <string.h>

#define MAX_ATTRIBUTES 16

static int64_t *integer_named(clpool_onnx_node *node, const char *name)
{
    const struct {
        const char *name;
        int64_t *field;
    } integers[] = {
        {"axis", &node->axis},
        {"ceil_mode", &node->ceil_mode},
        {"count_include_pad", &node->count_include_pad},
        {"exclusive", &node->exclusive},
        {"k", &node->k},
        {"keepdims", &node->keepdims},
        {"largest", &node->largest},
        {"noop_with_empty_axes", &node->noop_with_empty_axes},
        {"num_groups", &node->num_groups},
        {"p", &node->p},
        {"reverse", &node->reverse},
        {"select_last_index", &node->select_last_index},
        {"storage_order", &node->storage_order},
    };
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++)
        if (strcmp(name, integers[i].name) == 0)
            return integers[i].field;
    return NULL;
}

static OrtStatus *read_list(const clp_ort *ort, const OrtOpAttr *attribute, const char *name,
                            clp_attributes *attributes)
{
    clpool_onnx_node *node = &attributes->node;
    const struct {
        const char *name;
        clpool_list *field;
    } lists[CLP_LIST_ATTRIBUTES] = {
        {"axes", &node->axes},
        {"dilations", &node->dilations},
        {"kernel_shape", &node->kernel_shape},
        {"pads", &node->pads},
        {"strides", &node->strides},
    };
    for (size_t i = 0; i < CLP_LIST_ATTRIBUTES; i++) {
        int64_t *values = attributes->lists[i];
        size_t bytes = 0;
        if (strcmp(name, lists[i].name) != 0)
            continue;
        if (!clp_ort_succeeded(ort, ort->api->ReadOpAttr(attribute, ORT_OP_ATTR_INTS, values,
                                                         sizeof attributes->lists[i], &bytes)))
            return clp_ort_fail(ort, "'%s' is not a list of at most %zu integers", name,
                                sizeof attributes->lists[i] / sizeof *values);
        *lists[i].field = (clpool_list){values, bytes / sizeof *values};
        return NULL;
    }
    return clp_ort_fail(ort, "unknown attribute '%.80s'", name);
}

static OrtStatus *read_epsilon(const clp_ort *ort, const OrtOpAttr *attribute,
                               clpool_onnx_node *node)
{
    float epsilon;
    size_t bytes;
    CLP_ORT_TRY(
        ort->api->ReadOpAttr(attribute, ORT_OP_ATTR_FLOAT, &epsilon, sizeof epsilon, &bytes));
    node->epsilon = epsilon;
    node->has_epsilon = true;
    return NULL;
}

static OrtStatus *read_attribute(const clp_ort *ort, const OrtOpAttr *attribute,
                                 clp_attributes *attributes)
{
    clpool_onnx_node *node = &attributes->node;
    const char *name;
    size_t bytes;
    CLP_ORT_TRY(ort->api->OpAttr_GetName(attribute, &name));
    if (strcmp(name, "auto_pad") == 0)
        return ort->api->ReadOpAttr(attribute, ORT_OP_ATTR_STRING, attributes->auto_pad,
                                    sizeof attributes->auto_pad - 1, &bytes);
    if (strcmp(name, "epsilon") == 0)
        return read_epsilon(ort, attribute, node);
    /* Each asks for no more than it always gets. Outputs of the stash's type have their own check.
     */
    if (strcmp(name, "stash_type") == 0 || strcmp(name, "sorted") == 0)
        return NULL;

    int64_t channels_last = 0;
    int64_t *field = strcmp(name, "channels_last") ? integer_named(node, name) : &channels_last;
    if (!field)
        return read_list(ort, attribute, name, attributes);
    CLP_ORT_TRY(ort->api->ReadOpAttr(attribute, ORT_OP_ATTR_INT, field, sizeof *field, &bytes));
    node->channels_last |= channels_last != 0;
    node->has_keepdims |= field == &node->keepdims;
    node->has_axis |= field == &node->axis;
    node->has_largest |= field == &node->largest;
    /* clpool would read 0 as the default. */
    return field == &node->p && node->p == 0 ? clp_ort_fail(ort, "'p' is 0") : NULL;
}

OrtStatus *clp_attributes_read(const clp_ort *ort, const clp_group *group,
                               clp_attributes *attributes)
{
    *attributes = (clp_attributes){
        .node = {.struct_size = sizeof attributes->node,
                 .op_type = attributes->op_type,
                 .auto_pad = attributes->auto_pad,
                 .indices = group->edges[CLP_ROLE_INDICES] != NULL,
                 .bias = group->edges[CLP_ROLE_BIAS] != NULL,
                 .shift = group->edges[CLP_ROLE_SHIFT] != NULL,
                 .keep_sum = group->edges[CLP_ROLE_SUM] != NULL,
                 .epsilon = group->epsilon,
                 .has_epsilon = group->is_spelled_out},
        .quantized = group->edges[CLP_ROLE_INPUT_SCALE] != NULL,
        .is_spelled_out = group->is_spelled_out,
    };
    clp_any_tensor output;
    if (clp_ort_succeeded(ort, clp_tensor_of_edge(ort, group->edges[CLP_ROLE_OUTPUT], &output)))
        attributes->output_type = output.type;
    snprintf(attributes->op_type, sizeof attributes->op_type, "%s", group->op_type);
    if (group->is_spelled_out) {
        memcpy(attributes->lists[0], group->axes, sizeof group->axes);
        attributes->node.axes = (clpool_list){attributes->lists[0], group->axis_count};
        return NULL;
    }

    const OrtOpAttr *found[MAX_ATTRIBUTES];
    size_t count;
    int version;
    CLP_ORT_TRY(ort->api->Node_GetSinceVersion(group->nodes[0], &version));
    attributes->node.opset = version;
    CLP_ORT_TRY(ort->api->Node_GetNumAttributes(group->nodes[0], &count));
    CLP_ORT_TRY(ort->api->Node_GetAttributes(group->nodes[0], found, MAX_ATTRIBUTES));
    for (size_t i = 0; i < count; i++)
        CLP_ORT_TRY(read_attribute(ort, found[i], attributes));
    return NULL;
}
