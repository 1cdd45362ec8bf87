#include "wrap.h"

#include <clpool/context.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define PREFIX "clp_" /* see runtime/opencl.h */

PER_THREAD shim_state shim;

static bool fails(const char *function)
{
    return shim_counts_down(&shim.failing_call, function) ||
           (shim.failing_function && strcmp(shim.failing_function, function) == 0);
}

static void *refuse(cl_int *code)
{
    if (code)
        *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

static void *made(void *object)
{
    shim.live_objects += object != NULL;
    return object;
}

static cl_int enqueued(cl_int code, const cl_event *event)
{
    shim.live_objects += code == CL_SUCCESS && event;
    return code;
}

#define CALL(name, ...) (fails(#name) ? CL_OUT_OF_RESOURCES : real_##name(__VA_ARGS__))
#define CREATE(name, ...) (fails(#name) ? refuse(code) : made(real_##name(__VA_ARGS__, code)))
#define ENQUEUE(name, ...) enqueued(CALL(name, __VA_ARGS__, wait_count, waits, event), event)
#define QUERY_PARAMETERS cl_uint property, size_t size, void *value, size_t *written
#define QUERY(name, ...) CALL(name, __VA_ARGS__, property, size, value, written)
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event

#define WRAP_QUERY(name, type)                                                                     \
    WRAP(cl_int, name, type object, QUERY_PARAMETERS)                                              \
    {                                                                                              \
        return QUERY(name, object);                                                                \
    }

/* A release is never failed: a caller could do nothing about it. */
#define WRAP_COUNTED(kind, type)                                                                   \
    WRAP(cl_int, clRetain##kind, type object)                                                      \
    {                                                                                              \
        const cl_int code = CALL(clRetain##kind, object);                                          \
        shim.live_objects += code == CL_SUCCESS;                                                   \
        return code;                                                                               \
    }                                                                                              \
    WRAP(cl_int, clRelease##kind, type object)                                                     \
    {                                                                                              \
        shim.live_objects--;                                                                       \
        return real_clRelease##kind(object);                                                       \
    }

WRAP_QUERY(clGetContextInfo, cl_context)
WRAP_QUERY(clGetCommandQueueInfo, cl_command_queue)
WRAP_QUERY(clGetMemObjectInfo, cl_mem)
WRAP_COUNTED(Context, cl_context)
WRAP_COUNTED(CommandQueue, cl_command_queue)
WRAP_COUNTED(MemObject, cl_mem)
WRAP_COUNTED(Program, cl_program)
WRAP_COUNTED(Kernel, cl_kernel)
WRAP_COUNTED(Event, cl_event)

WRAP(clpool_status, context_check_driver, clpool_context *context, clpool_error *error)
{
    return shim.checks_driver ? real_context_check_driver(context, error) : CLPOOL_OK;
}

WRAP(cl_int, clGetPlatformIDs, cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return CALL(clGetPlatformIDs, room, platforms, count);
}

WRAP(cl_int, clGetDeviceIDs, cl_platform_id platform, cl_device_type type, cl_uint room,
     cl_device_id *devices, cl_uint *count)
{
    return CALL(clGetDeviceIDs, platform, type, room, devices, count);
}

WRAP(cl_int, clGetPlatformInfo, cl_platform_id platform, QUERY_PARAMETERS)
{
    const cl_int code = QUERY(clGetPlatformInfo, platform);
    if (property == CL_PLATFORM_NAME && shim.platform_name)
        snprintf(value, size, "%s", shim.platform_name);
    if (property == CL_PLATFORM_VERSION && shim.platform_version)
        snprintf(value, size, "%s", shim.platform_version);
    return code;
}

static cl_int tell(const shim_lie *lie, size_t size, void *value, size_t *written)
{
    if (!lie->value || (value && size < lie->size))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, lie->value, lie->size);
    if (written)
        *written = lie->size;
    return CL_SUCCESS;
}

WRAP(cl_int, clGetDeviceInfo, cl_device_id device, QUERY_PARAMETERS)
{
    for (int i = 0; i < SHIM_LIES && (!shim.liar || shim.liar == device); i++)
        if (shim.lies[i].property == property)
            return tell(&shim.lies[i], size, value, written);
    const cl_int code = QUERY(clGetDeviceInfo, device);
    if (property == CL_DRIVER_VERSION && shim.driver_version)
        snprintf(value, size, "%s", shim.driver_version);
    if (property == CL_DEVICE_MAX_MEM_ALLOC_SIZE && shim.max_allocation)
        *(cl_ulong *)value = shim.max_allocation;
    if (property == CL_DEVICE_HOST_UNIFIED_MEMORY && shim.separate_memory)
        *(cl_bool *)value = CL_FALSE;
    return code;
}

WRAP(cl_int, clGetEventInfo, cl_event event, QUERY_PARAMETERS)
{
    const cl_int code = QUERY(clGetEventInfo, event);
    if (property == CL_EVENT_COMMAND_EXECUTION_STATUS && event == shim.failed_event)
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

WRAP(cl_context, clCreateContext, const cl_context_properties *properties, cl_uint count,
     const cl_device_id *devices, void (*notify)(const char *, const void *, size_t, void *),
     void *user, cl_int *code)
{
    return CREATE(clCreateContext, properties, count, devices, notify, user);
}

WRAP(cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id device,
     cl_command_queue_properties properties, cl_int *code)
{
    return CREATE(clCreateCommandQueue, context, device, properties);
}

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *code)
{
    shim.buffers_made++;
    if (flags & CL_MEM_USE_HOST_PTR && flags & CL_MEM_READ_ONLY)
        shim.read_only_wrap = flags;
    shim.copies += (flags & CL_MEM_COPY_HOST_PTR) != 0;
    if (flags & CL_MEM_USE_HOST_PTR && shim.pin_failure == SHIM_FAILS_AT_CREATION)
        return refuse(code);
    *(flags & CL_MEM_USE_HOST_PTR ? &shim.bytes_wrapped : &shim.bytes_allocated) += size;
    return CREATE(clCreateBuffer, context, flags, size, host);
}

WRAP(cl_program, clCreateProgramWithSource, cl_context context, cl_uint count, const char **sources,
     const size_t *lengths, cl_int *code)
{
    shim.source_hash = XXH3_64bits(sources[0], strlen(sources[0]));
    return CREATE(clCreateProgramWithSource, context, count, sources, lengths);
}

WRAP(cl_program, clCreateProgramWithBinary, cl_context context, cl_uint count,
     const cl_device_id *devices, const size_t *sizes, const unsigned char **binaries,
     cl_int *statuses, cl_int *code)
{
    return CREATE(clCreateProgramWithBinary, context, count, devices, sizes, binaries, statuses);
}

WRAP(cl_int, clBuildProgram, cl_program program, cl_uint count, const cl_device_id *devices,
     const char *options, void (*notify)(cl_program, void *), void *user)
{
    shim.builds++;
    snprintf(shim.options, sizeof shim.options, "%s", options ? options : "");
    if (shim.before_build)
        shim.before_build();
    return CALL(clBuildProgram, program, count, devices, options, notify, user);
}

WRAP(cl_int, clGetProgramInfo, cl_program program, QUERY_PARAMETERS)
{
    shim.binaries_read += property == CL_PROGRAM_BINARIES;
    return QUERY(clGetProgramInfo, program);
}

WRAP(cl_int, clGetProgramBuildInfo, cl_program program, cl_device_id device, QUERY_PARAMETERS)
{
    return QUERY(clGetProgramBuildInfo, program, device);
}

WRAP(cl_kernel, clCreateKernel, cl_program program, const char *name, cl_int *code)
{
    return CREATE(clCreateKernel, program, name);
}

WRAP(cl_int, clGetKernelWorkGroupInfo, cl_kernel kernel, cl_device_id device, QUERY_PARAMETERS)
{
    const cl_int code = QUERY(clGetKernelWorkGroupInfo, kernel, device);
    if (property == CL_KERNEL_WORK_GROUP_SIZE && shim.kernel_max_group)
        *(size_t *)value = shim.kernel_max_group;
    if (property == CL_KERNEL_LOCAL_MEM_SIZE && code == CL_SUCCESS && *(cl_ulong *)value)
        *(cl_ulong *)value += shim.kernel_extra_local;
    return code;
}

WRAP(cl_int, clSetKernelArg, cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_mem_flags flags = 0;
    if (shim.pin_failure && size == sizeof(cl_mem) && *(const cl_mem *)value)
        real_clGetMemObjectInfo(*(const cl_mem *)value, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    shim.kernel_has_wrap |= (flags & CL_MEM_USE_HOST_PTR) != 0;
    return CALL(clSetKernelArg, kernel, index, size, value);
}

WRAP(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue queue, EVENT_PARAMETERS)
{
    return ENQUEUE(clEnqueueMarkerWithWaitList, queue);
}

WRAP(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
     const size_t *offset, const size_t *global, const size_t *local, EVENT_PARAMETERS)
{
    if ((size_t)shim.launch_count < sizeof shim.launches / sizeof *shim.launches) {
        shim_launch *launch = &shim.launches[shim.launch_count];
        *launch = (shim_launch){.global = *global, .local = *local, .wait_count = wait_count};
        launch->rows = dimensions > 1 ? global[1] : 1;
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof launch->kernel, launch->kernel,
                        NULL);
        for (cl_uint i = 0; i < wait_count && i < sizeof launch->waits / sizeof(cl_event); i++)
            launch->waits[i] = waits[i];
    }
    shim.launch_count++;
    if (shim.kernel_has_wrap) {
        shim.kernel_has_wrap = false;
        if (shim.pin_failure == SHIM_FAILS_AT_ENQUEUE)
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        const cl_int code = ENQUEUE(clEnqueueMarkerWithWaitList, queue);
        shim.failed_event = *event;
        return code;
    }
    return ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local);
}

WRAP(cl_int, clEnqueueReadBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocks,
     size_t offset, size_t size, void *host, EVENT_PARAMETERS)
{
    shim.copies++;
    if (shim.fetches_must_block && !blocks)
        return CL_INVALID_OPERATION;
    return ENQUEUE(clEnqueueReadBuffer, queue, buffer, blocks, offset, size, host);
}

WRAP(void *, clEnqueueMapBuffer, cl_command_queue queue, cl_mem buffer, cl_bool blocks,
     cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS, cl_int *code)
{
    if (fails("clEnqueueMapBuffer") || (shim.fetches_must_block && !blocks))
        return refuse(code);
    return real_clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count, waits,
                                   event, code);
}

WRAP(cl_int, clEnqueueUnmapMemObject, cl_command_queue queue, cl_mem buffer, void *mapped,
     EVENT_PARAMETERS)
{
    return ENQUEUE(clEnqueueUnmapMemObject, queue, buffer, mapped);
}

WRAP(cl_int, clFlush, cl_command_queue queue)
{
    shim.flushes++;
    return CALL(clFlush, queue);
}

WRAP(cl_int, clFinish, cl_command_queue queue)
{
    shim.waits++;
    return CALL(clFinish, queue);
}

WRAP(cl_int, clWaitForEvents, cl_uint count, const cl_event *events)
{
    shim.waits++;
    void (*before)(void) = shim.before_wait;
    shim.before_wait = NULL;
    if (before)
        before();
    if (shim.pin_failure && events[0] == shim.failed_event) {
        shim.failed_event = NULL;
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return CALL(clWaitForEvents, count, events);
}
