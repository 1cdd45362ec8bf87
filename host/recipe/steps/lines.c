/* What kernels_cl/lines needs to know. */
#include "recipe/steps/lines.h"

static int64_t steps_in_run(const clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    return clp_ceil_div(reduction->reduced.axis[0].size, reduction->along_rows ? draft->lanes : 1);
}

int64_t clp_line_steps(const clp_draft *draft)
{
    return steps_in_run(draft) * clp_axes_size(&draft->geometry.reduction.reduced, 1);
}

int64_t clp_line_slots(const clp_draft *draft, int64_t slot_lines)
{
    return clp_slot_count(draft, draft->geometry.reduction.along_rows ? 1 : slot_lines);
}

void clp_cut_lines(clp_draft *draft, int64_t pieces, int64_t granule)
{
    const int64_t granules = clp_line_steps(draft) / granule,
                  in_piece = clp_max(granules / pieces, 1);
    draft->piece_length = in_piece * granule;
    draft->pieces = clp_max(granules / in_piece, 1);
}

void clp_use_scratch(clp_draft *draft, int64_t works)
{
    if (draft->layer->info.output_elements && works)
        draft->recipe->scratch_bytes =
            clp_product(works, draft->fold.work_bytes) + CLP_SCRATCH_ALIGNMENT - 1;
}

static void define_strides(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    const bool along_rows = reduction->along_rows, has_indices = draft->layer->problem.indices;
    const bool writes_rows = clp_layer_is(draft->layer, CLP_GIVES_ROWS),
               writes_along = along_rows && clp_layer_is(draft->layer, CLP_SCANS);
    clp_dimension steps = along_rows ? *run : *column;
    if (along_rows && !writes_along)
        steps.stride[CLP_OUTPUT] = steps.stride[CLP_INDICES] = 1;
    clp_compose_types(draft, steps.stride);
    clp_define_place(draft, along_rows ? "COLUMN_STRIDE" : "RUN_STRIDE",
                     (along_rows ? column : run)->stride, CLP_NONE_FIXED);
    clp_define_text(draft, along_rows ? "RUN_STRIDE" : "COLUMN_STRIDE", "LANE_STRIDE");
    clp_define_size(draft, "COLUMN_OUT_STRIDE", column->stride[CLP_OUTPUT]);
    clp_define_size_if(draft, "COLUMN_INDEX_STRIDE", has_indices ? column->stride[CLP_INDICES] : 0,
                       has_indices);
    clp_define_size_if(draft, "RUN_INDEX_STRIDE", has_indices ? run->stride[CLP_INDICES] : 0,
                       has_indices);
    if (writes_along)
        clp_define_text(draft, "RUN_OUT_STRIDE", "OUT_STEP");
    else
        clp_define_size_if(draft, "RUN_OUT_STRIDE", run->stride[CLP_OUTPUT], writes_rows);
}

static void define_sizes(clp_draft *draft, int64_t slot_lines)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t inner = reduction->kept.axis[0].size;
    const bool splits = draft->pieces > 1, sweeps = clp_is_cpu_family(draft) &&
                                                    !reduction->along_rows &&
                                                    clp_layer_is(draft->layer, CLP_SCANS);
    slot_lines = reduction->along_rows ? 1 : slot_lines;
    clp_define(draft, "ALONG_ROWS", reduction->along_rows);
    /* A GPU's vectors divide most lengths anyway, and partial ones cost it registers. */
    const int64_t length = reduction->along_rows ? reduction->reduced.axis[0].size : inner;
    clp_define(draft, "IS_RAGGED", clp_is_cpu_family(draft) || length % draft->lanes);
    clp_define_size(draft, "INNER", inner);
    clp_define_size(draft, "RUN", reduction->reduced.axis[0].size);
    clp_define_size(draft, "LENGTH", reduction->count);
    clp_define_size(draft, "STEPS", clp_line_steps(draft));
    clp_define_divisor(draft, "STEPS_IN_RUN", steps_in_run(draft));
    clp_define_size_if(draft, "SLOT_LINES", slot_lines, sweeps);
    clp_define_divisor(draft, "SLOTS_IN_ROW", clp_ceil_div(inner, slot_lines));
    clp_define(draft, "SPLITS", splits);
    clp_define_divisor_if(draft, "PIECES", draft->pieces, splits);
    clp_define_size_if(draft, "PIECE_STEPS", splits ? draft->piece_length : 0, splits);
    clp_define_sites(draft, &reduction->kept, 1);
    clp_define_runs(draft, &reduction->reduced);
    draft->recipe->arguments.outer = clp_axes_size(&reduction->kept, 1);
}

static clpool_status define_crew(clp_draft *draft, clp_crew crew, clpool_error *error)
{
    const int64_t group = crew.team * crew.block, fields = draft->fold.fields;
    const int64_t exchanged =
        draft->geometry.reduction.along_rows ? draft->several * fields : draft->lanes;
    const int64_t room = crew.team > 1 ? group * exchanged : 0;
    const int64_t shared = clp_max(clp_ceil_div(room + crew.local_works, draft->lanes * fields), 1);
    if (group != clp_floor_pow2(group) || group > draft->device->max_group || !group)
        return CLP_DECLINE(
            error, "its teams and work-groups are powers of two, up to the device's %" PRId64,
            draft->device->max_group);
    clp_define(draft, "TEAM", crew.team);
    clp_define(draft, "BLOCK", crew.block);
    clp_define(draft, "GROUP", group);
    clp_define(draft, "SUB_GROUP", clp_floor_pow2(draft->device->sub_group_size));
    clp_define(draft, "WORK_BYTES", draft->fold.work_bytes);
    clp_define(draft, "EXCHANGE_ROOM", room);
    clp_define(draft, "SHARED_COUNT", shared);
    return clp_use_local(draft, shared, error);
}

clpool_status clp_compose_lines(clp_draft *draft, clp_crew crew, clpool_error *error)
{
    define_strides(draft);
    define_sizes(draft, crew.slot_lines);
    clp_add_source(draft, "common", "memory");
    clp_add_source(draft, "common", "sites");
    if (clp_is_cpu_family(draft))
        clp_add_source(draft, "cpu", "share");
    clp_add_source(draft, "lines", "team");
    clp_add_source(draft, "lines", "lines");
    return define_crew(draft, crew, error);
}
