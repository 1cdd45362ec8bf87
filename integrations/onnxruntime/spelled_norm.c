/* The form is
 *     d = x - ReduceMean(x)                       or d = x, for an RMS normalization
 *     y = d / Sqrt(ReduceMean(d * d) + epsilon)   then, if they follow, * weight and + bias
 * where the square may be a Pow, and the division a product with a reciprocal. */
#include "spelled_norm.h"

#include "tensor.h"

#define FIRST_AXIS_BIT 32

typedef struct steps {
    clp_node mean, difference, square, variance, shift, root, quotient, product;
} steps;

/* These two look past a Cast, so that a normalization in mixed types is recognised too. */
static clp_node before(const clp_ort *ort, const OrtValueInfo *edge)
{
    const clp_node node = clp_edge_producer(ort, edge);
    return clp_node_is(&node, "Cast") ? clp_edge_producer(ort, node.inputs[0]) : node;
}

static clp_node after(const clp_ort *ort, const clp_node *from, const char *op_type)
{
    for (size_t i = 0; i < clp_edge_consumer_count(ort, from->outputs[0]); i++) {
        clp_node node = clp_edge_consumer(ort, from->outputs[0], i);
        if (clp_node_is(&node, "Cast"))
            node = clp_edge_consumer(ort, node.outputs[0], 0);
        if (clp_node_is(&node, op_type))
            return node;
    }
    return (clp_node){0};
}

static const OrtValueInfo *other_input(const clp_node *node, const clp_node *previous)
{
    return node->inputs[node->inputs[0] == previous->outputs[0]];
}

static bool equals(const clp_ort *ort, const OrtValueInfo *edge, double wanted)
{
    double value;
    return clp_edge_is_scalar(ort, edge, &value) && value == wanted;
}

static bool is_square(const clp_ort *ort, const clp_node *node)
{
    return clp_node_is(node, "Pow")
               ? equals(ort, node->inputs[1], 2)
               : clp_node_is(node, "Mul") && node->inputs[0] == node->inputs[1];
}

static bool find_steps(const clp_ort *ort, const OrtNode *handle, steps *found)
{
    *found = (steps){.variance = clp_node_read(ort, handle)};
    if (!clp_node_is(&found->variance, "ReduceMean"))
        return false;
    found->square = before(ort, found->variance.inputs[0]);
    found->shift = after(ort, &found->variance, "Add");
    found->root = after(ort, &found->shift, "Sqrt");
    found->quotient = after(ort, &found->root, "Div");
    if (!found->quotient.handle)
        found->quotient = after(ort, &found->root, "Reciprocal");
    if (!found->quotient.handle || !is_square(ort, &found->square))
        return false;
    if (!found->quotient.inputs[1] || equals(ort, found->quotient.inputs[0], 1))
        found->product = after(ort, &found->quotient, "Mul");

    const clp_node difference = before(ort, found->square.inputs[0]);
    const clp_node mean = before(ort, difference.inputs[1]);
    if (clp_node_is(&difference, "Sub") && clp_node_is(&mean, "ReduceMean")) {
        found->difference = difference;
        found->mean = mean;
    }
    return true;
}

static bool divides_what_it_squares(const steps *found)
{
    const OrtValueInfo *centered = found->square.inputs[0];
    if (found->difference.inputs[0] != found->mean.inputs[0])
        return false;
    return found->product.handle ? other_input(&found->product, &found->quotient) == centered
                                 : found->quotient.inputs[0] == centered &&
                                       found->quotient.inputs[1] == found->root.outputs[0];
}

static bool holds(const clp_group *group, const OrtNode *handle)
{
    for (size_t i = 0; i < group->node_count; i++)
        if (group->nodes[i] == handle)
            return true;
    return false;
}

/* Whether every node is free, and only the last one's result is used outside. */
static bool is_closed(const clp_ort *ort, const clp_group *group)
{
    for (size_t i = 0; i < group->node_count; i++) {
        const clp_node node = clp_node_read(ort, group->nodes[i]);
        if (!node.available)
            return false;
        if (node.outputs[0] == group->edges[CLP_ROLE_OUTPUT])
            continue;
        if (clp_edge_is_returned(ort, node.outputs[0]))
            return false;
        for (size_t use = 0; use < clp_edge_consumer_count(ort, node.outputs[0]); use++)
            if (!holds(group, clp_edge_consumer(ort, node.outputs[0], use).handle))
                return false;
    }
    return true;
}

static void append(clp_group *group, const clp_node *node)
{
    if (!node->handle)
        return;
    if (!holds(group, node->handle))
        group->nodes[group->node_count++] = node->handle;
    group->edges[CLP_ROLE_OUTPUT] = node->outputs[0];
}

static bool read_attribute(const clp_ort *ort, const clp_node *node, const char *name,
                           OrtOpAttrType type, int64_t *values, size_t *bytes)
{
    const OrtOpAttr *attribute = NULL;
    return clp_ort_succeeded(ort,
                             ort->api->Node_GetAttributeByName(node->handle, name, &attribute)) &&
           attribute &&
           clp_ort_succeeded(ort, ort->api->ReadOpAttr(attribute, type, values, *bytes, bytes));
}

