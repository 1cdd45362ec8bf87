/* Linked into a copy of the command, this drops every kernel, so that --verify has a wrong result
 * to find. */
#include "runtime/opencl.h"

__typeof__(clEnqueueNDRangeKernel) drop_kernel __asm__("__wrap_clp_clEnqueueNDRangeKernel");

cl_int drop_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                   const size_t *offset, const size_t *global, const size_t *local,
                   cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)kernel, (void)dimensions, (void)offset, (void)global, (void)local;
    return clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}
