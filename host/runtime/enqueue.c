#include "runtime/driver_error.h"
#include "runtime/plan_state.h"

#include <stdlib.h>
#include <string.h>

/* Waits for `after`, unless it is NULL, as well as the caller's list. */
static clpool_status submit_after(const clpool_plan *plan, clp_submission work, cl_event after,
                                  clp_launched *launched, clpool_error *error)
{
    const size_t count = work.waits.count;
    cl_event *joined = NULL;
    if (after && !count) {
        work.waits = (clp_wait_list){&after, 1};
    } else if (after) {
        joined = malloc((count + 1) * sizeof(cl_event));
        if (!joined)
            return CLP_NO_MEMORY(error, "the wait list");
        memcpy(joined, work.waits.events, count * sizeof(cl_event));
        joined[count] = after;
        work.waits = (clp_wait_list){joined, count + 1};
    }
    const clpool_status status =
        plan->executor->enqueue(plan->prepared.state, &plan->recipe, &work, launched, error);
    free(joined);
    return status;
}

/* The caller's events may be entries of its wait list, so they are written last, and only if both
 * can be. */
static clpool_status hand_over(const clp_launched *launched, const clpool_enqueue_args *args,
                               clpool_error *error)
{
    cl_event first = launched->events[0], last = launched->events[launched->count - 1];
    if (args->first_event)
        CLP_TRY(CLP_CL(error, clRetainEvent, first));
    const clpool_status status = args->event ? CLP_CL(error, clRetainEvent, last) : CLPOOL_OK;
    if (status != CLPOOL_OK) {
        if (args->first_event)
            clReleaseEvent(first);
        return status;
    }
    if (args->first_event)
        *args->first_event = first;
    if (args->event)
        *args->event = last;
    return CLPOOL_OK;
}

/* Under the plan's lock. */
static clpool_status submit(clpool_plan *plan, const clp_binding *binding,
                            const clpool_enqueue_args *args, clpool_error *error)
{
    const bool takes_turn = plan->scratch.buffer && !args->scratch;
    const bool gives_events = args->event || args->first_event;
    const clp_submission work = {
        .queue = args->queue,
        .binding = binding,
        .waits = {args->wait_count ? args->wait_list : NULL, args->wait_count},
        .wants_events = takes_turn || gives_events,
    };
    cl_event after = NULL;
    if (takes_turn)
        CLP_TRY(clp_scratch_begin_turn(&plan->scratch, args->queue, &after, error));
    clp_launched launched = {0};
    clpool_status status = submit_after(plan, work, after, &launched, error);
    if (status == CLPOOL_OK && gives_events)
        status = hand_over(&launched, args, error);
    /* Even half an enqueue uses the scratch. */
    if (takes_turn)
        clp_scratch_end_turn(&plan->scratch, args->queue, &launched);
    else
        clp_launched_release(&launched);
    return status;
}

clpool_status clp_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *args,
                               clpool_error *error)
{
    CLP_TRY(clp_context_check_process(plan->context, error));
    if (plan->cut.slabs)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "this plan runs only on host memory, in slabs: %s", plan->recipe.reason);
    if (args->event && args->event == args->first_event)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "event and first_event point to the same variable");
    const clp_home home = {plan->context->opencl, plan->context->device.info.device};
    clp_binding binding;
    CLP_TRY(clp_bind(home, &plan->layer, args, plan->scratch.buffer, &binding, error));
    clp_mutex_lock(&plan->lock);
    const clpool_status status = submit(plan, &binding, args, error);
    clp_mutex_unlock(&plan->lock);
    return status;
}
