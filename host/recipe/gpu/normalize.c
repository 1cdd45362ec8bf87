/* kernels_cl/gpu/normalize.cl and code_softmax.cl */
#include "recipe/gpu/family.h"

#define MOST_UNROLL 8
#define LARGEST_GROUP 512
/* In a shorter row, the two edges would cost more than whole vectors save. */
#define LEAST_RAGGED_VECTORS 8

/* Rows that grow with the batch are taken to be long, so that batches share their programs. */
static bool may_hold_rows(const clp_reduction *reduction)
{
    for (int i = 0; i < reduction->reduced.rank; i++)
        if (reduction->reduced.axis[i].holds_batch)
            return false;
    return true;
}

/* Lanes that divide the axis they run along at any batch, unless a row can have ragged edges. */
static clpool_status pick_lanes(clp_draft *draft, bool *is_ragged, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_axes *along = reduction->along_rows ? &reduction->reduced : &reduction->kept;
    const clp_axes *other = reduction->along_rows ? &reduction->kept : &reduction->reduced;
    const bool is_packed = along->axis[0].stride[CLP_INPUT] == 1;
    const int64_t batch = along->axis[0].holds_batch ? draft->layer->problem.shape[0] : 1;
    const int64_t size = along->axis[0].size | along->axis[0].size / clp_max(batch, 1);
    const int64_t steps = clp_outer_steps(along, 1) | clp_outer_steps(other, 0);
    const int64_t widest = is_packed ? clp_gpu_lanes(draft) : 1;
    const bool has_edges =
        reduction->along_rows && along->rank == 1 && is_packed &&
        (along->axis[0].holds_batch || reduction->count >= LEAST_RAGGED_VECTORS * widest);
    CLP_TRY(clp_pick_lanes(draft, has_edges ? widest : clp_dividing_lanes(size, widest), error));
    if (!has_edges)
        draft->lanes = clp_dividing_lanes(size, draft->lanes);
    *is_ragged = has_edges && (size | steps) % draft->lanes;
    clp_define(draft, "RAGGED", *is_ragged);
    draft->folds_lanes = reduction->along_rows && !*is_ragged && clp_gpu_may_fold_lanes(draft) &&
                         !clp_layer_normalizes_codes(draft->layer);
    return clp_gpu_alignment(
        draft, is_packed && draft->lanes > 1 && (has_edges || steps % draft->lanes == 0), error);
}

/* An accumulator, and a vector for a team's unit; or a long sum for each row of codes. */
static int64_t local_bytes_each(const clp_draft *draft)
{
    if (clp_layer_normalizes_codes(draft->layer))
        return 8 * (draft->geometry.reduction.along_rows ? 1 : draft->lanes);
    return clp_acc_bytes(draft) / draft->fold.fields *
           (draft->fold.fields + draft->fold.keeps_range);
}

/* The smallest team that holds its rows, in a larger work-group if that takes one. */
static clpool_status pick_teams(clp_draft *draft, int64_t steps, clp_teams *teams,
                                clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_device_facts *device = draft->device;
    const int64_t line = clp_gpu_line(draft),
                  usual = clp_gpu_usual_group(draft, local_bytes_each(draft));
    const int64_t largest =
        clp_gpu_traits_of(device).stages && may_hold_rows(reduction)
            ? clp_floor_pow2(clp_min(clp_min(LARGEST_GROUP, device->max_group),
                                     device->local_bytes / local_bytes_each(draft)))
            : usual;
    const int64_t block = reduction->along_rows
                              ? 1
                              : clp_ceil_pow2(clp_limit(reduction->kept.axis[0].size / draft->lanes,
                                                        1, clp_min(line, usual)));
    const int64_t holding = clp_ceil_pow2(clp_max(clp_ceil_div(steps, draft->several), 1));
    const int64_t group = holding * block > usual && holding * block <= largest ? largest : usual;
    const int64_t team = clp_knob_or(draft, CLP_KNOB_TEAM, clp_min(holding, group / block));
    clp_knob_or(draft, CLP_KNOB_BLOCK, group / team);
    return clp_gpu_teams(draft, &(clp_team_request){.least_block = 1}, teams, error);
}

/* A fused step is several loads, and in a ragged row an operand's take a register for each lane. */
static int64_t usual_unroll(const clp_draft *draft, bool is_ragged)
{
    const bool is_wide = draft->lanes * draft->fold.work_bytes > CLP_GPU_VECTOR_BYTES;
    const bool fuses = clp_layer_fuses(draft->layer);
    if (is_wide && fuses && is_ragged)
        return CLP_GPU_LEAST_LOADS - 1;
    return is_wide || fuses ? CLP_GPU_LEAST_LOADS : MOST_UNROLL;
}

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    bool is_ragged;
    CLP_TRY(pick_lanes(draft, &is_ragged, error));
    const bool has_codes = clp_layer_normalizes_codes(draft->layer);
    CLP_TRY(clp_gpu_unroll(draft, usual_unroll(draft, is_ragged), MOST_UNROLL, error));
    const int64_t slot_lanes = reduction->along_rows ? 1 : draft->lanes;
    const int64_t steps = reduction->count * slot_lanes / draft->lanes;
    clp_teams teams;
    CLP_TRY(pick_teams(draft, steps, &teams, error));
    CLP_TRY(clp_use_local(
        draft, clp_ceil_div(teams.group * local_bytes_each(draft), clp_acc_bytes(draft)), error));
    clp_define(draft, "HOLDS_ROWS",
               steps <= teams.size * draft->several && may_hold_rows(reduction));
    /* Codes are added up only once their peak is known, so their rows are not cut into pieces. */
    const int64_t groups = clp_gpu_compose_teams(draft, teams, clp_slot_count(draft, slot_lanes),
                                                 steps, has_codes ? INT64_MAX : 0);
    clp_add_source(draft, "gpu", "seats");
    clp_add_source(draft, "gpu", has_codes ? "code_softmax" : "normalize");
    if (draft->pieces > 1)
        CLP_GPU_LAUNCH(draft, "reduce", groups, teams.group);
    CLP_GPU_LAUNCH(draft, "normalize_rows", groups, teams.group);
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {
    CLP_GPU_LANES,  CLP_GPU_BLOCK,   CLP_GPU_TEAM,    CLP_GPU_SPLIT,
    CLP_GPU_UNROLL, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

const clp_variant clp_gpu_normalize = {.name = "gpu_normalize",
                                       .family = CLP_FAMILY_GPU,
                                       .form = CLP_FORM_NORMALIZATION,
                                       CLP_KNOBS(knobs),
                                       .plan = plan};
