/* The layer's list of tensors: their shapes, their pitches or strides, and the named operands. */
#include "base/arithmetic.h"
#include "problem/keys.h"
#include "problem/validate.h"

#include <inttypes.h>
#include <string.h>

/* The keys that say where the input, or the output, lies in memory. */
typedef struct placement {
    const char *pitch_key, *strides_key;
    int64_t pitch;
    int64_t *strides;
    bool *has_strides;
} placement;

static clpool_status apply_pitch(const placement *keys, clp_role role, clp_tensor *tensor,
                                 clpool_error *error)
{
    const int64_t channels = tensor->size[tensor->rank - 1];
    if (keys->pitch < channels)
        return CLP_REFUSE(error, "'%s' is %" PRId64 ", less than the %" PRId64 " channels",
                          keys->pitch_key, keys->pitch, channels);
    if (clp_product(clp_max(tensor->elements / channels, 1), keys->pitch) > CLP_MAX_ELEMENTS)
        return CLP_REFUSE(error, "'%s' of %" PRId64 " spans more than 2^56 elements",
                          keys->pitch_key, keys->pitch);
    int64_t strides[CLPOOL_MAX_RANK];
    for (int axis = 0; axis < tensor->rank; axis++)
        strides[axis] = axis == tensor->rank - 1
                            ? 1
                            : clp_product(tensor->stride[axis] / channels, keys->pitch);
    *tensor = clp_tensor_make(role, tensor->type, tensor->rank, tensor->size, strides);
    return CLPOOL_OK;
}

static clpool_status check_results_apart(const clp_tensor *output, clpool_error *error)
{
    for (int axis = 0; axis < output->rank; axis++)
        if (output->size[axis] > 1 && output->stride[axis] <= 0)
            return CLP_REFUSE(error,
                              "'out_strides' has %" PRId64 " on axis %d: it must be positive",
                              output->stride[axis], axis);
    const clp_sharing sharing = clp_tensor_sharing(output);
    if (sharing == CLP_SHARES_NO_PLACE)
        return CLPOOL_OK;
    return CLP_REFUSE(error, "'out_strides' %s",
                      sharing == CLP_SHARES_A_PLACE
                          ? "makes two results share a place"
                          : "interleaves its axes too finely to show that no two results share a "
                            "place: make each stride pass all that the smaller ones reach");
}

static clpool_status apply_strides(const placement *keys, clp_role role, clp_tensor *tensor,
                                   clpool_error *error)
{
    /* An axis with one index never uses its stride, which may then be anything. */
    int64_t used[CLPOOL_MAX_RANK] = {0};
    for (int axis = 0; axis < CLPOOL_MAX_RANK; axis++) {
        if (axis >= tensor->rank && keys->strides[axis])
            return CLP_REFUSE(error, "'%s' has a number for axis %d, past the %s's rank of %d",
                              keys->strides_key, axis, tensor->name, tensor->rank);
        if (tensor->size[axis] > 1)
            used[axis] = keys->strides[axis];
    }
    const clp_tensor view = clp_tensor_make(role, tensor->type, tensor->rank, tensor->size, used);
    if (view.span > CLP_MAX_ELEMENTS)
        return CLP_REFUSE(error, "'%s' spans more than 2^56 elements", keys->strides_key);
    if (clp_tensor_is_dense(&view)) {
        *keys->has_strides = false;
        memset(keys->strides, 0, sizeof used);
        return CLPOOL_OK;
    }
    *tensor = view;
    return role == CLP_OUTPUT ? check_results_apart(tensor, error) : CLPOOL_OK;
}

static clpool_status place(const placement *keys, clp_role role, clp_tensor *tensor,
                           clpool_error *error)
{
    if (tensor->elements > CLP_MAX_ELEMENTS)
        return CLP_REFUSE(error, "the %s's shape has more than 2^56 elements", tensor->name);
    if (keys->pitch && *keys->has_strides)
        return CLP_REFUSE(error, "'%s' and '%s' both say where the %s lies: keep one",
                          keys->pitch_key, keys->strides_key, tensor->name);
    if (keys->pitch)
        return apply_pitch(keys, role, tensor, error);
    return *keys->has_strides ? apply_strides(keys, role, tensor, error) : CLPOOL_OK;
}

static clpool_status list_input_and_output(clp_layer *layer, clpool_error *error)
{
    clpool_problem *p = &layer->problem;
    clpool_problem_info *info = &layer->info;
    const bool goes_back = clp_layer_is(layer, CLP_GOES_BACK);
    memcpy(info->input_shape, goes_back ? info->output_shape : p->shape, sizeof p->shape);
    if (goes_back)
        memcpy(info->output_shape, p->shape, sizeof p->shape);

    clp_tensor *input = &layer->tensors[CLP_INPUT], *output = &layer->tensors[CLP_OUTPUT];
    *input = clp_tensor_make(CLP_INPUT, p->type, p->rank, info->input_shape, NULL);
    *output =
        clp_tensor_make(CLP_OUTPUT, info->output_type, info->output_rank, info->output_shape, NULL);
    const placement in = {"in_pitch", "in_strides", p->in_pitch, p->in_strides, &p->has_in_strides};
    const placement out = {"out_pitch", "out_strides", p->out_pitch, p->out_strides,
                           &p->has_out_strides};
    CLP_TRY(place(&in, CLP_INPUT, input, error));
    return place(&out, CLP_OUTPUT, output, error);
}

