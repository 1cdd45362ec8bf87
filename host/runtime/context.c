#include "base/process.h"
#include "runtime/context_state.h"
#include "runtime/device_list.h"
#include "runtime/driver_error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_CACHE_BYTES (UINT64_C(256) << 20)
#define DEFAULT_MAX_PROGRAMS 128

static bool is_given(const char *text)
{
    return text && text[0];
}

static clpool_status only_device_of(cl_context opencl, cl_device_id *device, clpool_error *error)
{
    size_t bytes = 0;
    CLP_TRY(CLP_CL(error, clGetContextInfo, opencl, CL_CONTEXT_DEVICES, 0, NULL, &bytes));
    if (bytes != sizeof(cl_device_id))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "opencl_context has %zu devices: choose one with opencl_device",
                        bytes / sizeof(cl_device_id));
    return CLP_CL(error, clGetContextInfo, opencl, CL_CONTEXT_DEVICES, bytes, device, NULL);
}

static clpool_status find_device(const clpool_context_options *options, const clp_logger *logger,
                                 clp_device *device, clpool_error *error)
{
    if (!options->opencl_context && !options->opencl_device)
        return clp_device_select(options->device, logger, device, error);
    if (is_given(options->device))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "device '%.256s' cannot go with opencl_context or opencl_device",
                        options->device);
    cl_device_id id = options->opencl_device;
    if (!id)
        CLP_TRY(only_device_of(options->opencl_context, &id, error));
    CLP_TRY(clp_device_query(id, device, error));
    if (!device->info.unusable[0])
        return CLPOOL_OK;
    const clpool_status status =
        clp_driver_lost_workers(&device->driver) ? CLPOOL_NO_DEVICE : CLPOOL_UNSUPPORTED;
    return CLP_FAIL(error, status, "%s cannot be used: %s", device->info.name,
                    device->info.unusable);
}

static clpool_status open_opencl(clpool_context *context, cl_context callers, clpool_error *error)
{
    const clp_device *device = &context->device;
    cl_int code;
    if (callers) {
        CLP_TRY(CLP_CL(error, clRetainContext, callers));
        context->opencl = callers;
    } else {
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                    (cl_context_properties)device->platform, 0};
        context->opencl = clCreateContext(properties, 1, &device->info.device, NULL, NULL, &code);
        CLP_TRY(clp_cl_status(code, "clCreateContext", error));
    }
    /* The first queue also shows whether the device belongs to the context. */
    context->idle_queues[0] = clCreateCommandQueue(context->opencl, device->info.device, 0, &code);
    if (code == CL_INVALID_DEVICE)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "opencl_device (%s) is not a device of opencl_context", device->info.name);
    CLP_TRY(clp_cl_status(code, "clCreateCommandQueue", error));
    context->idle_queue_count = 1;
    return CLPOOL_OK;
}

static clpool_status open_programs(clpool_context *context, const clpool_context_options *options,
                                   clpool_error *error)
{
    clp_disk_cache disk = {
        .max_bytes = options->cache_max_bytes ? options->cache_max_bytes : DEFAULT_CACHE_BYTES,
        .logger = &context->logger,
    };
    clpool_error homeless;
    if (options->no_disk_cache) {
        disk.folder[0] = '\0';
    } else if (is_given(options->cache_dir)) {
        if (snprintf(disk.folder, CLP_PATH_SIZE, "%s", options->cache_dir) >= CLP_PATH_SIZE)
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "cache_dir is longer than %d bytes",
                            CLP_PATH_SIZE - 1);
    } else if (clp_user_path(CLP_USER_CACHE, "programs", disk.folder, &homeless) != CLPOOL_OK) {
        disk.folder[0] = '\0';
        clp_log(&context->logger, CLPOOL_LOG_WARNING, "programs will not be cached on disk: %s",
                homeless.message);
    }
    const clp_programs_options programs = {
        .compiler = {context->opencl, &context->device,
                     options->compiler_warnings ? &context->logger : NULL},
        .disk = disk,
        .capacity = options->max_programs ? options->max_programs : DEFAULT_MAX_PROGRAMS,
        .no_compile = options->no_compile,
    };
    return clp_programs_create(&programs, &context->programs, error);
}

