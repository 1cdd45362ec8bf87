/* Stands between the library and the driver and allocator, through the linker's --wrap: it counts
 * calls, fails the Nth, and tells lies about the device. Its state belongs to the calling thread.
 */
#ifndef TEST_SHIM_H
#define TEST_SHIM_H

#include <clpool/opencl.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct shim_launch {
    char kernel[64];
    size_t global, local, rows;
    cl_event waits[4];
    cl_uint wait_count;
} shim_launch;

/* What a device answers when asked for a property. Without a value, asking fails. */
typedef struct shim_lie {
    cl_device_info property;
    const void *value;
    size_t size;
} shim_lie;

#define SHIM_LIES 4

/* When a driver finds that it cannot pin the host's memory. */
typedef enum shim_pin_failure {
    SHIM_PINS,
    SHIM_FAILS_AT_CREATION,
    SHIM_FAILS_AT_ENQUEUE,
    SHIM_FAILS_WHILE_RUNNING,
} shim_pin_failure;

typedef struct shim_state {
    /* Each counts down, and the call that reaches 0 fails. */
    int failing_call, failing_allocation;
    const char *failed; /* the function that did */

    bool checks_driver; /* or else first use compiles nothing, so that tests can count */

    bool tracks_allocations;
    long live_allocations; /* of those made while tracking */
    long live_objects;     /* creations and retains, less releases */

    int builds, binaries_read, buffers_made, copies, waits, flushes, launch_count;
    size_t bytes_allocated, bytes_wrapped; /* in buffers */
    bool kernel_has_wrap;                  /* among the arguments set since the last launch */
    shim_launch launches[8];               /* the first ones since launch_count was 0 */
    uint64_t source_hash;                  /* of the first string of the last program */
    char options[512];                     /* of the last build */
    cl_mem_flags read_only_wrap;           /* the flags of the last buffer of that kind */

    /* Lies: zero tells the truth. */
    shim_lie lies[SHIM_LIES];
    cl_device_id liar; /* the device that tells them; NULL is all */
    const char *driver_version, *platform_name, *platform_version;
    bool fetches_must_block;
    cl_ulong max_allocation;
    size_t kernel_max_group;
    cl_ulong kernel_extra_local; /* added where a kernel uses any */
    bool separate_memory;
    shim_pin_failure pin_failure;
    cl_event failed_event;
    const char *failing_function; /* fails every time */

    void (*before_build)(void);
    void (*before_wait)(void); /* called once, in clWaitForEvents */
} shim_state;

/* MinGW allocates a thread's variables with malloc, which would come back through the shim. */
#ifdef _WIN32
#define PER_THREAD
#else
#define PER_THREAD _Thread_local
#endif

extern PER_THREAD shim_state shim;

#endif
