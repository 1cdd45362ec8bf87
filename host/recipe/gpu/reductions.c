/* kernels_cl/gpu/columns.cl, rows.cl, pixels.cl and short_rows.cl */
#include "recipe/gpu/family.h"

#include <stdlib.h>

#define MOST_UNROLL 8
#define WARP 32
/* A second launch repays only a work-item with more batches of loads than this to do. */
#define MOST_UNSPLIT_BATCHES 8
#define PIECES_FOR_A_JOINER 4
#define LONGEST_SHORT_ROW 256
#define LONGEST_UNROLLED_ROW 4
/* With fewer in a run, its last elements would be the longer chain of additions. */
#define LEAST_RAGGED_VECTORS 3

/* Whether the vectors beside any of the input's are its own too, so that they may be read. */
static bool has_no_gaps(const clp_draft *draft)
{
    const clp_tensor *input = &draft->layer->tensors[CLP_INPUT];
    int64_t filled = 1;
    for (int round = 0; round < input->rank; round++)
        for (int axis = 0; axis < input->rank; axis++)
            filled *= llabs(input->stride[axis]) == filled ? clp_max(input->size[axis], 1) : 1;
    return filled == input->span;
}

/* Settles the lanes and the loads in flight, for vectors that start at multiples of `steps`. If
 * they `may_straddle`, they stay at their widest and are shifted into place. */
static clpool_status pick_vectors(clp_draft *draft, int64_t widest, int64_t steps,
                                  bool may_straddle, clpool_error *error)
{
    const bool is_packed = widest > 1;
    may_straddle &= has_no_gaps(draft);
    CLP_TRY(
        clp_pick_lanes(draft, may_straddle ? widest : clp_dividing_lanes(steps, widest), error));
    draft->lanes = clp_min(draft->lanes, widest);
    draft->shifts =
        may_straddle && steps % draft->lanes && draft->lanes * draft->element_bytes >= 4;
    draft->lanes = draft->shifts ? draft->lanes : clp_dividing_lanes(steps, draft->lanes);
    CLP_TRY(clp_gpu_alignment(draft, is_packed && draft->lanes > 1 && !draft->shifts, error));
    /* A state that folds several terms at once divides, or takes an exponential, once for all. */
    const bool takes_more = draft->fold.folds_several && !draft->shifts &&
                            draft->lanes * draft->fold.work_bytes <= CLP_GPU_VECTOR_BYTES;
    /* A shifted vector is two loads, and a state of several fields has large terms too. */
    const bool is_crowded =
        (draft->shifts || draft->fold.fields > 1) &&
        2 * clp_acc_bytes(draft) >= clp_gpu_traits_of(draft->device).register_bytes;
    return clp_gpu_unroll(draft, takes_more ? MOST_UNROLL : CLP_GPU_LEAST_LOADS / (is_crowded + 1),
                          draft->shifts ? CLP_GPU_LEAST_LOADS : MOST_UNROLL, error);
}

/* Each slot's pieces get as many work-items as they can keep busy. */
static clpool_status add_join(clp_draft *draft, clpool_error *error)
{
    const int64_t slots =
        clp_slot_count(draft, draft->geometry.reduction.along_rows ? 1 : draft->lanes);
    const int64_t group = clp_gpu_usual_group(draft, clp_acc_bytes(draft));
    const int64_t team =
        clp_min(clp_ceil_pow2(clp_ceil_div(draft->pieces, PIECES_FOR_A_JOINER)), group);
    clp_define(draft, "JOIN_GROUP", group);
    clp_define_size(draft, "JOIN_TEAM", team);
    clp_define_divisor(draft, "JOIN_BLOCK", group / team);
    clp_gpu_launch(draft, "join_pieces", NULL, clp_ceil_div(slots, group / team), group);
    return clp_use_local(draft, group, error);
}

static void add_shifting(clp_draft *draft)
{
    const clp_tensor *input = &draft->layer->tensors[CLP_INPUT];
    const clp_dimension *column = &draft->geometry.reduction.kept.axis[0];
    const bool may_be_short = draft->recipe->choice.variant == &clp_gpu_columns &&
                              (column->holds_batch || column->size < draft->lanes);
    clp_define_size_if(draft, "USED_LANES",
                       may_be_short ? clp_min(column->size, draft->lanes) : draft->lanes,
                       may_be_short);
    clp_define_size(draft, "FIRST_COVERED", input->lowest + draft->lanes - 1);
    clp_define_size(draft, "LAST_COVERED", input->lowest + input->span - 2 * draft->lanes);
    clp_add_source(draft, "gpu", "shifted");
}

