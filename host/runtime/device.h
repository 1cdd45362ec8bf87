/* Asking an OpenCL device what it is, and whether clpool can use it. */
#ifndef CLP_DEVICE_H
#define CLP_DEVICE_H

#include "runtime/drivers.h"

/* Properties that decide a fact or the device's use, in the driver's own types. */
typedef struct clp_raw_properties {
    cl_device_type type;
    cl_uint vendor_id;
    size_t max_group, max_items[16], max_parameters;
    cl_device_local_mem_type local_type;
    cl_uint vector_floats;
    cl_device_fp_config floats;
    cl_bool unified, available, compiles, little_endian;
    char profile[32], language[64];
    bool has_int64, has_amd_wavefronts;
    size_t sub_group_sizes[16];
} clp_raw_properties;

typedef struct clp_device {
    clpool_device_info info;
    clp_raw_properties raw;
    clp_device_facts facts;
    clp_driver driver;
    cl_platform_id platform;
    char platform_version[256];
    char version[256];
} clp_device;

/* After a failure, `device` still has what was learned, and the failure as `info.unusable`. */
clpool_status clp_device_query(cl_device_id id, clp_device *device, clpool_error *error);

/* Fills in the rest from the driver's answers. `failure` is NULL, or why some are missing. */
void clp_device_judge(clp_device *device, const char *failure);

#endif
