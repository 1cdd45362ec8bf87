/* Linked into a copy of the command, this drops every kernel, so that --verify has a wrong result
 * to find. */
#include <clpool/opencl.h>

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    (void)kernel, (void)work_dim;
    (void)global_work_offset, (void)global_work_size, (void)local_work_size;
    return clEnqueueMarkerWithWaitList(command_queue, num_events_in_wait_list, event_wait_list,
                                       event);
}