/* There are `count` teams, with `steps` each. */
static clpool_status finish_plan(clp_draft *draft, const char *skeleton, clp_teams teams,
                                 int64_t count, int64_t steps, clpool_error *error)
{
    CLP_TRY(clp_use_local(draft, teams.group, error));
    const int64_t groups = clp_gpu_compose_teams(draft, teams, count, steps, MOST_UNSPLIT_BATCHES);
    if (draft->shifts)
        add_shifting(draft);
    clp_add_source(draft, "gpu", "pieces");
    if (draft->recipe->choice.variant == &clp_gpu_pixels)
        clp_add_source(draft, "gpu", "cycles");
    clp_add_source(draft, "gpu", skeleton);
    CLP_GPU_LAUNCH(draft, "reduce", groups, teams.group);
    return draft->pieces > 1 ? add_join(draft, error) : CLPOOL_OK;
}

static clpool_status plan_columns(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0];
    if (reduction->along_rows)
        return CLP_DECLINE(error, "the innermost axis is reduced, not kept");
    const bool is_packed = column->stride[CLP_INPUT] == 1 && reduction->count;
    /* Columns that grow with the batch are never taken to align, so that batches share a program.
     */
    const int64_t steps = column->holds_batch
                              ? 1
                              : column->size | clp_outer_steps(&reduction->kept, 1) |
                                    clp_outer_steps(&reduction->reduced, 0);
    const int64_t widest = is_packed ? clp_gpu_lanes(draft) : 1;
    CLP_TRY(pick_vectors(
        draft, column->holds_batch ? widest : clp_min(widest, clp_ceil_pow2(column->size)), steps,
        true, error));

    const int64_t line = clp_min(clp_gpu_line(draft), WARP);
    const int64_t block = clp_limit(clp_ceil_div(column->size, draft->lanes), 1, line);
    const clp_team_request request = {.count = clp_slot_count(draft, draft->lanes),
                                      .steps = reduction->count,
                                      .least_size = line / block,
                                      .least_block = block};
    clp_teams teams;
    CLP_TRY(clp_gpu_teams(draft, &request, &teams, error));
    return finish_plan(draft, "columns", teams, request.count, request.steps, error);
}

static clpool_status plan_rows(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *run = &reduction->reduced.axis[0];
    if (!reduction->along_rows)
        return CLP_DECLINE(error, "the innermost axis is kept, not reduced");
    const bool is_packed = run->stride[CLP_INPUT] == 1, many_runs = reduction->reduced.rank > 1;
    const int64_t steps = many_runs ? run->size | clp_outer_steps(&reduction->kept, 0) |
                                          clp_outer_steps(&reduction->reduced, 1)
                                    : 0;
    const int64_t widest = is_packed ? clp_gpu_lanes(draft) : 1;
    /* Positions must rise evenly from vector to vector. */
    CLP_TRY(pick_vectors(draft, widest, steps,
                         !draft->fold.ranks && run->size >= LEAST_RAGGED_VECTORS * widest, error));
    draft->folds_lanes = clp_gpu_may_fold_lanes(draft);
    const int64_t vectors = run->size / draft->lanes;
    clp_define_divisor_if(draft, "RUN_VECTORS", many_runs ? vectors : 1, many_runs);
    clp_define(draft, "RAGGED_RUNS", draft->shifts);
    const clp_team_request request = {.count = reduction->outputs,
                                      .steps = clp_axes_size(&reduction->reduced, 1) * vectors,
                                      .least_size = clp_min(clp_gpu_line(draft), WARP),
                                      .least_block = 1};
    clp_teams teams;
    CLP_TRY(clp_gpu_teams(draft, &request, &teams, error));
    return finish_plan(draft, "rows", teams, request.count, request.steps, error);
}

static clpool_status plan_pixels(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    if (!clp_reduces_pixels(reduction))
        return CLP_DECLINE(error, "it takes one run of pixels, with no gaps");
    const int64_t channels = reduction->kept.axis[0].size,
                  steps = clp_outer_steps(&reduction->kept, 1);
    clp_run_lanes_across(draft, reduction->kept.axis[0].stride, channels,
                         reduction->reduced.axis[0].stride);
    /* With ranks, each lane also keeps its place in the cycle. */
    const int64_t room = clp_gpu_traits_of(draft->device).register_bytes / 4;
    const int64_t widest =
        draft->fold.ranks ? clp_floor_pow2(room / (3 * draft->fold.work_bytes)) : room;
    CLP_TRY(pick_vectors(draft, clp_min(widest, clp_gpu_lanes(draft)), steps, true, error));
    const int64_t rows = clp_axes_size(&reduction->kept, 1),
                  cycles = reduction->count / clp_cycle_pixels(channels, draft->lanes);
    clp_teams teams;
    CLP_TRY(clp_gpu_cycle_teams(draft, channels, rows, cycles, &teams, error));
    return finish_plan(draft, "pixels", teams, rows, cycles, error);
}