static void lower_to(int64_t *fact, uint64_t limit)
{
    if (limit && limit < (uint64_t)*fact)
        *fact = (int64_t)limit;
}

static clpool_status open_context(clpool_context *context, const clpool_context_options *options,
                                  clpool_error *error)
{
    CLP_TRY(find_device(options, &context->logger, &context->device, error));
    lower_to(&context->device.facts.max_group, options->max_work_group_size);
    lower_to(&context->device.facts.local_bytes, options->max_local_bytes);
    CLP_TRY(open_opencl(context, options->opencl_context, error));
    CLP_TRY(open_programs(context, options, error));
    if (is_given(options->tuning_file)) {
        context->tuning_file = strdup(options->tuning_file);
        if (!context->tuning_file)
            return CLP_NO_MEMORY(error, "the tuning file's name");
    }
    return clp_context_reload_tuning(context, error);
}

clpool_status clp_context_create(const clpool_context_options *options, clpool_context **made,
                                 clpool_error *error)
{
    clpool_context *context = malloc(sizeof *context);
    if (!context)
        return CLP_NO_MEMORY(error, "a context");
    *context = (clpool_context){
        .references = 1,
        .logger = {options->log, options->log_user},
        .no_tuning = options->no_tuning,
        .no_compile = options->no_compile,
        .process = clp_process_id(),
        .check_lock = CLP_UNLOCKED_MUTEX,
        .tuning_lock = CLP_UNLOCKED_SHARED_LOCK,
        .wraps.lock = CLP_UNLOCKED_MUTEX,
        .queue_lock = CLP_UNLOCKED_MUTEX,
    };
    const clpool_status status = open_context(context, options, error);
    if (status == CLPOOL_OK)
        *made = context;
    else
        clp_context_release(context);
    return status;
}

clpool_context *clp_context_retain(clpool_context *context)
{
    atomic_fetch_add(&context->references, 1);
    return context;
}

clpool_status clp_context_check_process(const clpool_context *context, clpool_error *error)
{
    if (context->device.driver.survives_fork || context->process == clp_process_id())
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_NO_DEVICE,
                    "this process was forked after the context was made, and the OpenCL driver "
                    "stayed behind: fork before any OpenCL call, or exec a new program");
}

void clp_context_release(clpool_context *context)
{
    if (!context || atomic_fetch_sub(&context->references, 1) != 1 ||
        clp_context_check_process(context, NULL) != CLPOOL_OK)
        return;
    clp_tuning_close(context->tuning);
    free(context->tuning_file);
    clp_programs_destroy(context->programs);
    for (size_t i = 0; i < context->idle_queue_count; i++)
        clReleaseCommandQueue(context->idle_queues[i]);
    if (context->opencl)
        clReleaseContext(context->opencl);
    clp_mutex_destroy(&context->check_lock);
    clp_shared_lock_destroy(&context->tuning_lock);
    clp_mutex_destroy(&context->wraps.lock);
    clp_mutex_destroy(&context->queue_lock);
    free(context);
}

clpool_status clp_context_borrow_queue(clpool_context *context, cl_command_queue *queue,
                                       clpool_error *error)
{
    clp_mutex_lock(&context->queue_lock);
    *queue = context->idle_queue_count ? context->idle_queues[--context->idle_queue_count] : NULL;
    clp_mutex_unlock(&context->queue_lock);
    cl_int code = CL_SUCCESS;
    if (!*queue)
        *queue = clCreateCommandQueue(context->opencl, context->device.info.device, 0, &code);
    return clp_cl_status(code, "clCreateCommandQueue", error);
}

