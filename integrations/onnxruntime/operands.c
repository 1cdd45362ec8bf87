#include "operands.h"

#include <string.h>

typedef struct operand_fields {
    const char *name;
    bool *is_given, *has_shape;
    int64_t *shape;
    clpool_type *type;
} operand_fields;

static operand_fields fields_of(clp_role role, clpool_problem *problem)
{
#define FIELDS(text, name)                                                                         \
    {                                                                                              \
        text, &problem->name, &problem->has_##name##_shape, problem->name##_shape,                 \
            &problem->name##_type                                                                  \
    }
    const operand_fields fields[] = {FIELDS("scale", weight), FIELDS("bias", bias),
                                     FIELDS("skip", residual), FIELDS("added bias", shift)};
    return fields[role - CLP_ROLE_WEIGHT];
}

/* Shapes line up at their ends. */
static int64_t size_along(const clp_any_tensor *operand, const clpool_problem *problem, int axis)
{
    const int own = axis + operand->rank - problem->rank;
    return own >= 0 ? operand->shape[own] : 1;
}

/* A canonical problem lists no axes where it takes them all. */
static bool is_reduced(const clpool_problem *problem, int axis)
{
    for (int i = 0; i < problem->axis_count; i++)
        if (problem->axes[i] == axis)
            return true;
    return !problem->has_axes;
}

static void add_leading_axis(clpool_problem *problem)
{
    int32_t count = 0, axes[CLPOOL_MAX_RANK] = {0};
    for (int axis = problem->rank - 1; axis >= 0; axis--) {
        problem->shape[axis + 1] = problem->shape[axis];
        problem->in_strides[axis + 1] = problem->in_strides[axis];
        if (is_reduced(problem, axis))
            axes[count++] = axis + 1;
    }
    memcpy(problem->axes, axes, sizeof axes);
    problem->axis_count = count;
    problem->has_axes = true;
    problem->shape[0] = 1;
    problem->rank++;
}

/* Repeating an element changes neither a mean nor a mean of squares. */
OrtStatus *clp_widen_input(const clp_ort *ort, const clp_any_tensor *operand,
                           clpool_problem *problem)
{
    if (operand->rank > CLPOOL_MAX_RANK)
        return clp_ort_fail(ort, "its scale or bias has over %d axes", CLPOOL_MAX_RANK);
    while (problem->rank < operand->rank)
        add_leading_axis(problem);
    int64_t dense = 1;
    for (int axis = problem->rank - 1; axis >= 0 && !problem->has_in_strides; axis--) {
        problem->in_strides[axis] = dense;
        dense *= problem->shape[axis];
    }
    problem->has_in_strides = true;
    for (int axis = 0; axis < problem->rank; axis++) {
        if (problem->shape[axis] == 1) {
            problem->shape[axis] = size_along(operand, problem, axis);
            problem->in_strides[axis] = 0;
        }
    }
    return NULL;
}

OrtStatus *clp_fit_operand(const clp_ort *ort, clp_role role, const clp_any_tensor *operand,
                           bool is_open, clpool_problem *problem)
{
    const operand_fields fields = fields_of(role, problem);
    *fields.is_given = true;
    *fields.type = operand->type;
    if (is_open)
        return NULL;
    int64_t sizes[CLPOOL_MAX_RANK] = {0}, usual_count = 1;
    bool broadcasts = !*fields.has_shape && operand->rank <= problem->rank, is_usual = true;
    for (int axis = 0; axis < problem->rank; axis++) {
        const bool varies = role == CLP_ROLE_RESIDUAL || is_reduced(problem, axis);
        const int64_t usual = *fields.has_shape ? fields.shape[axis]
                              : varies          ? problem->shape[axis]
                                                : 1;
        sizes[axis] = size_along(operand, problem, axis);
        broadcasts &= sizes[axis] == 1 || sizes[axis] == problem->shape[axis];
        is_usual &= sizes[axis] == usual;
        usual_count *= usual;
    }
    /* As in the runtime, any other shape will do if it has the usual number of elements. */
    if (!broadcasts)
        return clp_element_count(operand) == usual_count
                   ? NULL
                   : clp_ort_fail(ort, "its %s does not fit the input's shape", fields.name);
    if (!is_usual || (role == CLP_ROLE_SHIFT && problem->has_weight_shape)) {
        memcpy(fields.shape, sizes, sizeof sizes);
        *fields.has_shape = true;
    }
    return NULL;
}
