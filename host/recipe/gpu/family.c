#include "recipe/gpu/family.h"

#define MOST_ACCUMULATOR_BYTES 128
#define LINE_BYTES 128
#define WORD_BYTES 4
/* So many bytes add up to 16 bits. */
#define LONGEST_BYTE_SUM 256

int64_t clp_dividing_lanes(int64_t size, int64_t most)
{
    return size ? clp_min(size & -size, most) : most;
}

int64_t clp_outer_steps(const clp_axes *axes, int first)
{
    int64_t steps = 0;
    for (int i = first; i < axes->rank; i++)
        steps |= axes->axis[i].size > 1 ? axes->axis[i].stride[CLP_INPUT] : 0;
    return steps;
}

int64_t clp_row_alignment(const clp_windows *windows)
{
    const int64_t step =
        windows->layout[CLP_DEPTH].pitch[CLP_INPUT] | windows->layout[CLP_HEIGHT].pitch[CLP_INPUT];
    return step | clp_outer_steps(&windows->outer, 0);
}

bool clp_reduces_pixels(const clp_reduction *reduction)
{
    const clp_dimension *pixel = &reduction->kept.axis[0];
    return !reduction->along_rows && reduction->reduced.rank == 1 && reduction->count &&
           pixel->stride[CLP_INPUT] == 1 &&
           reduction->reduced.axis[0].stride[CLP_INPUT] == pixel->size;
}

static bool has_crashing_lanes(const clp_draft *draft)
{
    return draft->device->crashes_on_long16 && draft->fold.work_bytes == 8;
}

int64_t clp_gpu_lanes(const clp_draft *draft)
{
    const int64_t lane_bytes = draft->fold.fields * draft->fold.work_bytes;
    const int64_t lanes = clp_floor_pow2(
        clp_min(CLP_GPU_VECTOR_BYTES / draft->element_bytes, MOST_ACCUMULATOR_BYTES / lane_bytes));
    return has_crashing_lanes(draft) ? clp_min(lanes, 8) : lanes;
}

int64_t clp_gpu_line(const clp_draft *draft)
{
    return LINE_BYTES / clp_min(draft->lanes * draft->element_bytes, CLP_GPU_VECTOR_BYTES);
}

clpool_status clp_gpu_channel_lanes(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    const bool is_packed = windows->step[CLP_INPUT] == 1;
    CLP_TRY(clp_pick_lanes(
        draft, is_packed ? clp_dividing_lanes(windows->channels, clp_gpu_lanes(draft)) : 1, error));
    if (windows->channels % draft->lanes)
        return CLP_DECLINE(error, "%" PRId64 " lanes do not divide the %" PRId64 " channels",
                           draft->lanes, windows->channels);
    const int64_t step = clp_row_alignment(windows) | windows->layout[CLP_WIDTH].pitch[CLP_INPUT];
    return clp_gpu_alignment(draft, is_packed && draft->lanes > 1 && step % draft->lanes == 0,
                             error);
}

clpool_status clp_gpu_alignment(clp_draft *draft, bool possible, clpool_error *error)
{
    const int64_t most = possible ? 2 : 1, aligned = clp_knob_or(draft, CLP_KNOB_ALIGNED, most);
    if (draft->lanes > 8 && has_crashing_lanes(draft))
        return CLP_DECLINE(error, "this driver's compiler crashes on sixteen 64-bit lanes");
    /* A choice that was tuned for one size also serves its neighbours, which may not align. */
    if (aligned > 2)
        return CLP_DECLINE(error, "aligned is %" PRId64 ", not 1 or 2", aligned);
    draft->recipe->choice.knobs[CLP_KNOB_ALIGNED] = (int32_t)clp_min(aligned, most);
    return CLPOOL_OK;
}

int64_t clp_gpu_usual_group(const clp_draft *draft, int64_t bytes_each)
{
    const clp_device_facts *device = draft->device;
    const int64_t most = clp_min(device->max_group, device->local_bytes / clp_max(bytes_each, 1));
    return clp_floor_pow2(clp_min(clp_gpu_traits_of(device).group, most));
}

clpool_status clp_gpu_use_group(clp_draft *draft, int64_t group, clpool_error *error)
{
    if (group > draft->device->max_group)
        return CLP_DECLINE(error, "a work-group of %" PRId64 " is past the limit of %" PRId64,
                           group, draft->device->max_group);
    clp_define(draft, "GROUP", group);
    return CLPOOL_OK;
}

