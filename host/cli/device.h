/* Opening what --device names. */
#ifndef CLP_CLI_DEVICE_H
#define CLP_CLI_DEVICE_H

#include "cli/options.h"

#include <clpool/context.h>

typedef struct clp_target {
    clpool_context *context; /* NULL for the CPU reference */
    clpool_device_info info; /* the reference has only a name */
} clp_target;

/* Applies --db, --no-tuning, --cache-dir and --no-cache. The library's warnings go to stderr, as
 * does a note when `auto` finds no OpenCL device and takes the reference. */
clpool_status clp_target_open(const clp_options *options, clp_target *target, clpool_error *error);

void clp_target_close(clp_target *target);

#endif
