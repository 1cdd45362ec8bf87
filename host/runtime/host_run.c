/* Running a plan on host memory. */
#include "reference/reference.h"
#include "runtime/driver_error.h"
#include "runtime/plan_state.h"

typedef struct host_operand {
    char *start; /* its first byte; NULL for the scratch, and where unused */
    uint64_t bytes;
    bool is_written;
    clp_footprint footprint;
    cl_mem buffer;
    bool is_copy;   /* the buffer is not the host's memory */
    clp_wrap *wrap; /* holds the buffer, unless the run does */
} host_operand;

typedef struct host_run {
    clpool_plan *plan;     /* describes the caller's memory */
    clpool_plan *launched; /* describes the buffers */
    const clp_driver *driver;
    bool may_wrap, has_tried_to_wrap;
    bool may_have_replaced_input;
    host_operand of[CLP_ROLE_COUNT];
} host_run;

static clpool_status create_buffer(host_run *run, clp_role role, cl_mem_flags flags, void *host,
                                   clpool_error *error)
{
    cl_int code;
    run->of[role].buffer =
        clCreateBuffer(run->plan->context->opencl, flags,
                       clp_tensor_bytes(&run->launched->layer.tensors[role]), host, &code);
    return clp_cl_status(code, "clCreateBuffer", error);
}

/* Leaves the operand without a buffer if it has to be copied. */
static clpool_status wrap(host_run *run, clp_role role, clpool_error *error)
{
    host_operand *host = &run->of[role];
    /* Other drivers pin or copy the gaps too, and write them back over their owners' work. */
    if (!run->may_wrap || !host->start || (host->footprint.rank && !run->driver->works_in_place))
        return CLPOOL_OK;
    run->has_tried_to_wrap = true;
    const cl_mem_flags access = host->is_written ? CL_MEM_READ_WRITE : CLP_READ_ONLY_OPERAND;
    if (run->driver->works_in_place)
        return create_buffer(run, role, access | CL_MEM_USE_HOST_PTR, host->start, error);
    clpool_context *context = run->plan->context;
    const clp_host_range range = {host->start, host->bytes, access};
    CLP_TRY(clp_wraps_borrow(&context->wraps, context->opencl, range, &host->wrap, error));
    host->buffer = host->wrap ? host->wrap->buffer : NULL;
    return CLPOOL_OK;
}

/* Copies a view with gaps into its buffer, or out of it if the plan writes it. */
static clpool_status copy_view(const host_run *run, clp_role role, cl_command_queue queue,
                               clpool_error *error)
{
    const host_operand *host = &run->of[role];
    const uint64_t bytes = clp_tensor_bytes(&run->launched->layer.tensors[role]);
    const clp_footprint *view = &host->footprint;
    const clp_footprint copy = bytes < host->bytes ? clp_footprint_packed(view) : *view;
    const cl_map_flags flags = host->is_written ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    cl_int code;
    void *mapped =
        clEnqueueMapBuffer(queue, host->buffer, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, &code);
    CLP_TRY(clp_cl_status(code, "clEnqueueMapBuffer", error));
    if (host->is_written)
        clp_footprint_copy(view, host->start, &copy, mapped);
    else
        clp_footprint_copy(&copy, mapped, view, host->start);
    return CLP_CL(error, clEnqueueUnmapMemObject, queue, host->buffer, mapped, 0, NULL, NULL);
}

static clpool_status make_copy(host_run *run, clp_role role, cl_command_queue queue,
                               clpool_error *error)
{
    host_operand *host = &run->of[role];
    host->is_copy = true;
    if (host->is_written || role == CLP_SCRATCH)
        return create_buffer(run, role, CL_MEM_READ_WRITE, NULL, error);
    if (!host->footprint.rank)
        return create_buffer(run, role, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, host->start,
                             error);
    CLP_TRY(create_buffer(run, role, CL_MEM_READ_ONLY, NULL, error));
    return copy_view(run, role, queue, error);
}

static clpool_status create_buffers(host_run *run, cl_command_queue queue, clpool_error *error)
{
    const clp_role end = run->launched->scratch.buffer ? CLP_SCRATCH : CLP_ROLE_COUNT;
    for (clp_role role = CLP_INPUT; role < end; role++) {
        if (!run->launched->layer.tensors[role].span)
            continue;
        CLP_TRY(wrap(run, role, error));
        if (!run->of[role].buffer)
            CLP_TRY(make_copy(run, role, queue, error));
    }
    return CLPOOL_OK;
}

static void release_buffers(const host_run *run)
{
    for (clp_role role = CLP_INPUT; role < CLP_ROLE_COUNT; role++) {
        if (run->of[role].wrap)
            clp_wraps_give_back(&run->plan->context->wraps, run->of[role].wrap);
        else if (run->of[role].buffer)
            clReleaseMemObject(run->of[role].buffer);
    }
}