clpool_status clp_gpu_unroll(clp_draft *draft, int64_t fallback, int64_t most, clpool_error *error)
{
    draft->several = clp_knob_or(draft, CLP_KNOB_UNROLL, fallback);
    if (draft->several > most)
        return CLP_DECLINE(error, "unroll is %" PRId64 ", more than %" PRId64, draft->several,
                           most);
    return CLPOOL_OK;
}

clp_part clp_gpu_part(const clp_draft *draft, int64_t vectors)
{
    const clp_layer *layer = draft->layer;
    const clp_fold *fold = &draft->fold;
    const int64_t bytes = draft->lanes * draft->element_bytes;
    const bool packs = !clp_distrusts(draft->device, CLP_PACKED_ARITHMETIC) &&
                       bytes >= WORD_BYTES && !layer->problem.has_mask && !fold->ranks;
    const bool reads_truth =
        layer->problem.type == CLPOOL_TYPE_BOOL && clp_result_type(layer) != CLPOOL_TYPE_BOOL;
    const bool packs_bytes = packs && draft->element_bytes == 1 && !fold->is_real && !reads_truth;
    /* Bytes that stay packed take registers all the same, for their masks and results. */
    if (packs && fold->orders_bits)
        return (clp_part){"half_extreme", 2 * bytes, 2 * bytes, true, false};
    if (packs_bytes && layer->op->state == CLP_STATE_EXTREME)
        return (clp_part){"byte_extreme", bytes, 2 * bytes, true, false};
    if (packs_bytes && fold->adds_values && vectors <= LONGEST_BYTE_SUM)
        return (clp_part){"byte_sum", 2 * bytes, (fold->estimates ? 4 : 2) * bytes, true, true};
    return (clp_part){"plain", clp_acc_bytes(draft),
                      draft->lanes * fold->fields * clp_max(fold->work_bytes, WORD_BYTES), false,
                      false};
}

void clp_gpu_compose(clp_draft *draft, clp_part part)
{
    const clp_layer *layer = draft->layer;
    clp_define(draft, "SUB_GROUP", clp_floor_pow2(draft->device->sub_group_size));
    if (draft->geometry.form == CLP_FORM_WINDOWS)
        clp_define(draft, "D_EXISTS", draft->geometry.windows.layout[CLP_DEPTH].exists);
    clp_define(draft, "SEEKS_ANY", layer->problem.op == CLPOOL_OP_ANY);
    clp_define(draft, "ZEROS_ADD_NOTHING",
               layer->op->state == CLP_STATE_SUM && !draft->fold.scales_powers &&
                   !draft->fold.counts_present && !draft->fold.reads_real_values);
    clp_add_source(draft, "gpu", "raw");
    clp_add_source(draft, "parts", part.fragment);
    if (part.is_packed)
        clp_add_source(draft, "parts", "packed");
}

clpool_status clp_gpu_require_even_spacing(const clp_draft *draft, clpool_error *error)
{
    const clp_axis *axis = draft->geometry.windows.axis;
    if (axis[CLP_HEIGHT].adaptive || axis[CLP_WIDTH].adaptive)
        return CLP_DECLINE(error, "its windows must be evenly spaced");
    return CLPOOL_OK;
}

int64_t clp_gpu_index_bytes(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    return clp_layer_is(layer, CLP_READS_INDICES) ? clp_type(layer->index_type)->size : 0;
}

void clp_gpu_launch(clp_draft *draft, const char *kernel, const char *aligned_kernel,
                    int64_t groups, int64_t group)
{
    const bool aligns = draft->recipe->choice.knobs[CLP_KNOB_ALIGNED] > 1;
    int64_t widest = 1;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &draft->layer->tensors[role];
        if (tensor->type && !tensor->is_written)
            widest = clp_max(widest, clp_type(tensor->type)->size);
    }
    /* With one lane, an aligned kernel copies whole vectors of memory all the same. */
    const int64_t bytes = draft->lanes > 1 ? draft->lanes * widest : CLP_GPU_VECTOR_BYTES;
    draft->recipe->local_bytes = clp_max(draft->recipe->local_bytes, clp_acc_bytes(draft));
    clp_add_launch(draft, (clp_launch){.kernel = kernel,
                                       .aligned_kernel = aligns ? aligned_kernel : NULL,
                                       .alignment = clp_min(bytes, CLP_GPU_VECTOR_BYTES),
                                       .global = clp_product(groups, group),
                                       .local = group});
}
