/* A recipe's kernels: built, checked against their limits, warmed and launched. */
#ifndef CLP_KERNELS_H
#define CLP_KERNELS_H

#include "runtime/binding.h"
#include "runtime/context.h"

typedef struct clp_kernels {
    /* For each launch: the kernel for any address, then the one for aligned buffers or NULL. */
    cl_kernel of_launch[CLP_MAX_LAUNCHES][2];
    clpool_program_source source;
    bool folds_grids;
} clp_kernels;

typedef struct clp_wait_list {
    const cl_event *events;
    size_t count;
} clp_wait_list;

/* CLPOOL_UNSUPPORTED means that a built kernel cannot run as the recipe asks, and then `facts` are
 * lowered if planning within them again may help. A failure leaves no kernel behind. */
clpool_status clp_kernels_create(clpool_context *context, const clp_recipe *recipe,
                                 clp_device_facts *facts, clp_kernels *kernels,
                                 clpool_error *error);

void clp_kernels_release(clp_kernels *kernels);

/* The events of the launches that one enqueue made, in order. */
typedef struct clp_launched {
    cl_event events[CLP_MAX_LAUNCHES];
    int count;
} clp_launched;

/* One thread at a time. The last launch gets an event only if it is wanted. The caller releases
 * `launched`, after a failure too. */
clpool_status clp_kernels_launch(const clp_kernels *kernels, const clp_recipe *recipe,
                                 const clp_binding *binding, cl_command_queue queue,
                                 clp_wait_list waits, bool wants_last_event, clp_launched *launched,
                                 clpool_error *error);

void clp_launched_release(const clp_launched *launched);

#endif
