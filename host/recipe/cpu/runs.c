/* kernels_cl/cpu/runs.cl, with rows.cl or pixels.cl */
#include "recipe/cpu/reduction.h"

#include <stdlib.h>

#define STREAM_BYTES 8192

/* Runs of pixels that are `width` elements each. */
static clpool_status plan_runs(clp_draft *draft, int64_t width, clpool_error *error)
{
    const bool along_rows = draft->geometry.reduction.along_rows;
    const clp_dimension *run = &draft->geometry.reduction.reduced.axis[0];
    const int64_t run_bytes =
        run->size * clp_max(llabs(run->stride[CLP_INPUT]) * draft->element_bytes, 1);
    const bool is_unaided =
        clp_cpu_prefetches_unaided(draft) && (run->holds_batch || run_bytes >= 2048);
    if (is_unaided)
        clp_cpu_leave_prefetch_to_device(draft);
    /* Some steps take too long for each to wait for the last: a comparison that keeps NaN, and a
     * float addition in narrow registers. */
    const bool waits = draft->layer->op->state == CLP_STATE_EXTREME ||
                       (draft->fold.rounds && draft->device->has_narrow_vectors);
    const bool takes_one = is_unaided && !waits;
    CLP_TRY(clp_cpu_unroll(draft,
                           takes_one                   ? 1
                           : draft->fold.folds_several ? 8
                                                       : 4,
                           CLP_CPU_MOST_UNROLL, &draft->several, error));
    /* The kernel reads a long run as several streams, and shorter ones several at a time. */
    const bool one_stream = clp_cpu_traits_of(draft->device).wants_address_order;
    const bool shares_loop = !one_stream && along_rows && !draft->fold.folds_several;
    const bool is_long = run_bytes >= draft->several * STREAM_BYTES;
    const int64_t streams = shares_loop || (is_long && !one_stream) ? draft->several : 1;
    clp_define(draft, "TOGETHER",
               shares_loop ? clp_min(clp_floor_pow2(draft->several), draft->lanes) : 1);
    clp_define(draft, "STREAM_BYTES", one_stream ? INT64_C(1) << 56 : STREAM_BYTES);
    clp_define_size_if(draft, "WIDTH", width, !along_rows);
    clp_define_size_if(draft, "PER_WIDTH", clp_ceil_div(1 << 16, width), !along_rows);
    clp_define_divisor_if(draft, "PACKED", draft->lanes / width, !along_rows);
    clp_cpu_launch_slots(draft, (clp_slot_fold){.helper = "runs",
                                                .fragment = along_rows ? "rows" : "pixels",
                                                .granule = draft->several * (draft->lanes / width),
                                                .streams = streams});
    return CLPOOL_OK;
}

static clpool_status plan_rows(clp_draft *draft, clpool_error *error)
{
    if (!draft->geometry.reduction.along_rows)
        return CLP_DECLINE(error, "the innermost axis is kept, not reduced");
    CLP_TRY(clp_pick_lanes(draft, clp_cpu_lanes(draft), error));
    return plan_runs(draft, 1, error);
}

static clpool_status plan_pixels(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    if (reduction->along_rows || run->stride[CLP_INPUT] != column->size * column->stride[CLP_INPUT])
        return CLP_DECLINE(error, "it takes a dense run of pixels whose channels are kept");
    CLP_TRY(clp_pick_lanes(draft, clp_cpu_lanes(draft), error));
    if (2 * column->size > draft->lanes)
        return CLP_DECLINE(error,
                           "two pixels of %" PRId64 " channels do not fit in %" PRId64 " lanes",
                           column->size, draft->lanes);
    clp_run_lanes_across(draft, column->stride, column->size, run->stride);
    return plan_runs(draft, column->size, error);
}

static const clp_knob_range knobs[] = {CLP_CPU_LANES, CLP_CPU_UNROLL, CLP_CPU_COMMON_KNOBS};

const clp_variant clp_cpu_rows = CLP_CPU_VARIANT("cpu_rows", REDUCTION, knobs, plan_rows);
const clp_variant clp_cpu_pixels = CLP_CPU_VARIANT("cpu_pixels", REDUCTION, knobs, plan_pixels);
