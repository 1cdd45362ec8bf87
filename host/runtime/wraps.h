/* The host memory that a context's runs have wrapped in buffers. OpenCL leaves it undefined what
 * commands do with two buffers over the same memory, so this never makes two. Thread-safe. */
#ifndef CLP_WRAPS_H
#define CLP_WRAPS_H

#include "base/threads.h"

#include <clpool/opencl.h>
#include <clpool/status.h>
#include <stdbool.h>

typedef struct clp_host_range {
    char *start;
    size_t size;
    cl_mem_flags access;
} clp_host_range;

typedef struct clp_wrap {
    struct clp_wrap *next;
    clp_host_range range;
    cl_mem buffer;
    size_t users;
} clp_wrap;

typedef struct clp_wraps {
    clp_mutex lock;
    clp_wrap *first;
} clp_wraps;

/* *wrap is NULL if part of the range is already wrapped, and then it must be copied. */
clpool_status clp_wraps_borrow(clp_wraps *wraps, cl_context context, clp_host_range range,
                               clp_wrap **wrap, clpool_error *error);

/* Once the borrower's commands have finished. */
void clp_wraps_give_back(clp_wraps *wraps, clp_wrap *wrap);

#endif