/* Makes a result visible in host memory, by the time that the queue has finished. */
static clpool_status fetch(const host_run *run, clp_role role, cl_command_queue queue,
                           clpool_error *error)
{
    const host_operand *host = &run->of[role];
    if (!host->is_written)
        return CLPOOL_OK;
    if (host->is_copy && host->footprint.rank)
        return copy_view(run, role, queue, error);
    const bool blocks = !run->driver->fetches_in_order;
    if (host->is_copy)
        return CLP_CL(error, clEnqueueReadBuffer, queue, host->buffer, blocks, 0, host->bytes,
                      host->start, 0, NULL, NULL);
    cl_int code;
    void *mapped = clEnqueueMapBuffer(queue, host->buffer, blocks, CL_MAP_READ, 0, host->bytes, 0,
                                      NULL, NULL, &code);
    CLP_TRY(clp_cl_status(code, "clEnqueueMapBuffer", error));
    return CLP_CL(error, clEnqueueUnmapMemObject, queue, host->buffer, mapped, 0, NULL, NULL);
}

static bool replaces_an_input(const host_run *run, clp_role role)
{
    const host_operand *host = &run->of[role];
    return host->is_written &&
           (host->start == run->of[CLP_INPUT].start || host->start == run->of[CLP_RESIDUAL].start);
}

static clpool_status collect(host_run *run, cl_command_queue queue, cl_event done,
                             clpool_error *error)
{
    for (clp_role role = CLP_OUTPUT; role < CLP_SCRATCH; role++) {
        if (!replaces_an_input(run, role))
            continue;
        /* A second try needs the input, so a failed kernel's results must not reach it. */
        if (run->of[role].is_copy)
            CLP_TRY(CLP_CL(error, clWaitForEvents, 1, &done));
        run->may_have_replaced_input = true;
    }
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        CLP_TRY(fetch(run, role, queue, error));
    /* clFinish alone would not report a kernel that failed. */
    return CLP_CL(error, clWaitForEvents, 1, &done);
}

static clpool_status compute(host_run *run, cl_command_queue queue, clpool_error *error)
{
    CLP_TRY(create_buffers(run, queue, error));
    cl_event done;
    clpool_enqueue_args args = {.queue = queue, .event = &done};
    for (clp_role role = CLP_INPUT; role < CLP_ROLE_COUNT; role++)
        clp_args_set(&args, role, run->of[role].buffer,
                     clp_tensor_bytes_before(&run->launched->layer.tensors[role]));
    CLP_TRY(clp_plan_enqueue(run->launched, &args, error));
    const clpool_status status = collect(run, queue, done, error);
    clReleaseEvent(done);
    return status;
}

static clpool_status try_run(host_run *run, clpool_error *error)
{
    clpool_context *context = run->plan->context;
    run->launched = run->plan;
    if (!run->may_wrap || !run->driver->works_in_place)
        CLP_TRY(clp_plan_for_copies(run->plan, &run->launched, error));
    cl_command_queue queue;
    CLP_TRY(clp_context_borrow_queue(context, &queue, error));
    const clpool_status status =
        clp_context_finish_queue(context, queue, compute(run, queue, error), error);
    release_buffers(run);
    return status;
}

/* A driver may find that it cannot pin memory when the buffer is made, when a kernel is enqueued
 * or only when that runs, and no code is set aside for it. So any failure earns a second try. */
static clpool_status wrap_or_copy(host_run *run, clpool_error *error)
{
    host_run wrapping = *run;
    wrapping.may_wrap = run->plan->context->device.info.shares_host_memory;
    clpool_error failure;
    const clpool_status status = try_run(&wrapping, &failure);
    if (status == CLPOOL_OK)
        return CLPOOL_OK;
    if (!wrapping.has_tried_to_wrap || wrapping.may_have_replaced_input)
        return CLP_FAIL(error, status, "%s", failure.message);
    clp_log(&run->plan->context->logger, CLPOOL_LOG_WARNING,
            "copying the tensors, because the run failed on the host's own memory: %s",
            failure.message);
    return try_run(run, error);
}

static char *first_byte(const clp_layer *layer, const clpool_tensors *tensors, clp_role role)
{
    const clp_tensor *tensor = &layer->tensors[role];
    return tensor->span ? (char *)clp_origin(tensors, role) - clp_tensor_bytes_before(tensor)
                        : NULL;
}

clpool_status clp_plan_run_whole(clpool_plan *plan, const clpool_tensors *tensors,
                                 clpool_error *error)
{
    host_run run = {.plan = plan, .driver = &plan->context->device.driver};
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &plan->layer.tensors[role];
        if (tensor->span)
            run.of[role] =
                (host_operand){first_byte(&plan->layer, tensors, role), clp_tensor_bytes(tensor),
                               tensor->is_written, .footprint = clp_footprint_of(tensor)};
    }
    return wrap_or_copy(&run, error);
}

clpool_status clp_plan_run(clpool_plan *plan, const clpool_tensors *tensors, clp_watcher watcher,
                           clpool_error *error)
{
    const clp_layer *layer = &plan->layer;
    CLP_TRY(clp_context_check_process(plan->context, error));
    CLP_TRY(clp_check_tensors(layer, tensors, error));
    CLP_TRY(clp_check_indices(layer, tensors, error));
    if (!layer->tensors[CLP_OUTPUT].span)
        return CLPOOL_OK;
    clp_place places[CLP_SCRATCH] = {0};
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        places[role].start = (uintptr_t)first_byte(layer, tensors, role);
    CLP_TRY(clp_check_apart(layer, places, CLP_SCRATCH, error));
    return plan->cut.slabs ? clp_plan_run_slabs(plan, tensors, watcher, error)
                           : clp_plan_run_whole(plan, tensors, error);
}
