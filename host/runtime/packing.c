/* The plan that runs on copies of a plan's views, which leave out the gaps. */
#include "base/error.h"
#include "runtime/plan_state.h"

static bool packs_smaller(const clp_layer *layer, clp_role role)
{
    const clp_footprint footprint = clp_footprint_of(&layer->tensors[role]);
    return footprint.rank &&
           clp_footprint_packed_bytes(&footprint) < clp_tensor_bytes(&layer->tensors[role]);
}

static clpool_status pack_layer(const clp_layer *layer, clp_layer *packed, clpool_error *error)
{
    clpool_problem problem = layer->problem;
    if (packs_smaller(layer, CLP_INPUT)) {
        problem.in_pitch = 0;
        problem.has_in_strides = true;
        clp_packed_strides(&layer->tensors[CLP_INPUT], problem.in_strides);
    }
    if (packs_smaller(layer, CLP_OUTPUT)) {
        problem.out_pitch = 0;
        problem.has_out_strides = true;
        clp_packed_strides(&layer->tensors[CLP_OUTPUT], problem.out_strides);
    }
    CLP_TRY(clp_layer_make(&problem, packed, error));
    packed->share = layer->share;
    if (layer->share.gives_state)
        packed->tensors[CLP_OUTPUT] = layer->tensors[CLP_OUTPUT];
    return CLPOOL_OK;
}

bool clp_layer_for_copies(const clpool_context *context, const clp_layer *layer, clp_layer *packed)
{
    return !context->device.driver.works_in_place &&
           (packs_smaller(layer, CLP_INPUT) || packs_smaller(layer, CLP_OUTPUT)) &&
           pack_layer(layer, packed, NULL) == CLPOOL_OK;
}

static clpool_status plan_packed(const clpool_plan *plan, clpool_plan **packed, clpool_error *error)
{
    clp_layer layer;
    CLP_TRY(pack_layer(&plan->layer, &layer, error));
    return clp_plan_like(plan, &layer, plan->recipe.choice.knobs[CLP_KNOB_FIXED_SIZES] == 1, packed,
                         error);
}

/* Under the lock. */
static clpool_status settle(clpool_plan *plan, clpool_error *error)
{
    clpool_error refusal;
    const clpool_status status = plan_packed(plan, &plan->packed, &refusal);
    if (status == CLPOOL_OK)
        return CLPOOL_OK;
    if (status != CLPOOL_NOT_COMPILED && status != CLPOOL_BUILD_FAILED)
        return CLP_FAIL(error, status, "%s", refusal.message);
    /* A plan from shipped binaries must run where nothing can be compiled. */
    clp_log(&plan->context->logger, CLPOOL_LOG_WARNING,
            "copies will include the gaps, for want of a program that reads them packed: %s",
            refusal.message);
    plan->packed = plan;
    return CLPOOL_OK;
}

clpool_status clp_plan_for_copies(clpool_plan *plan, clpool_plan **packed, clpool_error *error)
{
    *packed = plan;
    if (!packs_smaller(&plan->layer, CLP_INPUT) && !packs_smaller(&plan->layer, CLP_OUTPUT))
        return CLPOOL_OK;
    clp_mutex_lock(&plan->packing_lock);
    const clpool_status status = plan->packed ? CLPOOL_OK : settle(plan, error);
    *packed = plan->packed;
    clp_mutex_unlock(&plan->packing_lock);
    return status;
}
