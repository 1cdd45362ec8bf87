#include "recipe/cpu/reduction.h"

/* A second launch costs about as much as reading this. */
#define LEAST_PIECE_BYTES (256 * 1024)
/* A task this small is prefetched whole, by the one before it. */
#define SMALL_TASK_BYTES (16 * 1024)
/* Rows that are mapped after they are folded should still be in the first cache. */
#define MAPPED_ROWS_BYTES (16 * 1024)

/* Tiers that are not reached cost nothing, so a few classes cover every length. */
int clp_cpu_levels(const clp_draft *draft)
{
    const int needed = clp_cascade_levels(draft, draft->geometry.most_elements);
    return !draft->fold.rounds ? 1 : needed <= 4 ? 4 : needed <= 7 ? 7 : 14;
}

int64_t clp_cpu_split(clp_draft *draft, int64_t slots, int64_t tasks, int64_t granule,
                      int64_t position_bytes)
{
    const int64_t work_items = clp_cpu_work_items(draft, 4);
    const int64_t least = clp_ceil_div(LEAST_PIECE_BYTES, granule * position_bytes);
    clp_split(draft, &(clp_split_request){.slots = slots,
                                          .tasks = tasks,
                                          .wanted_tasks = work_items,
                                          .length = draft->geometry.reduction.count,
                                          .granule = granule,
                                          .least_granules = least});
    return work_items;
}

int64_t clp_cpu_ahead_of_tasks(const clp_draft *draft, int64_t task_stride, int64_t run_bytes,
                               int64_t nearby)
{
    const clp_axes *reduced = &draft->geometry.reduction.reduced;
    const int64_t least = draft->recipe->choice.knobs[CLP_KNOB_PREFETCH];
    if (run_bytes > SMALL_TASK_BYTES)
        return nearby;
    const int64_t stride = reduced->rank > 1 ? reduced->axis[1].stride[CLP_INPUT] : task_stride;
    return clp_ceil_div(2 * least, clp_max(run_bytes, 1)) * stride;
}

static bool follow_one_another(const clp_reduction *reduction, clp_role role)
{
    return reduction->reduced.rank == 1 && reduction->reduced.axis[0].stride[role] == 1 &&
           reduction->kept.axis[0].stride[role] == reduction->count;
}

static bool has_flat_operands(const clp_reduction *reduction)
{
    for (clp_role role = CLP_MASK; role < CLP_SCRATCH; role++)
        if (reduction->kept.axis[0].stride[role] && !follow_one_another(reduction, role))
            return false;
    return true;
}

void clp_cpu_compose_reduction(clp_draft *draft, int64_t slot_lanes, bool transposes)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    clp_compose_reduction(draft, slot_lanes, clp_cpu_levels(draft));
    if (clp_layer_is(draft->layer, CLP_NORMALIZES)) {
        clp_cpu_define_ahead(draft, "OUT_AHEAD",
                             reduction->along_rows
                                 ? clp_cpu_prefetch_for(draft, 1) / draft->element_bytes
                                 : 2 * draft->lanes);
        clp_define(draft, "MAPS_FLAT",
                   transposes && has_flat_operands(reduction) &&
                       follow_one_another(reduction, CLP_INPUT) &&
                       follow_one_another(reduction, CLP_OUTPUT));
        clp_add_source(draft, "cpu", "map");
    }
    clp_add_source(draft, "cpu", "deliver");
}

void clp_cpu_launch_pieces(clp_draft *draft, const char *skeleton, int64_t slots, int64_t tasks,
                           int64_t work_items)
{
    clp_cpu_launch(draft, skeleton, tasks * draft->pieces, work_items);
    if (draft->pieces == 1)
        return;
    clp_add_source(draft, "cpu", "join_pieces");
    const int64_t joins = slots * (clp_layer_is(draft->layer, CLP_NORMALIZES) ? draft->pieces : 1);
    clp_add_launch(draft, (clp_launch){.kernel = "join_pieces", .global = joins, .local = 1});
}

static int64_t rows_in_slot(clp_draft *draft)
{
    if (!clp_layer_is(draft->layer, CLP_NORMALIZES))
        return draft->lanes;
    const int64_t row_bytes = clp_max(draft->geometry.reduction.count, 1) * draft->element_bytes *
                              (1 + draft->layer->problem.residual);
    const int64_t cached =
        clp_floor_pow2(clp_limit(MAPPED_ROWS_BYTES / row_bytes, 1, draft->lanes));
    return clp_min(clp_knob_or(draft, CLP_KNOB_BLOCK, cached), draft->lanes);
}

void clp_cpu_launch_slots(clp_draft *draft, clp_slot_fold fold)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    const int64_t rows = rows_in_slot(draft), slots = clp_slot_count(draft, rows);
    const int64_t position_bytes = clp_min(column->size, rows) * draft->element_bytes;
    const int64_t work_items = clp_cpu_split(draft, slots, slots, fold.granule, position_bytes);
    const int64_t nearby = clp_cpu_prefetch(draft, fold.streams) / draft->element_bytes;
    const int64_t task_stride = column->size > rows ? rows * column->stride[CLP_INPUT]
                                                    : reduction->kept.axis[1].stride[CLP_INPUT];
    clp_cpu_define_ahead(
        draft, "AHEAD",
        clp_cpu_ahead_of_tasks(draft, task_stride, run->size * position_bytes, nearby));
    clp_cpu_compose_reduction(draft, rows, fold.transposes);
    if (fold.helper)
        clp_add_source(draft, "cpu", fold.helper);
    clp_add_source(draft, "cpu", fold.fragment);
    clp_cpu_launch_pieces(draft, "slots", slots, slots, work_items);
}
