/* Runs a recipe's kernels: built, checked against their limits, warmed and launched. */
#include "base/arithmetic.h"
#include "runtime/context_state.h"
#include "runtime/driver_error.h"
#include "runtime/executor.h"
#include "runtime/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct kernel_set {
    /* For each launch: the kernel for any address, then the one for aligned buffers or NULL. */
    cl_kernel of_launch[CLP_MAX_LAUNCHES][2];
    bool takes[CLP_SCRATCH];          /* the layer has that operand */
    cl_mem stand_ins[CLP_ROLE_COUNT]; /* a buffer that is not used may be NULL, but not an image */
    size_t argument_bytes;
    int64_t widest_grid; /* 0 if the driver has no limit of its own */
    char options[CLP_OPTIONS_SIZE];
} kernel_set;

static clpool_status set_arguments(const kernel_set *set, cl_kernel kernel,
                                   const cl_mem buffers[CLP_ROLE_COUNT],
                                   const clp_arguments *arguments, clpool_error *error)
{
    static const clp_role always[] = {CLP_INPUT, CLP_OUTPUT, CLP_INDICES, CLP_SCRATCH};
    cl_uint at = 0;
    for (; at < CLP_COUNT_OF(always); at++)
        CLP_TRY(CLP_CL(error, clSetKernelArg, kernel, at, sizeof(cl_mem), &buffers[always[at]]));
    CLP_TRY(CLP_CL(error, clSetKernelArg, kernel, at++, set->argument_bytes, arguments));
    for (clp_role role = CLP_INDICES + 1; role < CLP_SCRATCH; role++)
        if (set->takes[role])
            CLP_TRY(CLP_CL(error, clSetKernelArg, kernel, at++, sizeof(cl_mem), &buffers[role]));
    return CLPOOL_OK;
}

static clpool_status enqueue_grid(cl_command_queue queue, cl_kernel kernel, clp_grid grid,
                                  int64_t local, clp_wait_list waits, cl_event *event,
                                  clpool_error *error)
{
    const size_t global_size[] = {(size_t)(grid.groups_in_row * local), (size_t)grid.rows};
    const size_t local_size[] = {(size_t)local, 1};
    return CLP_CL(error, clEnqueueNDRangeKernel, queue, kernel, grid.rows > 1 ? 2 : 1, NULL,
                  global_size, local_size, (cl_uint)waits.count, waits.events, event);
}

static clpool_status check_limits(const clp_device *device, const clp_recipe *recipe,
                                  const clp_launch *launch, cl_kernel kernel,
                                  clp_device_facts *facts, clpool_error *error)
{
    size_t max_group;
    CLP_TRY(CLP_CL(error, clGetKernelWorkGroupInfo, kernel, device->info.device,
                   CL_KERNEL_WORK_GROUP_SIZE, sizeof max_group, &max_group, NULL));
    if ((size_t)launch->local > max_group) {
        facts->max_group = clp_limit((int64_t)max_group, 1, facts->max_group);
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "as built, %s takes work-groups of at most %zu, not %" PRId64,
                        launch->kernel, max_group, launch->local);
    }
    cl_ulong used;
    CLP_TRY(CLP_CL(error, clGetKernelWorkGroupInfo, kernel, device->info.device,
                   CL_KERNEL_LOCAL_MEM_SIZE, sizeof used, &used, NULL));
    if (used > device->info.local_bytes) {
        const int64_t excess = (int64_t)(used - device->info.local_bytes);
        /* A driver may count the memory twice, and then half of it is enough to give up. */
        const int64_t left = clp_max(recipe->local_bytes - excess, recipe->local_bytes / 2);
        facts->local_bytes = clp_min(left, facts->local_bytes);
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "as built, %s needs %" PRIu64 " bytes of local memory, and the device has "
                        "%" PRIu64,
                        launch->kernel, (uint64_t)used, device->info.local_bytes);
    }
    return CLPOOL_OK;
}

