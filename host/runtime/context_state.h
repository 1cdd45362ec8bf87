/* A context as the runtime itself sees it. */
#ifndef CLP_CONTEXT_STATE_H
#define CLP_CONTEXT_STATE_H

#include "base/threads.h"
#include "database/lookup.h"
#include "runtime/context.h"
#include "runtime/programs.h"
#include "runtime/wraps.h"

#include <stdatomic.h>

#define CLP_IDLE_QUEUES 8

struct clpool_context {
    atomic_size_t references; /* the caller's, and one for each plan */
    cl_context opencl;
    clp_device device; /* its facts are within the options' limits */
    clp_logger logger;
    clp_programs *programs;
    char *tuning_file;
    bool no_tuning, no_compile;
    int64_t process; /* the one that made it */

    clp_mutex check_lock;
    atomic_bool is_checked;
    clp_device_facts checked_facts; /* written once, before that is set */

    clp_shared_lock tuning_lock;
    clp_tuning *tuning;

    clp_wraps wraps;

    clp_mutex queue_lock;
    cl_command_queue idle_queues[CLP_IDLE_QUEUES];
    size_t idle_queue_count;
};

clpool_status clp_context_create(const clpool_context_options *options, clpool_context **made,
                                 clpool_error *error);
clpool_context *clp_context_retain(clpool_context *context);
void clp_context_release(clpool_context *context);

/* Fails in a child forked since the context was made, where a call to the driver may never return.
 */
clpool_status clp_context_check_process(const clpool_context *context, clpool_error *error);

/* An idle in-order queue for this thread alone, so that its wait is only for its own work. */
clpool_status clp_context_borrow_queue(clpool_context *context, cl_command_queue *queue,
                                       clpool_error *error);

/* Waits for the queue's work, whatever the outcome so far, and returns the first failure. */
clpool_status clp_context_finish_queue(clpool_context *context, cl_command_queue queue,
                                       clpool_status outcome, clpool_error *error);

/* CLPOOL_CHOICE_HEURISTIC if no tuning applies. */
clpool_choice_source clp_context_tuned_recipe(clpool_context *context, const clp_layer *layer,
                                              const clp_device_facts *facts, clp_recipe *recipe);

#endif
