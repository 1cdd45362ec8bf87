#include "runtime/driver_error.h"
#include "runtime/plan_state.h"

#include <stdlib.h>
#include <string.h>

/* With nothing to launch, the event and later commands still follow the wait list. */
static clpool_status enqueue_nothing(const clpool_enqueue_args *args, cl_event *event,
                                     clpool_error *error)
{
    if (!args->wait_count && !event)
        return CLPOOL_OK;
    return CLP_CL(error, clEnqueueMarkerWithWaitList, args->queue, (cl_uint)args->wait_count,
                  args->wait_count ? args->wait_list : NULL, event);
}

/* Waits for `after`, unless it is NULL, as well as the caller's list. */
static clpool_status launch_after(const clpool_plan *plan, const clp_binding *binding,
                                  const clpool_enqueue_args *args, cl_event after,
                                  bool wants_last_event, clp_launched *launched,
                                  clpool_error *error)
{
    clp_wait_list waits = {args->wait_list, args->wait_count};
    cl_event *joined = NULL;
    if (after && !waits.count) {
        waits = (clp_wait_list){&after, 1};
    } else if (after) {
        joined = malloc((waits.count + 1) * sizeof(cl_event));
        if (!joined)
            return CLP_NO_MEMORY(error, "the wait list");
        memcpy(joined, waits.events, waits.count * sizeof(cl_event));
        joined[waits.count] = after;
        waits = (clp_wait_list){joined, waits.count + 1};
    }
    const clpool_status status =
        clp_kernels_launch(&plan->kernels, &plan->recipe, binding, args->queue, waits,
                           wants_last_event, launched, error);
    free(joined);
    return status;
}

static clpool_status launch_kernels(clpool_plan *plan, const clp_binding *binding,
                                    const clpool_enqueue_args *args, cl_event *event,
                                    clpool_error *error)
{
    const bool takes_turn = plan->scratch.buffer && !args->scratch;
    cl_event after = NULL;
    if (takes_turn)
        CLP_TRY(clp_scratch_begin_turn(&plan->scratch, args->queue, &after, error));
    clp_launched launched = {0};
    clpool_status status =
        launch_after(plan, binding, args, after, takes_turn || event, &launched, error);
    if (status == CLPOOL_OK && event) {
        cl_event last = launched.events[launched.count - 1];
        status = CLP_CL(error, clRetainEvent, last);
        *event = status == CLPOOL_OK ? last : NULL;
    }
    /* Even half an enqueue uses the scratch. */
    if (takes_turn)
        clp_scratch_end_turn(&plan->scratch, args->queue, &launched);
    else
        clp_launched_release(&launched);
    return status;
}

/* Under the plan's lock. The caller releases *event, after a failure too. */
static clpool_status launch(clpool_plan *plan, const clp_binding *binding,
                            const clpool_enqueue_args *args, cl_event *event, clpool_error *error)
{
    if (plan->blas) {
        clpool_enqueue_args product = *args;
        product.wait_list = args->wait_count ? args->wait_list : NULL;
        product.event = event;
        return clp_blas_enqueue(plan->blas, &product, error);
    }
    if (!plan->recipe.launch_count)
        return enqueue_nothing(args, event, error);
    return launch_kernels(plan, binding, args, event, error);
}

clpool_status clp_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *args,
                               clpool_error *error)
{
    const clp_target target = {plan->context->opencl, plan->context->device.info.device};
    clp_binding binding;
    CLP_TRY(clp_bind(target, plan->operands, args, plan->scratch.buffer, &binding, error));

    /* The caller's event may be an entry of its wait list, so it is written last. */
    cl_event event = NULL;
    pthread_mutex_lock(&plan->lock);
    const clpool_status status = launch(plan, &binding, args, args->event ? &event : NULL, error);
    pthread_mutex_unlock(&plan->lock);
    if (status == CLPOOL_OK && args->event)
        *args->event = event;
    else if (event)
        clReleaseEvent(event);
    return status;
}