static clpool_status plan_short_rows(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t length = reduction->count,
                  in_a_copy = CLP_GPU_VECTOR_BYTES / draft->element_bytes;
    const bool follow = reduction->along_rows && reduction->reduced.rank == 1 &&
                        reduction->reduced.axis[0].stride[CLP_INPUT] == 1 &&
                        reduction->kept.axis[0].stride[CLP_INPUT] == length &&
                        clp_axes_size(&reduction->kept, 1) == 1;
    if (!follow || !length)
        return CLP_DECLINE(error, "it takes rows that follow one another");
    CLP_TRY(clp_gpu_unroll(draft, MOST_UNROLL, MOST_UNROLL, error));
    const int64_t copies = draft->several;
    const int64_t group = clp_knob_or(draft, CLP_KNOB_GROUP,
                                      clp_gpu_usual_group(draft, copies * CLP_GPU_VECTOR_BYTES));
    if (length > clp_min(LONGEST_SHORT_ROW, copies * group))
        return CLP_DECLINE(error, "rows of %" PRId64 " are too long", length);
    draft->lanes = 1;
    draft->several = draft->fold.folds_several ? MOST_UNROLL : CLP_GPU_LEAST_LOADS;
    CLP_TRY(clp_gpu_use_group(draft, group, error));
    CLP_TRY(clp_use_local(
        draft, clp_ceil_div(copies * group * CLP_GPU_VECTOR_BYTES, clp_acc_bytes(draft)), error));
    CLP_TRY(clp_gpu_alignment(draft, true, error));

    /* A block is whole copies, and no larger than leaves two for each compute unit. */
    const int64_t filling = clp_max(reduction->outputs / (2 * draft->device->compute_units), WARP);
    const int64_t block = clp_min(copies * group / length, filling / in_a_copy) * in_a_copy;
    clp_define(draft, "COPIES", copies);
    clp_define_size(draft, "BLOCK", block);
    clp_define_size_if(draft, "ROW_LENGTH", length, length > LONGEST_UNROLLED_ROW);
    clp_compose_reduction(draft, 1, 1);
    clp_gpu_compose(draft, clp_gpu_part(draft, draft->several));
    clp_add_source(draft, "gpu", "batch");
    clp_add_source(draft, "gpu", "short_rows");
    CLP_GPU_LAUNCH(draft, "reduce", clp_ceil_div(reduction->outputs, block), group);
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {
    CLP_GPU_LANES,  CLP_GPU_BLOCK,   CLP_GPU_TEAM,    CLP_GPU_SPLIT,
    CLP_GPU_UNROLL, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

static const clp_knob_range pixels_knobs[] = {
    CLP_GPU_LANES,  CLP_GPU_GROUP,   CLP_GPU_TEAM,    CLP_GPU_SPLIT,
    CLP_GPU_UNROLL, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

static const clp_knob_range short_rows_knobs[] = {
    CLP_GPU_GROUP,
    CLP_GPU_UNROLL,
    CLP_GPU_ALIGNED,
    CLP_FIXED_SIZES,
};

const clp_variant clp_gpu_columns = {.name = "gpu_columns",
                                     .family = CLP_FAMILY_GPU,
                                     .form = CLP_FORM_REDUCTION,
                                     CLP_KNOBS(knobs),
                                     .plan = plan_columns};

const clp_variant clp_gpu_rows = {.name = "gpu_rows",
                                  .family = CLP_FAMILY_GPU,
                                  .form = CLP_FORM_REDUCTION,
                                  CLP_KNOBS(knobs),
                                  .plan = plan_rows};

const clp_variant clp_gpu_pixels = {.name = "gpu_pixels",
                                    .family = CLP_FAMILY_GPU,
                                    .form = CLP_FORM_REDUCTION,
                                    CLP_KNOBS(pixels_knobs),
                                    .plan = plan_pixels};

const clp_variant clp_gpu_short_rows = {.name = "gpu_short_rows",
                                        .family = CLP_FAMILY_GPU,
                                        .form = CLP_FORM_REDUCTION,
                                        CLP_KNOBS(short_rows_knobs),
                                        .plan = plan_short_rows};
