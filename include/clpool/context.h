/* Devices, and the context that holds one device's compiled programs and tuning.
 * Any number of threads may share a context. */
#ifndef CLPOOL_CONTEXT_H
#define CLPOOL_CONTEXT_H

#include <clpool/log.h>
#include <clpool/opencl.h>
#include <clpool/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum clpool_device_kind {
    CLPOOL_DEVICE_OTHER = 0,
    CLPOOL_DEVICE_CPU = 1,
    CLPOOL_DEVICE_GPU = 2,
} clpool_device_kind;

/* The caller sets struct_size. */
typedef struct clpool_device_info {
    size_t struct_size;
    cl_device_id device;
    char name[256];
    char vendor[128];
    char platform[128];
    char driver[128];
    clpool_device_kind kind;
    uint32_t compute_units;
    uint64_t max_work_group_size;
    uint64_t local_bytes;
    uint64_t global_bytes;
    uint64_t cache_bytes;
    uint64_t max_allocation_bytes;
    uint64_t shares_host_memory; /* 0 or 1 */
    uint64_t has_doubles;        /* 0 or 1; without them, f64 work is CLPOOL_UNSUPPORTED */
    char unusable[256];          /* why clpool cannot use the device; empty if it can */
} clpool_device_info;

/* Devices of every platform, usable or not, in the driver's order. Without a driver the count is
 * 0, and clpool_context_create's message says why. */
CLPOOL_API clpool_status clpool_device_count(size_t *count, clpool_error *error);
CLPOOL_API clpool_status clpool_device_describe(size_t index, clpool_device_info *info,
                                                clpool_error *error);

/* Set struct_size; zero means the default. Strings are copied. */
typedef struct clpool_context_options {
    size_t struct_size;
    /* An index in decimal or part of a device's name, in any case. Default: the best device. */
    const char *device;
    /* The caller's own context, retained until the last plan is gone. opencl_device may be left
     * out if the context has only one. */
    cl_context opencl_context;
    cl_device_id opencl_device;
    clpool_log_fn log;
    void *log_user;
    /* Default: $XDG_CACHE_HOME/clpool/programs, or the same where the system keeps the user's
     * caches. Paths are UTF-8. */
    const char *cache_dir;
    uint64_t cache_max_bytes; /* default: 256 MiB */
    /* Default: $XDG_DATA_HOME/clpool/tuning.json, or the same where it keeps the user's data. */
    const char *tuning_file;
    /* Plan within these limits where they are under the device's own. */
    uint64_t max_work_group_size;
    uint64_t max_local_bytes;
    uint32_t max_programs; /* kept in memory; default: 128 */
    bool no_disk_cache;
    bool no_tuning;   /* use the heuristic alone */
    bool reserved[2]; /* zero */
    /* A plan whose program is in no cache fails with CLPOOL_NOT_COMPILED. */
    bool no_compile;
    /* The compiler's warnings go to `log`. So that there are any, programs are compiled instead of
     * loaded from disk, unless no_compile forbids it. */
    bool compiler_warnings;
    bool reserved2[6]; /* zero */
} clpool_context_options;

/* Counts since the context was made. The caller sets struct_size. */
typedef struct clpool_context_stats {
    size_t struct_size;
    uint64_t programs_built; /* compiled from source */
    uint64_t disk_hits;
    uint64_t memory_hits;
} clpool_context_stats;

typedef struct clpool_context clpool_context;

/* options may be NULL. */
CLPOOL_API clpool_status clpool_context_create(const clpool_context_options *options,
                                               clpool_context **context, clpool_error *error);

/* Plans keep their context alive, so the two may be destroyed in either order. NULL is ignored. */
CLPOOL_API void clpool_context_destroy(clpool_context *context);

/* Borrowed handles, for making queues and buffers. */
CLPOOL_API cl_context clpool_context_opencl_context(const clpool_context *context);
CLPOOL_API cl_device_id clpool_context_opencl_device(const clpool_context *context);

CLPOOL_API clpool_status clpool_context_describe(const clpool_context *context,
                                                 clpool_device_info *info, clpool_error *error);
CLPOOL_API clpool_status clpool_context_get_stats(const clpool_context *context,
                                                  clpool_context_stats *stats, clpool_error *error);

#endif
