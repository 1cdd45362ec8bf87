/* Linked into a copy of the command, this gives the device a memory of its own, so that runs copy.
 */
#include "runtime/opencl.h"

__typeof__(clGetDeviceInfo) real_info __asm__("__real_clp_clGetDeviceInfo");
__typeof__(clGetDeviceInfo) wrapped_info __asm__("__wrap_clp_clGetDeviceInfo");

cl_int wrapped_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                    size_t *written)
{
    const cl_int status = real_info(device, name, size, value, written);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && value)
        *(cl_bool *)value = CL_FALSE;
    return status;
}
