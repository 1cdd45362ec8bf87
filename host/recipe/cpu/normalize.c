/* A normalization is planned as the reduction of the same axes. */
#include "recipe/cpu/reduction.h"

#define LONGEST_SHORT_ROW 31
/* Few enough that their sum stays within CLP_SAFE_CHAIN. */
#define KEPT_VECTORS 128
#define KEPT_LANES 16
/* Enough work between two steps of a row to hide their latency. */
#define BUSY_VECTORS 32

/* Whether each row is one run, of a length in this range. Only the general fold has a choice of
 * lanes, blocks and unrolling. */
static bool may_keep_rows(const clp_draft *draft, int64_t least, int64_t most)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *run = &reduction->reduced.axis[0];
    return reduction->reduced.rank == 1 && !run->holds_batch && run->size >= least &&
           run->size <= most && !clp_knob_is_set(draft, CLP_KNOB_LANES) &&
           !clp_knob_is_set(draft, CLP_KNOB_BLOCK) && !clp_knob_is_set(draft, CLP_KNOB_UNROLL);
}

static bool keeps_exponentials(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    return layer->problem.op == CLPOOL_OP_SOFTMAX && !clp_layer_leaves_out(layer) &&
           may_keep_rows(draft, clp_layer_fuses(layer) ? KEPT_LANES : LONGEST_SHORT_ROW + 1,
                         (int64_t)KEPT_VECTORS * KEPT_LANES);
}

/* As many as fit on the stack, and few enough that their fold stays within CLP_SAFE_CHAIN. */
static int64_t kept_sources(const clp_draft *draft)
{
    const int64_t bytes = draft->fold.gives_logits ? draft->fold.work_bytes : draft->element_bytes;
    return CLP_CPU_PRIVATE_BYTES / (KEPT_LANES * bytes);
}

static void plan_kept_rows(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    draft->lanes = KEPT_LANES;
    draft->several = 8;
    const int64_t vectors = kept_sources(draft);
    const int64_t rows = clp_floor_pow2(
        clp_limit(vectors / 4 / clp_ceil_div(reduction->count, KEPT_LANES), 1, KEPT_LANES));
    clp_define(draft, "KEPT_VECTORS", vectors);
    clp_cpu_define_ahead(draft, "AHEAD", clp_cpu_prefetch(draft, 2) / draft->element_bytes);
    clp_cpu_compose_reduction(draft, rows, false);
    clp_cpu_launch(draft, "kept_rows", clp_slot_count(draft, rows), clp_cpu_work_items(draft, 4));
}

static void plan_softmax(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_axes *kept = &reduction->kept;
    const int64_t *stride = kept->axis[kept->axis[0].size > 1 ? 0 : 1].stride;
    draft->lanes = KEPT_LANES;
    const int64_t rows = clp_max(BUSY_VECTORS / clp_ceil_div(reduction->count, KEPT_LANES), 1);
    const int64_t rows_ahead = clp_max(
        rows, clp_ceil_div(clp_cpu_prefetch(draft, 1), reduction->count * draft->element_bytes));
    clp_compose_reduction(draft, 1, 1);
    clp_define(draft, "KEPT_VECTORS", KEPT_VECTORS);
    clp_define_size(draft, "KEPT_ROWS", rows);
    clp_cpu_define_ahead(draft, "AHEAD", rows_ahead * stride[CLP_INPUT]);
    clp_cpu_define_ahead(draft, "OUT_AHEAD", rows_ahead * stride[CLP_OUTPUT]);
    clp_cpu_launch(draft, "softmax", reduction->outputs, clp_cpu_work_items(draft, 32));
}

static clpool_status plan_codes(clp_draft *draft, clpool_error *error)
{
    CLP_TRY(clp_pick_lanes(draft, 16, error));
    const int64_t slot_lanes = draft->geometry.reduction.along_rows ? 1 : draft->lanes;
    clp_define(draft, "AHEAD", 0);
    clp_compose_reduction(draft, slot_lanes, 1);
    clp_cpu_launch(draft, "code_softmax", clp_slot_count(draft, slot_lanes),
                   clp_cpu_work_items(draft, 32));
    return CLPOOL_OK;
}

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    if (clp_layer_normalizes_codes(draft->layer))
        return plan_codes(draft, error);
    if (!reduction->along_rows)
        return clp_cpu_columns.plan(draft, error);
    if (keeps_exponentials(draft)) {
        plan_softmax(draft);
        return CLPOOL_OK;
    }
    if (clp_layer_fuses(draft->layer) &&
        may_keep_rows(draft, LONGEST_SHORT_ROW + 1, kept_sources(draft) * KEPT_LANES)) {
        plan_kept_rows(draft);
        return CLPOOL_OK;
    }
    if (!clp_cpu_can_transpose(draft) ||
        reduction->reduced.axis[0].size >
            (draft->layer->problem.has_mask ? CLP_CPU_SHORT_MASKED_ROW : LONGEST_SHORT_ROW) ||
        clp_knob_or(draft, CLP_KNOB_LANES, 16) != 16 || clp_knob_or(draft, CLP_KNOB_UNROLL, 8) != 8)
        return clp_cpu_rows.plan(draft, error);
    clp_cpu_plan_transposed(draft);
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {CLP_CPU_LANES, CLP_RANGE(BLOCK, 1, 4, 16, 32, 64, 128, 256),
                                       CLP_CPU_UNROLL, CLP_CPU_COMMON_KNOBS};

const clp_variant clp_cpu_normalize = CLP_CPU_VARIANT("cpu_normalize", NORMALIZATION, knobs, plan);
