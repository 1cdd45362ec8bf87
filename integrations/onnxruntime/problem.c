#include "problem.h"

#include "operands.h"
#include "small_input.h"

#include <string.h>

/* Stands in for an open spatial size: room for any real window, and valid in three dimensions. */
#define ROOMY_SIZE 4096

/* What is known of the operands, by role. A tensor that is absent has no type. */
typedef struct given {
    const OrtValue *values[CLP_SETTING_COUNT];
    clp_any_tensor input, affine[CLP_ROLE_GIVEN_INDICES - CLP_ROLE_WEIGHT];
    bool is_open; /* some sizes are stand-ins */
    bool is_run;  /* so it is too late to decline an input that is too small */
} given;

#define FOR_EACH_AFFINE(role)                                                                      \
    for (clp_role role = CLP_ROLE_WEIGHT; (role) <= CLP_ROLE_SHIFT; (role)++)
#define AFFINE(known, role) (&(known)->affine[(role)-CLP_ROLE_WEIGHT])

static OrtStatus *read_settings(const clp_ort *ort, const given *known, clpool_onnx_node *node)
{
    const OrtValue *const *values = known->values;
    CLP_ORT_TRY(clp_read_list(ort, values[CLP_ROLE_AXES], &node->axes));
    CLP_ORT_TRY(clp_read_integer(ort, values[CLP_ROLE_AXIS], "axis", &node->axis));
    node->has_axis |= values[CLP_ROLE_AXIS] != NULL;
    CLP_ORT_TRY(clp_read_integer(ort, values[CLP_ROLE_K], "k", &node->k));
    if (!known->is_open)
        return clp_read_list(ort, values[CLP_ROLE_OUTPUT_SHAPE], &node->output_shape);
    /* The stand-ins may be too small for these. */
    node->k = node->k > 0 ? 0 : node->k;
    node->num_groups = node->num_groups > 0 ? 1 : node->num_groups;
    return NULL;
}

static OrtStatus *read_quantization(const clp_ort *ort, const OrtValue *const *values,
                                    clpool_tensor *input, clpool_onnx_node *node)
{
    input->scale = node->y_scale = 1;
    CLP_ORT_TRY(clp_read_scale(ort, values[CLP_ROLE_INPUT_SCALE], &input->scale));
    CLP_ORT_TRY(clp_read_zero_point(ort, values[CLP_ROLE_INPUT_ZERO_POINT], &input->zero_point));
    CLP_ORT_TRY(clp_read_scale(ort, values[CLP_ROLE_OUTPUT_SCALE], &node->y_scale));
    return clp_read_zero_point(ort, values[CLP_ROLE_OUTPUT_ZERO_POINT], &node->y_zero_point);
}

/* No operator of ONNX's normalizes over any axes, so the problem starts as its own mean. */
static clpool_status translate_spelled(const clpool_onnx_node *node, const clpool_tensor *input,
                                       clpool_problem *problem, clpool_error *error)
{
    const clpool_onnx_node mean = {
        .struct_size = sizeof mean, .op_type = "ReduceMean", .axes = node->axes};
    const clpool_status status = clpool_from_onnx(&mean, input, problem, error);
    problem->op =
        strcmp(node->op_type, "RMSNormalization") ? CLPOOL_OP_LAYER_NORM : CLPOOL_OP_RMS_NORM;
    problem->keep_dims = false;
    problem->eps = node->epsilon;
    problem->has_eps = true;
    return status;
}

static OrtStatus *take_affine(const clp_ort *ort, const clp_attributes *attributes,
                              const given *known, clpool_problem *problem)
{
    FOR_EACH_AFFINE (role)
        if (AFFINE(known, role)->type && attributes->is_spelled_out && !known->is_open)
            CLP_ORT_TRY(clp_widen_input(ort, AFFINE(known, role), problem));
    FOR_EACH_AFFINE (role)
        if (AFFINE(known, role)->type)
            CLP_ORT_TRY(clp_fit_operand(ort, role, AFFINE(known, role), known->is_open, problem));
    /* An RMSNormalization's result has the type of its scale. */
    if (problem->weight)
        problem->out_type = attributes->output_type;
    clpool_error error;
    return clp_ort_status(ort, clpool_problem_check(problem, NULL, &error), &error);
}

static OrtStatus *translate(const clp_ort *ort, const clp_attributes *attributes,
                            const given *known, clp_posed *posed)
{
    clpool_onnx_node node = attributes->node;
    int operand_rank = 0;
    FOR_EACH_AFFINE (role)
        if (AFFINE(known, role)->rank > operand_rank)
            operand_rank = AFFINE(known, role)->rank;
    *posed = (clp_posed){.problem.struct_size = sizeof posed->problem,
                         .splits_channels = node.num_groups != 0};
    CLP_ORT_TRY(read_settings(ort, known, &node));
    CLP_ORT_TRY(clp_merge_axes(ort, &known->input, operand_rank, &node, &posed->merging));
    clpool_tensor input = posed->merging.merged;
    if (attributes->quantized)
        CLP_ORT_TRY(read_quantization(ort, known->values, &input, &node));

    clpool_error error;
    clpool_problem *problem = &posed->problem;
    const clpool_status status = attributes->is_spelled_out
                                     ? translate_spelled(&node, &input, problem, &error)
                                     : clpool_from_onnx(&node, &input, problem, &error);
    if (status != CLPOOL_OK &&
        !(known->is_run && clp_small_input_problem(node, input, problem, &posed->empty_axes)))
        return clp_ort_fail(ort, "%s", error.message);
    return take_affine(ort, attributes, known, problem);
}

