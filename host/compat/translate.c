#include "compat/translate.h"

#include <inttypes.h>
#include <string.h>

clpool_status clp_draft_start(const clpool_tensor *input, clpool_problem *draft,
                              clpool_error *error)
{
    clpool_tensor tensor;
    CLP_TRY(CLP_READ(tensor, input, clpool_tensor, error));
    if (!clp_type(tensor.type))
        return CLP_REFUSE(error, "unknown type %d", (int)tensor.type);
    CLP_TRY(clp_require_within("rank", tensor.rank, 0, CLPOOL_MAX_RANK, error));
    *draft = (clpool_problem){
        .struct_size = sizeof *draft,
        .type = tensor.type,
        .rank = tensor.rank,
        .scale = tensor.scale,
        .zero_point = tensor.zero_point,
    };
    memcpy(draft->shape, tensor.shape, sizeof draft->shape);
    return CLPOOL_OK;
}

clpool_status clp_draft_finish(const clpool_problem *draft, clpool_problem *problem,
                               clpool_error *error)
{
    clp_layer layer;
    CLP_TRY(clp_layer_make(draft, &layer, error));
    return clp_sized_write_whole(problem, &layer.problem, sizeof layer.problem, "clpool_problem",
                                 error);
}

clpool_status clp_require_type(const char *who, const clpool_problem *draft, unsigned types,
                               clpool_error *error)
{
    if (!clp_type_in(draft->type, types))
        return CLP_REFUSE(error, "%s does not take type %s", who, clp_type(draft->type)->name);
    return CLPOOL_OK;
}

clpool_status clp_require_rank(const char *who, const clpool_problem *draft, int low, int high,
                               clpool_error *error)
{
    if (draft->rank >= low && draft->rank <= high)
        return CLPOOL_OK;
    if (low == high)
        return CLP_REFUSE(error, "%s takes rank %d, not %d", who, low, draft->rank);
    return CLP_REFUSE(error, "%s takes rank %d to %d, not %d", who, low, high, draft->rank);
}

clpool_status clp_require_known(const char *who, const clp_parameter *parameters, size_t count,
                                clpool_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (parameters[i].given && !parameters[i].allowed)
            return CLP_REFUSE(error, "%s has no '%s'", who, parameters[i].name);
    return CLPOOL_OK;
}

clpool_status clp_require_within(const char *name, int64_t value, int64_t low, int64_t high,
                                 clpool_error *error)
{
    if (value < low || value > high)
        return CLP_REFUSE(error, "'%s' has %" PRId64 ", outside %" PRId64 " to %" PRId64, name,
                          value, low, high);
    return CLPOOL_OK;
}

static clpool_status check_list(const char *name, clpool_list list, clpool_error *error)
{
    if (list.count && !list.values)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "'%s' has %zu entries at NULL", name,
                        list.count);
    return CLPOOL_OK;
}

clpool_status clp_take_sizes(const char *name, clpool_list list, size_t count, int64_t low,
                             int64_t *sizes, clpool_error *error)
{
    CLP_TRY(check_list(name, list, error));
    if (list.count != count)
        return CLP_REFUSE(error, "'%s' has %zu entries, not %zu", name, list.count, count);
    for (size_t i = 0; i < count; i++) {
        CLP_TRY(clp_require_within(name, list.values[i], low, CLP_MAX_WINDOW, error));
        sizes[i] = list.values[i];
    }
    return CLPOOL_OK;
}

clpool_status clp_take_axes(const char *name, clpool_list list, clpool_problem *draft,
                            clpool_error *error)
{
    CLP_TRY(check_list(name, list, error));
    unsigned seen = 0;
    for (size_t i = 0; i < list.count; i++) {
        CLP_TRY(clp_require_within(name, list.values[i], -draft->rank, draft->rank - 1, error));
        seen |= 1U << (list.values[i] + (list.values[i] < 0 ? draft->rank : 0));
    }
    draft->has_axes = true;
    for (int axis = 0; axis < draft->rank; axis++)
        if ((seen >> axis) & 1)
            draft->axes[draft->axis_count++] = axis;
    return CLPOOL_OK;
}
