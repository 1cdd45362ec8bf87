/* top_k, quantile and cumsum on a GPU. */
#include "recipe/gpu/lines.h"

#include <math.h>

#define ROOMY_REGISTER_BYTES 512
/* Of a row that a team reads many times over, and of all those passes together for top_k. */
#define LONGEST_PASSED_ROW 2048
#define MOST_PASSED_ELEMENTS (1 << 15)
/* So few columns, if they are so long, keep too few teams busy. */
#define FEW_COLUMNS 32
#define LONG_COLUMN 4096
/* Splitting reads a line twice, or takes many launches, so it has to gain this much. */
#define LEAST_PIECES 4
#define MOST_PIECES 1024
#define LEAST_PIECE 4096
/* A work-group's counts are 32 bits. */
#define LONGEST_PIECE (INT64_C(1) << 30)

static bool selects_along(const clp_reduction *reduction)
{
    const clp_dimension *column = &reduction->kept.axis[0];
    return reduction->along_rows ||
           (!column->holds_batch && column->size < FEW_COLUMNS && reduction->count > LONG_COLUMN);
}

void clp_rank_gpu_lines(const clp_layer *layer, const clp_geometry *geometry, clp_ranking *order)
{
    const clp_reduction *reduction = &geometry->reduction;
    if (geometry->form == CLP_FORM_SCAN) {
        clp_prefer(order, &clp_gpu_cumsum, "a team for each row, or a work-item for each column");
        return;
    }
    const bool is_short =
        clp_layer_is(layer, CLP_RANKS)
            ? clp_product(reduction->count, layer->problem.k) <= MOST_PASSED_ELEMENTS &&
                  reduction->count <= 2 * LONGEST_PASSED_ROW
            : reduction->count <= LONGEST_PASSED_ROW;
    if (is_short || !selects_along(reduction))
        clp_prefer(order, &clp_gpu_select, "a team makes every pass over its line in one launch");
    clp_prefer(order, &clp_gpu_radix, "a work-group settles a whole byte in each pass");
}

/* How many vectors of keys or sums would fill a work-item's registers. */
static int64_t held_vectors(const clp_draft *draft)
{
    return clp_gpu_traits_of(draft->device).register_bytes / clp_acc_bytes(draft);
}

/* Where each lane selects from a line of its own, it holds all of that search's state. With absent
 * elements that includes a rank, for which small register files have no room to spare. */
static int64_t states_of_a_lane(const clp_draft *draft)
{
    if (draft->geometry.reduction.along_rows || draft->geometry.form != CLP_FORM_SELECTION)
        return 1;
    const bool is_tight = clp_gpu_traits_of(draft->device).register_bytes < ROOMY_REGISTER_BYTES;
    return is_tight && clp_layer_leaves_out(draft->layer) ? 16 : 8;
}

/* Settles the lanes, the aligned knob and `several`, after the direction and the fold. */
static clpool_status settle_vectors(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const bool along_rows = reduction->along_rows;
    const clp_axes *own = along_rows ? &reduction->reduced : &reduction->kept,
                   *other = along_rows ? &reduction->kept : &reduction->reduced;
    const bool is_packed = own->axis[0].stride[CLP_INPUT] == 1,
               crashes = draft->device->crashes_on_long16 && draft->fold.work_bytes == 8;
    const int64_t states = states_of_a_lane(draft),
                  roomy = clp_gpu_traits_of(draft->device).register_bytes / states /
                          draft->fold.work_bytes;
    const int64_t steps = clp_outer_steps(own, 1) | clp_outer_steps(other, 0),
                  widest = clp_min(CLP_GPU_VECTOR_BYTES / draft->element_bytes,
                                   clp_limit(clp_floor_pow2(roomy), 1, crashes ? 8 : 16));
    CLP_TRY(clp_pick_lanes(draft, is_packed ? clp_dividing_lanes(steps, widest) : 1, error));
    CLP_TRY(clp_gpu_alignment(draft, is_packed && draft->lanes > 1 && steps % draft->lanes == 0,
                              error));
    /* A scan across the team holds each vector's total three times over. */
    const int64_t loads = draft->fold.fields * draft->fold.work_bytes > 8 ? 2 : CLP_GPU_LEAST_LOADS;
    return clp_gpu_unroll(draft, clp_limit(held_vectors(draft) / clp_max(states, 4), 1, loads), 8,
                          error);
}