static OrtStatus *check_indices(const clp_ort *ort, const OrtValue *value,
                                const clp_any_tensor *input)
{
    clp_any_tensor indices;
    CLP_ORT_TRY(clp_tensor_of_value(ort, value, &indices));
    if (indices.type != CLPOOL_TYPE_S64 || indices.rank != input->rank ||
        memcmp(indices.shape, input->shape, sizeof input->shape) != 0)
        return clp_ort_fail(ort, "the indices are not s64 of the input's shape");
    return NULL;
}

OrtStatus *clp_problem_pose(const clp_ort *ort, const clp_attributes *attributes,
                            const OrtValue *const *operands, clp_posed *posed)
{
    given known = {.is_run = true};
    memcpy(known.values, operands, sizeof known.values);
    CLP_ORT_TRY(clp_tensor_of_value(ort, operands[CLP_ROLE_INPUT], &known.input));
    FOR_EACH_AFFINE (role)
        if (operands[role])
            CLP_ORT_TRY(clp_tensor_of_value(ort, operands[role], AFFINE(&known, role)));
    if (operands[CLP_ROLE_GIVEN_INDICES])
        CLP_ORT_TRY(check_indices(ort, operands[CLP_ROLE_GIVEN_INDICES], &known.input));
    return translate(ort, attributes, &known, posed);
}

clp_any_tensor clp_result_shape(const clp_posed *posed, const clpool_problem_info *info)
{
    if (posed->splits_channels)
        return posed->merging.given;
    clp_any_tensor result =
        clp_unmerged_shape(&posed->merging, info->output_rank, info->output_shape);
    for (int axis = 0; posed->empty_axes >> axis; axis++)
        result.shape[axis] = posed->empty_axes >> axis & 1 ? 0 : result.shape[axis];
    return result;
}

/* A scalar looks the same as a tensor of unknown rank. */
static bool is_open(const clp_any_tensor *tensor)
{
    for (int i = 0; i < tensor->rank; i++)
        if (tensor->shape[i] < 0)
            return true;
    return tensor->rank == 0;
}

/* A dilated window that starts in the padding steps over an input that is small enough. */
static bool may_miss_input(const clpool_onnx_node *node, size_t spatial_axis)
{
    const bool is_padded = strstr(node->auto_pad, "SAME") ||
                           (spatial_axis < node->pads.count && node->pads.values[spatial_axis] > 0);
    return is_padded && spatial_axis < node->dilations.count &&
           node->dilations.values[spatial_axis] > 1;
}

static OrtStatus *fill_open_sizes(const clp_ort *ort, const clpool_onnx_node *node,
                                  clp_any_tensor *input)
{
    const bool pools = strstr(node->op_type, "Pool") || node->kernel_shape.count;
    if (input->rank == 0) {
        const size_t spatial = node->kernel_shape.count ? node->kernel_shape.count : 2;
        input->rank = pools && spatial <= CLPOOL_MAX_SPATIAL ? (int)spatial + 2 : CLPOOL_MAX_RANK;
        for (int i = 0; i < input->rank; i++)
            input->shape[i] = -1;
    }
    const int channel_axis = node->channels_last ? input->rank - 1 : 1;
    for (int i = 0; i < input->rank; i++) {
        if (input->shape[i] >= 0)
            continue;
        const bool is_spatial = node->kernel_shape.count && i != 0 && i != channel_axis;
        if (is_spatial && may_miss_input(node, (size_t)(node->channels_last ? i - 1 : i - 2)))
            return clp_ort_fail(ort, "its sizes are open, and a dilated window could then hold "
                                     "only padding");
        input->shape[i] = is_spatial ? ROOMY_SIZE : 1;
    }
    return NULL;
}

OrtStatus *clp_problem_foresee(const clp_ort *ort, const clp_attributes *attributes,
                               const clp_group *group, clpool_problem *problem, bool *exact)
{
    given known = {0};
    CLP_ORT_TRY(clp_tensor_of_edge(ort, group->edges[CLP_ROLE_INPUT], &known.input));
    known.is_open = is_open(&known.input);
    CLP_ORT_TRY(fill_open_sizes(ort, &attributes->node, &known.input));
    FOR_EACH_AFFINE (role) {
        if (!group->edges[role])
            continue;
        CLP_ORT_TRY(clp_tensor_of_edge(ort, group->edges[role], AFFINE(&known, role)));
        known.is_open |= is_open(AFFINE(&known, role));
    }
    *exact = !known.is_open;
    for (int role = CLP_ROLE_INPUT + 1; role < CLP_SETTING_COUNT; role++) {
        if (!group->edges[role])
            continue;
        CLP_ORT_TRY(clp_constant_of_edge(ort, group->edges[role], &known.values[role]));
        *exact &= known.values[role] != NULL;
    }
    clp_posed posed;
    CLP_ORT_TRY(translate(ort, attributes, &known, &posed));
    *problem = posed.problem;
    return NULL;
}
