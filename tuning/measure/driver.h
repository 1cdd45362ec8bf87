/* The measuring tools' own OpenCL calls. */
#ifndef CLP_MEASURE_DRIVER_H
#define CLP_MEASURE_DRIVER_H

#include "problem/error.h"

#include <clpool/opencl.h>
#include <stdbool.h>

static inline clpool_status clp_measure_check(cl_int code, const char *doing, clpool_error *error)
{
    if (code == CL_SUCCESS)
        return CLPOOL_OK;
    const bool full = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return CLP_FAIL(error, full ? CLPOOL_OUT_OF_MEMORY : CLPOOL_DRIVER_ERROR,
                    "OpenCL error %d while %s", code, doing);
}

#endif
