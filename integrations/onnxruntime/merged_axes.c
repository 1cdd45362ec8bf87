#include "merged_axes.h"

#include <inttypes.h>
#include <string.h>

/* Neighbours of one kind may join. An axis that stays apart has its own number as its kind. */
enum {
    ORDINARY = -1,
    LISTED = -2
};

static OrtStatus *count_from_front(const clp_ort *ort, int64_t axis, int rank, int *counted)
{
    if (axis < -rank || axis >= rank)
        return clp_ort_fail(ort, "the axis %" PRId64 " is outside rank %d", axis, rank);
    *counted = (int)(axis < 0 ? axis + rank : axis);
    return NULL;
}

static OrtStatus *find_kinds(const clp_ort *ort, const clpool_onnx_node *node, int rank,
                             int operand_rank, int *kinds)
{
    /* Where a node names no axis, it may mean the first, the second or the last. */
    const bool has_defaults = !node->has_axis && !node->axes.count;
    for (int i = 0; i < rank; i++)
        kinds[i] = has_defaults && (i < 2 || i == rank - 1) ? i : ORDINARY;
    int axis;
    for (size_t i = 0; i < node->axes.count; i++) {
        CLP_ORT_TRY(count_from_front(ort, node->axes.values[i], rank, &axis));
        kinds[axis] = LISTED;
    }
    if (node->has_axis) {
        CLP_ORT_TRY(count_from_front(ort, node->axis, rank, &axis));
        kinds[axis] = axis;
    }
    for (int i = 0; i < rank; i++)
        kinds[i] = i < rank - operand_rank ? kinds[i] : kinds[i] == LISTED ? LISTED - 1 - i : i;
    return NULL;
}

/* The problem keeps every axis, so that each result's can be traced to the input's. */
static void renumber(const int *kinds, clpool_onnx_node *node, clp_merging *merging)
{
    const int rank = merging->given.rank;
    const bool gives_index = strncmp(node->op_type, "Arg", 3) == 0;
    const int axis = (int)(node->axis < 0 ? node->axis + rank : node->axis);
    const bool takes_all = !node->axes.count && !node->noop_with_empty_axes;
    size_t count = 0;
    for (int i = 0; i < rank; i++) {
        const bool is_listed = kinds[i] <= LISTED;
        if (is_listed && (count == 0 || merging->axes[count - 1] != merging->group[i]))
            merging->axes[count++] = merging->group[i];
        merging->is_dropped[i] = node->has_keepdims && !node->keepdims &&
                                 (gives_index ? i == axis : is_listed || takes_all);
    }
    node->axes = (clpool_list){merging->axes, count};
    node->axis = node->has_axis ? merging->group[axis] : 0;
    node->keepdims = node->has_keepdims;
}

OrtStatus *clp_merge_axes(const clp_ort *ort, const clp_any_tensor *input, int operand_rank,
                          clpool_onnx_node *node, clp_merging *merging)
{
    *merging = (clp_merging){.given = *input,
                             .merged = {.struct_size = sizeof(clpool_tensor), .type = input->type}};
    clpool_tensor *merged = &merging->merged;
    if (input->rank <=
        (strstr(node->op_type, "Global") ? 2 + CLPOOL_MAX_SPATIAL : CLPOOL_MAX_RANK)) {
        merged->rank = input->rank;
        memcpy(merged->shape, input->shape, sizeof merged->shape);
        return NULL;
    }
    int kinds[CLP_MOST_AXES], kind = CLP_MOST_AXES;
    CLP_ORT_TRY(find_kinds(ort, node, input->rank, operand_rank, kinds));
    for (int i = 0; i < input->rank; i++) {
        const bool is_idle = node->axes.count && kinds[i] == ORDINARY && input->shape[i] == 1;
        if (kinds[i] != kind && !is_idle) {
            if (merged->rank == CLPOOL_MAX_RANK)
                return clp_ort_fail(ort, "its %d axes do not merge into %d", input->rank,
                                    CLPOOL_MAX_RANK);
            merged->shape[merged->rank++] = 1;
            kind = kinds[i];
        }
        merging->group[i] = merged->rank ? merged->rank - 1 : 0;
        merged->shape[merging->group[i]] *= input->shape[i];
    }
    renumber(kinds, node, merging);
    return NULL;
}

clp_any_tensor clp_unmerged_shape(const clp_merging *merging, int rank, const int64_t *shape)
{
    const clp_any_tensor *given = &merging->given;
    clp_any_tensor result = {0};
    if (given->rank == merging->merged.rank) {
        result.rank = rank;
        memcpy(result.shape, shape, (size_t)rank * sizeof *shape);
        return result;
    }
    for (int i = 0; i < given->rank; i++) {
        const int group = merging->group[i];
        if (!merging->is_dropped[i])
            result.shape[result.rank++] =
                shape[group] == merging->merged.shape[group] ? given->shape[i] : shape[group];
    }
    return result;
}
