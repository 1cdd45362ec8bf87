/* Finding OpenCL devices and asking them what they are. */
#ifndef CLP_DEVICE_H
#define CLP_DEVICE_H

#include "recipe/recipe.h"

#include <clpool/context.h>

typedef struct clp_device {
    clpool_device_info info;
    clp_device_facts facts;
    cl_platform_id platform;
    char platform_version[256];
    char version[256];
    bool usable; /* available, and with a compiler */
} clp_device;

/* Every platform's devices. The caller frees the array, which is NULL if there are none. */
clpool_status clp_device_list(cl_device_id **devices, size_t *count, clpool_error *error);

clpool_status clp_device_query(cl_device_id id, clp_device *device, clpool_error *error);

clpool_status clp_device_at(size_t index, clp_device *device, clpool_error *error);

/* `wanted` is clpool_context_options.device. */
clpool_status clp_device_select(const char *wanted, clp_device *device, clpool_error *error);

#endif
