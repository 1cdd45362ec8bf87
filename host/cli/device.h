/* Opening what --device names. */
#ifndef CLP_CLI_DEVICE_H
#define CLP_CLI_DEVICE_H

#include "cli/options.h"
#include "problem/layer.h"

#include <clpool/plan.h>

typedef struct clp_cli_device {
    clpool_context *context; /* NULL for the CPU reference */
    clpool_device_info info; /* the reference has only a name */
} clp_cli_device;

/* Applies the options for tuning, the cache and the compiler. The library's warnings go to stderr,
 * as does a note when `auto` finds no OpenCL device and takes the reference. */
clpool_status clp_cli_device_open(const clp_options *options, clp_cli_device *device,
                                  clpool_error *error);

/* The same, but refuses the reference, which has nothing to `verb`. */
clpool_status clp_cli_device_open_opencl(const clp_options *options, const char *verb,
                                         clp_cli_device *device, clpool_error *error);

void clp_cli_device_close(clp_cli_device *device);

/* From --variant and --fixed-sizes. */
clpool_plan_options clp_cli_plan_options(const clp_options *options);

/* Plans with those. The reference's plan is NULL. */
clpool_status clp_cli_device_plan(const clp_cli_device *device, const clp_options *options,
                                  const clp_layer *layer, clpool_plan **plan, clpool_error *error);

#endif
