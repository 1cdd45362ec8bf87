/* OpenCL's error codes as a status and a message. */
#ifndef CLP_DRIVER_ERROR_H
#define CLP_DRIVER_ERROR_H

#include "base/error.h"
#include "runtime/opencl.h"

#include <stdbool.h>

/* "CL_INVALID_VALUE", in static storage. */
const char *clp_cl_code_name(cl_int code);

/* `call` names what returned `code`. Inline, so that static analysis sees that only CL_SUCCESS
 * gives CLPOOL_OK. */
static inline clpool_status clp_cl_status(cl_int code, const char *call, clpool_error *error)
{
    if (code == CL_SUCCESS)
        return CLPOOL_OK;
    const bool memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return CLP_FAIL(error, memory ? CLPOOL_OUT_OF_MEMORY : CLPOOL_DRIVER_ERROR,
                    "%s failed with %s (%d)", call, clp_cl_code_name(code), code);
}

/* Calls an OpenCL function that returns its code, and evaluates to the status. */
#define CLP_CL(error, function, ...) clp_cl_status(function(__VA_ARGS__), #function, error)

#endif
