/* kernels_cl/cpu/direct.cl */
#include "recipe/cpu_family.h"

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *axis = windows->axis;
    const int64_t rows = clp_product(axis[CLP_DEPTH].kernel, axis[CLP_HEIGHT].kernel);
    clp_fold_for_chain(draft, clp_min(rows, INT32_MAX) + axis[CLP_WIDTH].kernel);
    CLP_TRY(clp_pick_lanes(draft, clp_min(clp_cpu_lanes(draft), windows->channels), error));
    if (draft->lanes > windows->channels)
        return CLP_DECLINE(error, "%" PRId64 " lanes are more than the channels", draft->lanes);

    /* A processor follows only so many streams. Past that, sweep whole pixels row by row. */
    const int64_t vectors = clp_ceil_div(windows->channels, draft->lanes);
    const int64_t most = CLP_CPU_PRIVATE_BYTES / clp_acc_bytes(draft);
    const int64_t block =
        clp_knob_or(draft, CLP_KNOB_BLOCK,
                    draft->geometry.most_elements > 27 ? clp_even_part(vectors, most) : 1);
    if (block > clp_min(vectors, most))
        return CLP_DECLINE(error,
                           "a block of %" PRId64 " is more than the %" PRId64 " vectors that fit",
                           block, clp_min(vectors, most));

    const int64_t new_rows = clp_min(axis[CLP_HEIGHT].kernel, axis[CLP_HEIGHT].stride);
    clp_cpu_prefetch(draft, block > 1
                                ? axis[CLP_WIDTH].kernel
                                : clp_min(new_rows, 16) * clp_min(axis[CLP_DEPTH].kernel, 16));
    clp_compose_windows(draft);
    clp_define(draft, "BLOCK", block);
    const int64_t pixels = windows->images * axis[0].output * axis[1].output * axis[2].output;
    clp_cpu_launch(draft, "direct", pixels, clp_cpu_work_items(draft, 4));
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {
    CLP_CPU_LANES,
    {CLP_KNOB_BLOCK, {1, 2, 4, 8, 32, 128}},
    CLP_CPU_SPLIT,
    CLP_CPU_PREFETCH,
};

const clp_variant clp_cpu_direct = {
    .name = "cpu_direct", .family = CLP_FAMILY_CPU, CLP_KNOBS(knobs), .plan = plan};