clpool_status clp_context_finish_queue(clpool_context *context, cl_command_queue queue,
                                       clpool_status outcome, clpool_error *error)
{
    const cl_int code = clFinish(queue);
    /* Work may still be writing to the caller's memory. */
    if (code != CL_SUCCESS)
        clFinish(queue);
    if (outcome == CLPOOL_OK)
        outcome = clp_cl_status(code, "clFinish", error);

    clp_mutex_lock(&context->queue_lock);
    /* After a failure a queue's state is the driver's secret. */
    const bool kept = outcome == CLPOOL_OK && context->idle_queue_count < CLP_IDLE_QUEUES;
    if (kept)
        context->idle_queues[context->idle_queue_count++] = queue;
    clp_mutex_unlock(&context->queue_lock);
    if (!kept)
        clReleaseCommandQueue(queue);
    return outcome;
}

clp_device_identity clp_context_identity(const clpool_context *context)
{
    const clpool_device_info *info = &context->device.info;
    return clp_identify_device(info->name, info->driver, info->platform,
                               info->kind == CLPOOL_DEVICE_CPU);
}

clpool_status clp_context_reload_tuning(clpool_context *context, clpool_error *error)
{
    if (context->no_tuning)
        return CLPOOL_OK;
    clp_tuning *fresh = NULL;
    const clp_device_identity identity = clp_context_identity(context);
    CLP_TRY(clp_tuning_load(context->tuning_file, &identity, &context->logger, &fresh, error));
    clp_begin_writing(&context->tuning_lock);
    clp_tuning *stale = context->tuning;
    context->tuning = fresh;
    clp_end_writing(&context->tuning_lock);
    clp_tuning_close(stale);
    return CLPOOL_OK;
}

clpool_choice_source clp_context_tuned_recipe(clpool_context *context, const clp_layer *layer,
                                              const clp_device_facts *facts, clp_recipe *recipe)
{
    if (context->no_tuning)
        return CLPOOL_CHOICE_HEURISTIC;
    clp_begin_reading(&context->tuning_lock);
    const clp_tuning_source source = clp_tuning_find(context->tuning, layer, facts, recipe);
    clp_end_reading(&context->tuning_lock);
    return source == CLP_TUNED_BY_USER      ? CLPOOL_CHOICE_USER_TUNING
           : source == CLP_TUNED_AS_SHIPPED ? CLPOOL_CHOICE_SHIPPED_TUNING
                                            : CLPOOL_CHOICE_HEURISTIC;
}

clpool_status clp_context_program(clpool_context *context, const char *const *sources, int count,
                                  const char *options, cl_program *handle, clpool_error *error)
{
    clp_program *program;
    clpool_program_source source;
    const clp_program_text text = {.parts = sources, .count = count, .options = options};
    CLP_TRY(clp_context_check_process(context, error));
    CLP_TRY(clp_programs_borrow(context->programs, clp_programs_key(context->programs, &text),
                                &text, &program, &source, error));
    const clpool_status status = CLP_CL(error, clRetainProgram, clp_program_handle(program));
    *handle = status == CLPOOL_OK ? clp_program_handle(program) : NULL;
    clp_programs_give_back(context->programs, program, status);
    return status;
}

const clp_device_facts *clp_context_facts(const clpool_context *context)
{
    return context->is_checked ? &context->checked_facts : &context->device.facts;
}

void clp_context_take_verdict(clpool_context *context, unsigned distrusted)
{
    context->checked_facts = context->device.facts;
    context->checked_facts.distrusted = distrusted;
    context->is_checked = true;
}

const clpool_device_info *clp_context_device(const clpool_context *context)
{
    return &context->device.info;
}

const clp_logger *clp_context_logger(const clpool_context *context)
{
    return &context->logger;
}

const char *clp_context_tuning_file(const clpool_context *context)
{
    return context->tuning_file;
}