/* Drivers finish compiling at a kernel's first launch, so that one is made here, with no work. */
static clpool_status warm(clpool_context *context, const kernel_set *set, cl_kernel kernel,
                          const clp_recipe *recipe, const clp_launch *launch, clpool_error *error)
{
    clp_arguments no_work = recipe->arguments;
    no_work.outer = 0;
    CLP_TRY(set_arguments(set, kernel, set->stand_ins, &no_work, error));
    cl_command_queue queue;
    CLP_TRY(clp_context_borrow_queue(context, &queue, error));
    const clp_grid widest = {clp_max(set->widest_grid / launch->local, 1), 1};
    const clpool_status status =
        enqueue_grid(queue, kernel, widest, launch->local, (clp_wait_list){0}, NULL, error);
    return clp_context_finish_queue(context, queue, status, error);
}

static clpool_status prepare_launch(clpool_context *context, clp_program *program,
                                    const clp_recipe *recipe, int index, clp_device_facts *facts,
                                    kernel_set *set, clpool_error *error)
{
    const clp_launch *launch = &recipe->launches[index];
    const char *const names[] = {launch->kernel, launch->aligned_kernel};
    for (size_t i = 0; i < CLP_COUNT_OF(names) && names[i]; i++) {
        cl_int code;
        cl_kernel kernel = clCreateKernel(clp_program_handle(program), names[i], &code);
        CLP_TRY(clp_cl_status(code, "clCreateKernel", error));
        set->of_launch[index][i] = kernel;
        CLP_TRY(check_limits(&context->device, recipe, launch, kernel, facts, error));
        const uint64_t mark =
            XXH3_64bits_withSeed(names[i], strlen(names[i]), (uint64_t)launch->local);
        if (context->device.driver.loads_while_idle || clp_program_is_warm(program, mark))
            continue;
        CLP_TRY(warm(context, set, kernel, recipe, launch, error));
        clp_program_mark_warm(program, mark);
    }
    return CLPOOL_OK;
}

static clpool_status borrow_program(clpool_context *context, const clp_recipe *recipe,
                                    clp_prepared *prepared, clp_program **program,
                                    clpool_error *error)
{
    const clp_program_text text = {.options = prepared->options, .recipe = recipe};
    prepared->key = clp_programs_key(context->programs, &text);
    return clp_programs_borrow(context->programs, prepared->key, &text, program, &prepared->source,
                               error);
}

static clpool_status make_stand_in(const clpool_context *context, const clp_tensor *tensor,
                                   cl_mem *image, clpool_error *error)
{
    cl_bool has_images;
    CLP_TRY(CLP_CL(error, clGetDeviceInfo, context->device.info.device, CL_DEVICE_IMAGE_SUPPORT,
                   sizeof has_images, &has_images, NULL));
    if (!has_images)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "the %s is an image, and this device has none",
                        tensor->name);
    const cl_image_format format = clp_image_format(tensor);
    const cl_image_desc one_pixel = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    cl_int code;
    *image =
        clCreateImage(context->opencl, tensor->is_written ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY,
                      &format, &one_pixel, NULL, &code);
    return clp_cl_status(code, "clCreateImage", error);
}

