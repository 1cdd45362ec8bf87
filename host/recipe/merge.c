/* kernels_cl/common/merge.cl */
#include "recipe/gpu/family.h"

int64_t clp_state_bytes(const clp_layer *share, const clp_device_facts *device, int64_t results)
{
    clp_recipe recipe = {.choice.variant = &clp_merge};
    const clp_fold fold =
        clp_fold_of(&(clp_draft){.layer = share,
                                 .device = device,
                                 .geometry = clp_geometry_of(share),
                                 .element_bytes = clp_type(share->problem.type)->size,
                                 .recipe = &recipe});
    return clp_ceil_div(results, CLP_STATE_LANES) * CLP_STATE_LANES * fold.fields *
           fold.work_bytes * (1 + fold.keeps_range);
}

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t slots = clp_ceil_div(reduction->outputs, CLP_STATE_LANES),
                  group = clp_gpu_usual_group(draft, 0);
    reduction->along_rows = false;
    draft->lanes = CLP_STATE_LANES;
    draft->pieces = draft->layer->share.pieces;
    CLP_TRY(clp_gpu_use_group(draft, group, error));
    clp_define_text(draft, "PIECES_OF(job)", "INPUT_STATES(job)");
    clp_define_size(draft, "PIECE_SLOTS", slots * (1 + draft->fold.keeps_range));
    clp_define_size(draft, "MENDED_SLOTS", slots);
    clp_compose_reduction(draft, draft->lanes, 1);
    clp_add_source(draft, "common", "merge");
    clp_gpu_launch(draft, "merge", NULL, clp_ceil_div(slots, group), group);
    return CLPOOL_OK;
}

const clp_variant clp_merge = {
    .name = "merge", .family = CLP_FAMILY_GPU, .form = CLP_FORM_REDUCTION, .plan = plan};
