#include "recipe/gpu_family.h"

#define MOST_ACCUMULATOR_BYTES 64

int64_t clp_gpu_lanes(const clp_draft *draft)
{
    const int64_t lane_bytes = draft->fold.fields * draft->fold.work_bytes;
    return clp_min(16 / draft->element_bytes, MOST_ACCUMULATOR_BYTES / lane_bytes);
}

int64_t clp_dividing_lanes(int64_t size, int64_t most)
{
    return size ? clp_min(size & -size, most) : most;
}

int64_t clp_gpu_group(const clp_draft *draft)
{
    /* Mobile GPUs, which have no local memory of their own, do better with small groups. */
    return clp_floor_pow2(
        clp_min(draft->device->local_is_dedicated ? 256 : 64, draft->device->max_group));
}

clpool_status clp_gpu_check_group(const clp_draft *draft, int64_t group, clpool_error *error)
{
    if (group > draft->device->max_group)
        return CLP_DECLINE(error, "a work-group of %" PRId64 " is past the limit of %" PRId64,
                           group, draft->device->max_group);
    return CLPOOL_OK;
}

clpool_status clp_gpu_teams(clp_draft *draft, int64_t size, int64_t least_block, clp_teams *teams,
                            clpool_error *error)
{
    const int64_t group = clp_floor_pow2(
        clp_min(clp_gpu_group(draft), draft->device->local_bytes / clp_acc_bytes(draft)));
    if (clp_knob_is_set(draft, CLP_KNOB_BLOCK))
        least_block = clp_knob_or(draft, CLP_KNOB_BLOCK, 1);
    teams->size =
        clp_knob_or(draft, CLP_KNOB_TEAM, clp_floor_pow2(clp_min(size, group / least_block)));
    teams->block = clp_knob_or(draft, CLP_KNOB_BLOCK, group / teams->size);
    if (teams->size != clp_floor_pow2(teams->size))
        return CLP_DECLINE(error, "a team of %" PRId64 " is not a power of two", teams->size);
    CLP_TRY(clp_gpu_check_group(draft, teams->block * teams->size, error));
    clp_define(draft, "BLOCK", teams->block);
    clp_define(draft, "TEAM", teams->size);
    return clp_use_local(draft, teams->block * teams->size, error);
}

clpool_status clp_gpu_alignment(clp_draft *draft, int64_t step, clpool_error *error)
{
    const bool possible = draft->lanes > 1 && step % draft->lanes == 0;
    const int64_t aligned = clp_knob_or(draft, CLP_KNOB_ALIGNED,
                                        possible && draft->device->needs_aligned_loads ? 2 : 1);
    if (aligned > (possible ? 2 : 1))
        return CLP_DECLINE(error, "aligned cannot be %" PRId64 " with these lanes and strides",
                           aligned);
    return CLPOOL_OK;
}

void clp_gpu_launch(clp_draft *draft, const char *kernel, const char *aligned_kernel,
                    int64_t groups, int64_t group)
{
    const bool aligns = draft->recipe->choice.knobs[CLP_KNOB_ALIGNED] > 1;
    draft->recipe->local_bytes = clp_max(draft->recipe->local_bytes, clp_acc_bytes(draft));
    clp_add_launch(draft, (clp_launch){.kernel = kernel,
                                       .aligned_kernel = aligns ? aligned_kernel : NULL,
                                       .alignment = draft->lanes * draft->element_bytes,
                                       .global = clp_product(groups, group),
                                       .local = group});
}