static clpool_status check_broadcast(const clp_key *key, const clpool_problem *problem,
                                     clpool_error *error)
{
    const int64_t *sizes = clp_key_field(key, problem);
    for (int axis = 0; axis < CLPOOL_MAX_RANK; axis++) {
        if (axis >= problem->rank && sizes[axis])
            return CLP_REFUSE(error, "'%s' has a size on axis %d, past the input's rank of %d",
                              key->name, axis, problem->rank);
        if (sizes[axis] != 1 && sizes[axis] != problem->shape[axis])
            return CLP_REFUSE(
                error, "'%s' has %" PRId64 " on axis %d: it must be 1 or the input's %" PRId64,
                key->name, sizes[axis], axis, problem->shape[axis]);
    }
    return CLPOOL_OK;
}

static clpool_status list_operand(clp_layer *layer, clp_role role, clpool_error *error)
{
    const clpool_problem *problem = &layer->problem;
    const clp_operand *operand = &clp_operands[role];
    const bool goes_back =
        operand->like == CLP_LIKE_POOLED && clp_layer_is(layer, CLP_READS_INDICES);
    if (!clp_key_is_given(clp_operand_key(role), problem) && !goes_back)
        return CLPOOL_OK;
    const clp_key *shape_key = clp_given_key(problem, role, CLP_FORM_BROADCAST);
    if (!shape_key && operand->like == CLP_LIKE_WEIGHT)
        shape_key = clp_given_key(problem, CLP_WEIGHT, CLP_FORM_BROADCAST);
    const clp_key *type_key = clp_given_key(problem, role, CLP_FORM_TYPE);
    clpool_type type = operand->type ? operand->type : problem->type;
    if (type_key)
        type = *(const clpool_type *)clp_key_field(type_key, problem);
    int64_t row[CLPOOL_MAX_RANK];
    const int64_t *sizes = row;
    int rank = problem->rank;
    if (shape_key) {
        CLP_TRY(check_broadcast(shape_key, problem, error));
        sizes = clp_key_field(shape_key, problem);
    } else if (operand->like == CLP_LIKE_INPUT) {
        sizes = problem->shape;
    } else if (operand->like == CLP_LIKE_POOLED) {
        sizes = layer->tensors[goes_back ? CLP_INPUT : CLP_OUTPUT].size;
        type = layer->index_type;
    } else {
        rank = 0;
        for (int axis = 0; axis < problem->rank; axis++)
            if ((layer->reduced_axes >> axis) & 1)
                row[rank++] = problem->shape[axis];
    }
    layer->tensors[role] = clp_tensor_make(role, type, rank, sizes, NULL);
    layer->tensors[role].is_written &= !goes_back;
    return CLPOOL_OK;
}

clpool_status clp_resolve_tensors(clp_layer *layer, clpool_error *error)
{
    clpool_problem_info *info = &layer->info;
    CLP_TRY(list_input_and_output(layer, error));
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        layer->tensors[role].name = clp_role_name(role);
        if (role >= CLP_FIRST_OPERAND)
            CLP_TRY(list_operand(layer, role, error));
        *(uint64_t *)((char *)info + clp_operands[role].bytes) =
            clp_tensor_bytes(&layer->tensors[role]);
    }
    info->struct_size = sizeof *info;
    info->input_elements = (uint64_t)layer->tensors[CLP_INPUT].elements;
    info->output_elements = (uint64_t)layer->tensors[CLP_OUTPUT].elements;
    info->input_bytes_before = clp_tensor_bytes_before(&layer->tensors[CLP_INPUT]);
    return CLPOOL_OK;
}

int clp_own_axis(const clp_layer *layer, clp_role role, int input_axis)
{
    /* With fewer axes than the input, an output has those that are kept, and an operand a row's. */
    const unsigned fewer = role == CLP_OUTPUT ? ~layer->reduced_axes : layer->reduced_axes;
    const unsigned axes = layer->tensors[role].rank == layer->problem.rank ? ~0U : fewer;
    return (axes >> input_axis) & 1 ? clp_bit_count(axes & ((1U << input_axis) - 1)) : -1;
}

int64_t clp_stride_along(const clp_layer *layer, clp_role role, int input_axis)
{
    const clp_tensor *tensor = &layer->tensors[role];
    const int own = clp_own_axis(layer, role, input_axis);
    return own >= 0 && tensor->size[own] > 1 ? tensor->stride[own] : 0;
}

bool clp_layer_may_write_over(const clp_layer *layer, clp_role written, clp_role read)
{
    const clp_tensor *to = &layer->tensors[written], *from = &layer->tensors[read];
    if (!clp_layer_is(layer, CLP_KEEPS_SHAPE) || (written != CLP_OUTPUT && written != CLP_SUM) ||
        (read != CLP_INPUT && read != CLP_RESIDUAL) || to->type != from->type)
        return false;
    for (int axis = 0; axis < to->rank; axis++)
        if (to->size[axis] != from->size[axis] ||
            (to->size[axis] > 1 && to->stride[axis] != from->stride[axis]))
            return false;
    return true;
}
