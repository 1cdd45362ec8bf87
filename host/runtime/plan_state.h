/* A plan as the runtime itself sees it. */
#ifndef CLP_PLAN_STATE_H
#define CLP_PLAN_STATE_H

#include "runtime/context_state.h"
#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/scratch.h"

struct clpool_plan {
    clpool_context *context;
    clp_layer layer;
    clp_recipe recipe;
    const clp_executor *executor; /* NULL until a recipe is built */
    clpool_choice_source choice_source;
    char variant[CLP_CHOICE_TEXT_SIZE];
    char launches[CLP_LAUNCHES_TEXT_SIZE];

    clp_mutex packing_lock; /* apart from the next, so that no enqueue waits for a build */
    clpool_plan *packed;    /* see clp_plan_for_copies; NULL until a run needs it */

    clp_mutex lock; /* over the rest: a kernel's arguments are state */
    clp_prepared prepared;
    clp_scratch scratch;
};

clpool_status clp_plan_create(clpool_context *context, const clp_layer *layer,
                              const clpool_plan_options *options, clpool_plan **made,
                              clpool_error *error);
void clp_plan_destroy(clpool_plan *plan);
clpool_plan_info clp_plan_info(const clpool_plan *plan);

/* The plan for copies of the operands: one without their gaps, or this plan itself. The first call
 * may compile. The result belongs to `plan`. */
clpool_status clp_plan_for_copies(clpool_plan *plan, clpool_plan **packed, clpool_error *error);

clpool_status clp_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *args,
                               clpool_error *error);
clpool_status clp_plan_run(clpool_plan *plan, const clpool_tensors *tensors, clpool_error *error);

#endif
