/* The OpenCL functions that clpool calls: name, parameters and arguments. The includer defines
 * CLP_CALL, for those that return a code, and CLP_MAKE, which also takes the type that they make.
 */

/* clang-format off */
CLP_CALL(clBuildProgram,
    (cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
     clp_build_listener listener, void *user),
    (program, num_devices, device_list, options, listener, user))
CLP_MAKE(cl_mem, clCreateBuffer,
    (cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *code),
    (context, flags, size, host_ptr, code))
CLP_MAKE(cl_command_queue, clCreateCommandQueue,
    (cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *code),
    (context, device, properties, code))
CLP_MAKE(cl_context, clCreateContext,
    (const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
     clp_context_listener listener, void *user, cl_int *code),
    (properties, num_devices, devices, listener, user, code))
CLP_MAKE(cl_mem, clCreateImage,
    (cl_context context, cl_mem_flags flags, const cl_image_format *format,
     const cl_image_desc *description, void *host_ptr, cl_int *code),
    (context, flags, format, description, host_ptr, code))
CLP_MAKE(cl_kernel, clCreateKernel,
    (cl_program program, const char *kernel_name, cl_int *code),
    (program, kernel_name, code))
CLP_MAKE(cl_program, clCreateProgramWithBinary,
    (cl_context context, cl_uint num_devices, const cl_device_id *device_list,
     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status, cl_int *code),
    (context, num_devices, device_list, lengths, binaries, binary_status, code))
CLP_MAKE(cl_program, clCreateProgramWithSource,
    (cl_context context, cl_uint count, const char **strings, const size_t *lengths, cl_int *code),
    (context, count, strings, lengths, code))
CLP_CALL(clEnqueueBarrierWithWaitList,
    (cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, wait_count, waits, event))
CLP_CALL(clEnqueueCopyBuffer,
    (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
     size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, from, to, from_offset, to_offset, size, wait_count, waits, event))
CLP_CALL(clEnqueueFillBuffer,
    (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
     size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, buffer, pattern, pattern_size, offset, size, wait_count, waits, event))
CLP_MAKE(void *, clEnqueueMapBuffer,
    (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags map_flags, size_t offset,
     size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *code),
    (queue, buffer, blocks, map_flags, offset, size, wait_count, waits, event, code))
CLP_CALL(clEnqueueMarkerWithWaitList,
    (cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, wait_count, waits, event))
CLP_CALL(clEnqueueNDRangeKernel,
    (cl_command_queue queue, cl_kernel kernel, cl_uint work_dim, const size_t *offset,
     const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
     cl_event *event),
    (queue, kernel, work_dim, offset, global, local, wait_count, waits, event))
CLP_CALL(clEnqueueReadBuffer,
    (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *ptr,
     cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, buffer, blocks, offset, size, ptr, wait_count, waits, event))
CLP_CALL(clEnqueueUnmapMemObject,
    (cl_command_queue queue, cl_mem memory, void *mapped_ptr, cl_uint wait_count,
     const cl_event *waits, cl_event *event),
    (queue, memory, mapped_ptr, wait_count, waits, event))
CLP_CALL(clEnqueueWriteBuffer,
    (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
     const void *ptr, cl_uint wait_count, const cl_event *waits, cl_event *event),
    (queue, buffer, blocks, offset, size, ptr, wait_count, waits, event))
CLP_CALL(clFinish, (cl_command_queue queue), (queue))
CLP_CALL(clFlush, (cl_command_queue queue), (queue))
CLP_CALL(clGetCommandQueueInfo,
    (cl_command_queue queue, cl_command_queue_info name, size_t size, void *value, size_t *written),
    (queue, name, size, value, written))
CLP_CALL(clGetContextInfo,
    (cl_context context, cl_context_info name, size_t size, void *value, size_t *written),
    (context, name, size, value, written))
CLP_CALL(clGetDeviceIDs,
    (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
     cl_device_id *devices, cl_uint *num_devices),
    (platform, device_type, num_entries, devices, num_devices))
CLP_CALL(clGetDeviceInfo,
    (cl_device_id device, cl_device_info name, size_t size, void *value, size_t *written),
    (device, name, size, value, written))
CLP_CALL(clGetEventInfo,
    (cl_event event, cl_event_info name, size_t size, void *value, size_t *written),
    (event, name, size, value, written))
CLP_CALL(clGetImageInfo,
    (cl_mem image, cl_image_info name, size_t size, void *value, size_t *written),
    (image, name, size, value, written))
CLP_CALL(clGetKernelWorkGroupInfo,
    (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
     void *value, size_t *written),
    (kernel, device, name, size, value, written))
CLP_CALL(clGetMemObjectInfo,
    (cl_mem memory, cl_mem_info name, size_t size, void *value, size_t *written),
    (memory, name, size, value, written))
CLP_CALL(clGetPlatformIDs,
    (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms),
    (num_entries, platforms, num_platforms))
CLP_CALL(clGetPlatformInfo,
    (cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *written),
    (platform, name, size, value, written))
CLP_CALL(clGetProgramBuildInfo,
    (cl_program program, cl_device_id device, cl_program_build_info name, size_t size, void *value,
     size_t *written),
    (program, device, name, size, value, written))
CLP_CALL(clGetProgramInfo,
    (cl_program program, cl_program_info name, size_t size, void *value, size_t *written),
    (program, name, size, value, written))
CLP_CALL(clReleaseCommandQueue, (cl_command_queue queue), (queue))
CLP_CALL(clReleaseContext, (cl_context context), (context))
CLP_CALL(clReleaseEvent, (cl_event event), (event))
CLP_CALL(clReleaseKernel, (cl_kernel kernel), (kernel))
CLP_CALL(clReleaseMemObject, (cl_mem memory), (memory))
CLP_CALL(clReleaseProgram, (cl_program program), (program))
CLP_CALL(clRetainCommandQueue, (cl_command_queue queue), (queue))
CLP_CALL(clRetainContext, (cl_context context), (context))
CLP_CALL(clRetainEvent, (cl_event event), (event))
CLP_CALL(clRetainKernel, (cl_kernel kernel), (kernel))
CLP_CALL(clRetainMemObject, (cl_mem memory), (memory))
CLP_CALL(clRetainProgram, (cl_program program), (program))
CLP_CALL(clSetKernelArg,
    (cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value),
    (kernel, arg_index, arg_size, arg_value))
CLP_CALL(clWaitForEvents,
    (cl_uint num_events, const cl_event *event_list),
    (num_events, event_list))
/* clang-format on */