/* The axes that a mean reduces and keeps, as a bit for each from the front and, where the rank is
 * unknown, from the back. No bits stand for all. False if it does anything else. */
static bool read_axes(const clp_ort *ort, const clp_node *mean, int rank, uint64_t *bits)
{
    int64_t listed[CLPOOL_MAX_RANK], keeps = 1, is_idle = 0;
    size_t listed_bytes = sizeof listed, bytes = sizeof keeps, idle_bytes = sizeof is_idle;
    clpool_list axes = {0};
    const OrtValue *constant = NULL;
    read_attribute(ort, mean, "keepdims", ORT_OP_ATTR_INT, &keeps, &bytes);
    read_attribute(ort, mean, "noop_with_empty_axes", ORT_OP_ATTR_INT, &is_idle, &idle_bytes);
    if (read_attribute(ort, mean, "axes", ORT_OP_ATTR_INTS, listed, &listed_bytes))
        axes = (clpool_list){listed, listed_bytes / sizeof *listed};
    else if (listed_bytes > sizeof listed)
        return false;
    if (mean->inputs[1] &&
        (!clp_ort_succeeded(ort, clp_constant_of_edge(ort, mean->inputs[1], &constant)) ||
         !constant || !clp_ort_succeeded(ort, clp_read_list(ort, constant, &axes))))
        return false;
    *bits = 0;
    for (size_t i = 0; i < axes.count; i++) {
        const int64_t axis = axes.values[i] < 0 ? axes.values[i] + rank : axes.values[i];
        if (axis < -FIRST_AXIS_BIT || axis >= FIRST_AXIS_BIT)
            return false;
        *bits |= UINT64_C(1) << (FIRST_AXIS_BIT + axis);
    }
    return keeps && axes.count <= CLPOOL_MAX_RANK && (axes.count || !is_idle);
}

static bool take_axes(const clp_ort *ort, const steps *found, int rank, clp_group *group)
{
    uint64_t bits, centering_bits;
    if (!read_axes(ort, &found->variance, rank, &bits) ||
        (found->mean.handle &&
         (!read_axes(ort, &found->mean, rank, &centering_bits) || centering_bits != bits)))
        return false;
    for (int bit = 0; bit < 2 * FIRST_AXIS_BIT; bit++)
        if (bits >> bit & 1)
            group->axes[group->axis_count++] = bit - FIRST_AXIS_BIT;
    return true;
}

/* Takes in the next step, if it applies a constant. */
static bool extend(const clp_ort *ort, const char *op_type, clp_role role, clp_group *group)
{
    const clp_node last = clp_edge_producer(ort, group->edges[CLP_ROLE_OUTPUT]);
    const clp_node next = after(ort, &last, op_type);
    const OrtValue *constant = NULL;
    clp_any_tensor operand;
    clp_group wider = *group;
    append(&wider, &next);
    wider.edges[role] = other_input(&next, &last);
    if (!next.handle || !is_closed(ort, &wider) ||
        !clp_ort_succeeded(ort, clp_constant_of_edge(ort, wider.edges[role], &constant)) ||
        !constant || !clp_ort_succeeded(ort, clp_tensor_of_value(ort, constant, &operand)) ||
        operand.rank > CLPOOL_MAX_RANK)
        return false;
    *group = wider;
    return true;
}

static const char *gather(const clp_ort *ort, const steps *found, clp_group *group)
{
    const clp_node *in_order[] = {&found->mean, &found->difference, &found->square, &found->shift,
                                  &found->root, &found->quotient,   &found->product};
    for (size_t i = 0; i < sizeof in_order / sizeof(const clp_node *); i++)
        append(group, in_order[i]);
    const bool centers = found->mean.handle;
    group->edges[CLP_ROLE_INPUT] = (centers ? found->mean : found->square).inputs[0];
    clp_any_tensor input;
    if (!divides_what_it_squares(found) || !is_closed(ort, group) ||
        !clp_edge_is_scalar(ort, other_input(&found->shift, &found->variance), &group->epsilon) ||
        !clp_ort_succeeded(ort, clp_tensor_of_edge(ort, group->edges[CLP_ROLE_INPUT], &input)))
        return "it is spelled out in a form that the plug-in leaves alone";
    if (!take_axes(ort, found, input.rank, group))
        return "it is spelled out with means that do not keep the same constant axes";
    if (extend(ort, "Mul", CLP_ROLE_WEIGHT, group) && centers)
        extend(ort, "Add", CLP_ROLE_BIAS, group);
    return NULL;
}

bool clp_spelled_norm_find(const clp_ort *ort, const OrtNode *handle, clp_spelled_norm *norm)
{
    steps found;
    clp_group alone;
    if (!find_steps(ort, handle, &found) ||
        !clp_ort_succeeded(ort, clp_group_of_node(ort, handle, &alone)) || !alone.node_count)
        return false;
    *norm = (clp_spelled_norm){
        .group = {.nodes = {handle},
                  .node_count = 1,
                  .op_type = found.mean.handle ? "LayerNormalization" : "RMSNormalization",
                  .name = alone.name,
                  .is_spelled_out = true},
        .centering_mean = found.mean.handle,
    };
    norm->obstacle = gather(ort, &found, &norm->group);
    return true;
}