/* A work-group of teams, unless the team's knob asks for more members than it has. */
static clp_crew crew_of(clp_draft *draft, int64_t usual_team, int64_t bytes_each)
{
    const int64_t group =
        clp_knob_or(draft, CLP_KNOB_GROUP, clp_gpu_usual_group(draft, bytes_each));
    const int64_t team = clp_knob_or(draft, CLP_KNOB_TEAM, clp_min(usual_team, group));
    return (clp_crew){team, group % team ? 0 : group / team, draft->lanes, 0};
}

/* Few sizes of team, so that a few programs serve every length. */
static int64_t team_along(int64_t steps)
{
    return steps <= 2 ? 1 : steps <= 32 ? 4 : 32;
}

/* How many pieces of each of so many slots fill the device, with this many work-items for each. */
static int64_t filling_pieces(clp_draft *draft, int64_t slots, int64_t work_items, int64_t most)
{
    const int64_t groups =
        clp_knob_or(draft, CLP_KNOB_SPLIT, clp_gpu_traits_of(draft->device).items_per_unit / 128);
    const int64_t wanted = draft->device->compute_units * groups * 128 / work_items;
    const int64_t pieces = clp_min(clp_min(wanted / clp_max(slots, 1), most), MOST_PIECES);
    return pieces >= LEAST_PIECES ? pieces : 1;
}

static void launch(clp_draft *draft, clp_stage stage, clp_crew crew)
{
    clp_gpu_launch(draft, stage.kernel, stage.aligned_kernel,
                   clp_ceil_div(stage.tasks, clp_max(crew.block, 1)), crew.team * crew.block);
}

static void launch_stages(clp_draft *draft, clp_crew crew)
{
    clp_stage stages[CLP_MAX_LAUNCHES];
    const int count = clp_selection_stages(draft, clp_line_slots(draft, crew.slot_lines), stages);
    for (int i = 0; i < count; i++)
        launch(draft, stages[i], crew);
}

static clpool_status plan_select(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    reduction->along_rows = selects_along(reduction);
    clp_fold_keys(draft, false);
    CLP_TRY(settle_vectors(draft, error));
    const int64_t steps = clp_line_steps(draft), across = steps < 32 ? 1 : steps < 512 ? 4 : 16;
    const clp_crew crew = crew_of(draft, reduction->along_rows ? team_along(steps) : across,
                                  clp_max(draft->lanes, draft->several) * draft->fold.work_bytes);
    /* Two bits at a time halve the passes, and take three counts for each lane. */
    const int digit_bits = held_vectors(draft) >= 16 ? 2 : 1;
    CLP_TRY(clp_compose_passes(draft, crew, digit_bits, error));
    launch_stages(draft, crew);
    return CLPOOL_OK;
}

static clpool_status plan_radix(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    const bool ranks = clp_layer_is(draft->layer, CLP_RANKS);
    if (ranks && reduction->count > INT32_MAX)
        return CLP_DECLINE(error, "its top_k takes an axis of under 2^31 elements");
    reduction->along_rows = true;
    clp_fold_keys(draft, false);
    CLP_TRY(settle_vectors(draft, error));
    /* For its exchanges, its counters and its part of the bins. */
    const int64_t bytes_each = (draft->several + 32) * draft->fold.work_bytes;
    const int64_t group =
        clp_knob_or(draft, CLP_KNOB_GROUP, clp_gpu_usual_group(draft, bytes_each));
    /* What each piece leaves is read again by one work-group, which must not take longer. */
    const int64_t left = ranks ? clp_max(draft->layer->problem.k, 1) : CLP_DIGIT_BINS;
    const int64_t most = clp_min(reduction->count / LEAST_PIECE,
                                 (int64_t)sqrt((double)reduction->count / (double)left));
    const int64_t needed = ranks ? 1 : clp_line_steps(draft) * draft->lanes / LONGEST_PIECE + 1;
    clp_cut_lines(draft, clp_max(filling_pieces(draft, reduction->outputs, group, most), needed),
                  1);
    CLP_TRY(clp_compose_radix(draft, group, error));
    launch_stages(draft, (clp_crew){group, 1, 1, 0});
    return CLPOOL_OK;
}

