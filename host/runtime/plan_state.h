/* A plan as the runtime itself sees it. */
#ifndef CLP_PLAN_STATE_H
#define CLP_PLAN_STATE_H

#include "runtime/context_state.h"
#include "runtime/cutting.h"
#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/scratch.h"

struct clpool_plan {
    clpool_context *context;
    clp_layer layer;
    clp_cut cut; /* if it is, the rest describes its first slab, and never runs */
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

/* A plan for another layer, with this one's forced variant if that takes it. */
clpool_status clp_plan_like(const clpool_plan *plan, const clp_layer *layer, bool fixed_sizes,
                            clpool_plan **made, clpool_error *error);

/* The plan for copies of the operands: one without their gaps, or this plan itself. The first call
 * may compile. The result belongs to `plan`. */
clpool_status clp_plan_for_copies(clpool_plan *plan, clpool_plan **packed, clpool_error *error);

clpool_status clp_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *args,
                               clpool_error *error);

typedef struct clp_watcher {
    clpool_progress_fn progress; /* may be NULL */
    void *user;
} clp_watcher;

clpool_status clp_plan_run(clpool_plan *plan, const clpool_tensors *tensors, clp_watcher watcher,
                           clpool_error *error);
/* Its two ways, once the tensors are checked. */
clpool_status clp_plan_run_whole(clpool_plan *plan, const clpool_tensors *tensors,
                                 clpool_error *error);
clpool_status clp_plan_run_slabs(const clpool_plan *plan, const clpool_tensors *tensors,
                                 clp_watcher watcher, clpool_error *error);

#endif
