/* A lane for each row: kernels_cl/cpu/rows_dealt.cl and rows_transposed.cl */
#include "recipe/cpu/reduction.h"

#define LONGEST_DEALT_ROW 12
/* Past this, dealing rows of bytes out costs more than transposing them. */
#define LONGEST_DEALT_BYTE_ROW 6
#define LONGEST_TRANSPOSED_ROW 512

static bool has_packed_rows(const clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    return reduction->along_rows && reduction->reduced.axis[0].stride[CLP_INPUT] == 1;
}

bool clp_cpu_can_transpose(const clp_draft *draft)
{
    return has_packed_rows(draft) && draft->element_bytes <= 4 &&
           draft->geometry.reduction.reduced.axis[0].size <= LONGEST_TRANSPOSED_ROW;
}

void clp_cpu_plan_transposed(clp_draft *draft)
{
    draft->lanes = 16;
    draft->several = 8;
    const int64_t run = draft->geometry.reduction.reduced.axis[0].size;
    const bool fuses = clp_layer_fuses(draft->layer);
    clp_cpu_launch_slots(draft,
                         (clp_slot_fold){.helper = fuses ? NULL : "transpose",
                                         .fragment = fuses ? "rows_fused" : "rows_transposed",
                                         .granule = run,
                                         .streams = 1,
                                         .transposes = true});
}

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0];
    const int64_t length = reduction->count;
    const bool can_deal = has_packed_rows(draft) && reduction->reduced.rank == 1 &&
                          length <= LONGEST_DEALT_ROW &&
                          (column->size <= 1 || column->stride[CLP_INPUT] == length);
    const bool dealing_pays =
        can_deal && (draft->element_bytes > 1 || length <= LONGEST_DEALT_BYTE_ROW);
    /* Only dealing has a choice of lanes, so that knob asks for it. */
    if (!dealing_pays && !clp_knob_is_set(draft, CLP_KNOB_LANES) && clp_cpu_can_transpose(draft)) {
        clp_cpu_plan_transposed(draft);
        return CLPOOL_OK;
    }
    if (!can_deal)
        return CLP_DECLINE(
            error,
            "it takes dense rows of at most %d elements or, without the lanes knob, of %d "
            "neighbouring elements of up to 32 bits",
            LONGEST_DEALT_ROW, LONGEST_TRANSPOSED_ROW);
    CLP_TRY(clp_pick_lanes(draft, draft->element_bytes == 1 && length <= 4 ? 32 : 16, error));
    draft->several = length;
    clp_cpu_launch_slots(
        draft, (clp_slot_fold){.fragment = "rows_dealt", .granule = length, .streams = 1});
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {CLP_CPU_LANES, CLP_CPU_COMMON_KNOBS};

const clp_variant clp_cpu_short_rows = CLP_CPU_VARIANT("cpu_short_rows", REDUCTION, knobs, plan);
