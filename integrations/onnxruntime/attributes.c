#include "attributes.h"

#include "tensor.h"

#include <stdio.h>
#include <string.h>

#define MAX_ATTRIBUTES 16
/* Stands in for an open spatial size: room for any real window, and valid in three dimensions. */
#define ROOMY_SIZE 4096

static int64_t *integer_named(clpool_onnx_node *node, const char *name)
{
    const struct {
        const char *name;
        int64_t *field;
    } integers[] = {
        {"axis", &node->axis},
        {"ceil_mode", &node->ceil_mode},
        {"count_include_pad", &node->count_include_pad},
        {"keepdims", &node->keepdims},
        {"noop_with_empty_axes", &node->noop_with_empty_axes},
        {"p", &node->p},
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

    int64_t channels_last = 0;
    int64_t *field = strcmp(name, "channels_last") ? integer_named(node, name) : &channels_last;
    if (!field)
        return read_list(ort, attribute, name, attributes);
    CLP_ORT_TRY(ort->api->ReadOpAttr(attribute, ORT_OP_ATTR_INT, field, sizeof *field, &bytes));
    node->channels_last |= channels_last != 0;
    node->has_keepdims |= field == &node->keepdims;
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
                 .channels_last = group->channels_last},
        .quantized = group->edges[CLP_ROLE_INPUT_SCALE] != NULL,
    };
    snprintf(attributes->op_type, sizeof attributes->op_type, "%s", group->op_type);

    const OrtOpAttr *found[MAX_ATTRIBUTES];
    size_t count;
    CLP_ORT_TRY(ort->api->Node_GetNumAttributes(group->nodes[0], &count));
    CLP_ORT_TRY(ort->api->Node_GetAttributes(group->nodes[0], found, MAX_ATTRIBUTES));
    for (size_t i = 0; i < count; i++)
        CLP_ORT_TRY(read_attribute(ort, found[i], attributes));
    return NULL;
}

OrtStatus *clp_attributes_problem(const clp_ort *ort, const clp_attributes *attributes,
                                  clpool_tensor input, const OrtValue *const *operands,
                                  clpool_problem *problem)
{
    clpool_onnx_node node = attributes->node;
    CLP_ORT_TRY(clp_read_axes(ort, operands[CLP_ROLE_AXES], &node.axes));
    if (attributes->quantized)
        input.scale = node.y_scale = 1;
    CLP_ORT_TRY(clp_read_scale(ort, operands[CLP_ROLE_INPUT_SCALE], &input.scale));
    CLP_ORT_TRY(clp_read_zero_point(ort, operands[CLP_ROLE_INPUT_ZERO_POINT], &input.zero_point));
    CLP_ORT_TRY(clp_read_scale(ort, operands[CLP_ROLE_OUTPUT_SCALE], &node.y_scale));
    CLP_ORT_TRY(clp_read_zero_point(ort, operands[CLP_ROLE_OUTPUT_ZERO_POINT], &node.y_zero_point));

    clpool_error error;
    *problem = (clpool_problem){.struct_size = sizeof *problem};
    return clp_ort_status(ort, clpool_from_onnx(&node, &input, problem, &error), &error);
}

/* Returns whether the shape was known in full. */
static bool fill_open_sizes(const clpool_onnx_node *node, clpool_tensor *input)
{
    const bool pools = strstr(node->op_type, "Pool");
    if (input->rank == 0) {
        const size_t spatial = node->kernel_shape.count ? node->kernel_shape.count : 2;
        input->rank = pools && spatial <= CLPOOL_MAX_SPATIAL ? (int)spatial + 2 : CLPOOL_MAX_RANK;
        for (int i = 0; i < input->rank; i++)
            input->shape[i] = -1;
    }
    const int channel_axis = node->channels_last ? input->rank - 1 : 1;
    bool known = true;
    for (int i = 0; i < input->rank; i++) {
        if (input->shape[i] >= 0)
            continue;
        input->shape[i] = pools && i != 0 && i != channel_axis ? ROOMY_SIZE : 1;
        known = false;
    }
    return known;
}

OrtStatus *clp_attributes_foresee(const clp_ort *ort, const clp_attributes *attributes,
                                  const clp_group *group, clpool_problem *problem, bool *exact)
{
    const OrtValue *operands[CLP_OPERAND_COUNT] = {0};
    clpool_tensor input;
    CLP_ORT_TRY(clp_tensor_of_edge(ort, group->edges[CLP_ROLE_INPUT], &input));
    *exact = fill_open_sizes(&attributes->node, &input);
    for (int role = CLP_ROLE_INPUT + 1; role < CLP_OPERAND_COUNT; role++) {
        if (!group->edges[role])
            continue;
        CLP_ORT_TRY(clp_constant_of_edge(ort, group->edges[role], &operands[role]));
        *exact &= operands[role] != NULL;
    }
    return clp_attributes_problem(ort, attributes, input, operands, problem);
}