static clpool_status prepare(clpool_context *context, const clp_layer *layer,
                             const clp_recipe *recipe, clp_device_facts *facts,
                             clp_prepared *prepared, clpool_error *error)
{
    const clp_driver *driver = &context->device.driver;
    kernel_set *set = prepared->state = calloc(1, sizeof *set);
    if (!set)
        return CLP_NO_MEMORY(error, "a plan's kernels");
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        set->takes[role] = layer->tensors[role].type != 0;
        if (layer->tensors[role].is_image)
            CLP_TRY(make_stand_in(context, &layer->tensors[role], &set->stand_ins[role], error));
    }
    set->argument_bytes = recipe->argument_bytes;
    set->widest_grid = driver->widest_grid;
    snprintf(set->options, sizeof set->options, "%s%s%s", recipe->options,
             driver->options ? " " : "", driver->options ? driver->options : "");
    prepared->options = set->options;

    clp_program *program;
    CLP_TRY(borrow_program(context, recipe, prepared, &program, error));
    clpool_status status = CLPOOL_OK;
    /* Also those that this size does not launch, so that the saved binary serves every size. */
    for (int i = 0; i < recipe->launch_count && status == CLPOOL_OK; i++)
        status = prepare_launch(context, program, recipe, i, facts, set, error);
    clp_programs_give_back(context->programs, program, status);
    return status;
}

static void release(void *state)
{
    const kernel_set *set = state;
    for (int i = 0; set && i < CLP_MAX_LAUNCHES; i++)
        for (int aligned = 0; aligned < 2; aligned++)
            if (set->of_launch[i][aligned])
                clReleaseKernel(set->of_launch[i][aligned]);
    for (int role = 0; set && role < CLP_ROLE_COUNT; role++)
        if (set->stand_ins[role])
            clReleaseMemObject(set->stand_ins[role]);
    free(state);
}

static clp_arguments bound_arguments(const clp_recipe *recipe, const clp_binding *binding)
{
    clp_arguments arguments = recipe->arguments;
    _Static_assert(CLP_OFFSETS == CLP_ROLE_COUNT, "kernels take an offset for each role");
    for (int role = 0; role < CLP_ROLE_COUNT; role++)
        arguments.offsets[role] = (clp_long)binding->offsets[role];
    return arguments;
}

static clpool_status enqueue(void *state, const clp_recipe *recipe, const clp_submission *work,
                             clp_launched *launched, clpool_error *error)
{
    const kernel_set *set = state;
    const clp_binding *binding = work->binding;
    const clp_arguments arguments = bound_arguments(recipe, binding);
    cl_mem buffers[CLP_ROLE_COUNT];
    for (int role = 0; role < CLP_ROLE_COUNT; role++)
        buffers[role] = binding->buffers[role] ? binding->buffers[role] : set->stand_ins[role];
    int last = recipe->launch_count - 1;
    while (last && !recipe->launches[last].global)
        last--;

    clp_wait_list waits = work->waits;
    for (int i = 0; i <= last; i++) {
        const clp_launch *launch = &recipe->launches[i];
        if (!launch->global)
            continue;
        const bool aligned =
            launch->aligned_kernel && binding->address_bits % (uint64_t)launch->alignment == 0;
        cl_kernel kernel = set->of_launch[i][aligned];
        cl_event *event =
            work->wants_events || i < last ? &launched->events[launched->count] : NULL;
        CLP_TRY(set_arguments(set, kernel, buffers, &arguments, error));
        const clp_grid grid =
            clp_grid_fold(launch->global / launch->local, launch->local, set->widest_grid);
        CLP_TRY(enqueue_grid(work->queue, kernel, grid, launch->local, waits, event, error));
        launched->count += event != NULL;
        waits = (clp_wait_list){event, 1};
    }
    return CLPOOL_OK;
}

static void describe(const clp_recipe *recipe, clp_text *text)
{
    for (int i = 0; i < recipe->launch_count; i++) {
        const clp_launch *launch = &recipe->launches[i];
        if (!launch->global)
            continue;
        clp_text_add(text, "%s%s: global %" PRId64 ", local %" PRId64, text->length ? "\n" : "",
                     launch->kernel, launch->global, launch->local);
        if (launch->aligned_kernel)
            clp_text_add(text, " (%s on %" PRId64 "-byte boundaries)", launch->aligned_kernel,
                         launch->alignment);
    }
}

const clp_executor clp_kernel_executor = {
    .prepare = prepare, .enqueue = enqueue, .release = release, .describe = describe};