static clp_crew cut_rows(clp_draft *draft)
{
    const int64_t steps = clp_line_steps(draft), rows = draft->geometry.reduction.outputs;
    const clp_crew crew = crew_of(draft, steps <= 512 ? team_along(steps) : CLP_LARGEST_KNOB,
                                  draft->several * draft->fold.fields * draft->fold.work_bytes);
    const int64_t round = crew.team * draft->several;
    const int64_t most = crew.block == 1 ? steps / (2 * round) : 1;
    clp_cut_lines(draft, filling_pieces(draft, rows, crew.team, most), round);
    return crew;
}

/* A piece adds up the totals of all those before it, so there are no more than it is long. */
static clp_crew cut_columns(clp_draft *draft)
{
    const int64_t steps = clp_line_steps(draft);
    const int64_t most = clp_min((int64_t)sqrt((double)steps), steps / 32);
    clp_cut_lines(draft, filling_pieces(draft, clp_line_slots(draft, draft->lanes), 1, most),
                  draft->several);
    clp_define(draft, "SWEEP", 1);
    return crew_of(draft, 1, 0);
}

static clpool_status plan_cumsum(clp_draft *draft, clpool_error *error)
{
    const bool along_rows = draft->geometry.reduction.along_rows;
    clp_fold_running(draft);
    CLP_TRY(settle_vectors(draft, error));
    const clp_crew crew = along_rows ? cut_rows(draft) : cut_columns(draft);
    if (!along_rows && crew.team > 1)
        return CLP_DECLINE(error, "down columns, its team is 1");
    CLP_TRY(clp_compose_running(draft, crew, 0, error));
    const int64_t slots = clp_line_slots(draft, crew.slot_lines);
    if (draft->pieces > 1)
        launch(draft, CLP_STAGE("add_up", slots * (draft->pieces - 1)), crew);
    launch(draft, CLP_STAGE("scan", slots * draft->pieces), crew);
    return CLPOOL_OK;
}

#define VECTOR_KNOBS CLP_GPU_LANES, CLP_GPU_GROUP, CLP_GPU_UNROLL, CLP_GPU_ALIGNED, CLP_FIXED_SIZES

static const clp_knob_range select_knobs[] = {CLP_GPU_TEAM, VECTOR_KNOBS};
static const clp_knob_range radix_knobs[] = {CLP_GPU_SPLIT, VECTOR_KNOBS};
static const clp_knob_range cumsum_knobs[] = {CLP_GPU_TEAM, CLP_GPU_SPLIT, VECTOR_KNOBS};

const clp_variant clp_gpu_select = {.name = "gpu_select",
                                    .family = CLP_FAMILY_GPU,
                                    .form = CLP_FORM_SELECTION,
                                    CLP_KNOBS(select_knobs),
                                    .plan = plan_select};
const clp_variant clp_gpu_radix = {.name = "gpu_radix",
                                   .family = CLP_FAMILY_GPU,
                                   .form = CLP_FORM_SELECTION,
                                   CLP_KNOBS(radix_knobs),
                                   .plan = plan_radix};
const clp_variant clp_gpu_cumsum = {.name = "gpu_cumsum",
                                    .family = CLP_FAMILY_GPU,
                                    .form = CLP_FORM_SCAN,
                                    CLP_KNOBS(cumsum_knobs),
                                    .plan = plan_cumsum};
