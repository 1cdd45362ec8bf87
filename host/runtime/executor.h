/* The ways to run a recipe. A plan picks one from the table, and knows no more of it than this. */
#ifndef CLP_EXECUTOR_H
#define CLP_EXECUTOR_H

#include "runtime/binding.h"
#include "runtime/context.h"

#include <xxhash.h>

#define CLP_LAUNCHES_TEXT_SIZE 512

typedef struct clp_wait_list {
    const cl_event *events; /* NULL if there are none */
    size_t count;
} clp_wait_list;

/* What one enqueue asks for. Its buffers are already checked. */
typedef struct clp_submission {
    cl_command_queue queue; /* of any kind */
    const clp_binding *binding;
    clp_wait_list waits;
    bool wants_events;
} clp_submission;

/* The events of the commands that one enqueue made, in order. If they were wanted, there is at
 * least one, and the last follows all the work. */
typedef struct clp_launched {
    cl_event events[CLP_MAX_LAUNCHES];
    int count;
} clp_launched;

void clp_launched_release(const clp_launched *launched);

/* What an executor makes for a plan. */
typedef struct clp_prepared {
    void *state;
    clpool_program_source source;
    const char *options; /* of the plan's own program; NULL if it has none */
    XXH128_hash_t key;   /* of that program, even if it was not built */
} clp_prepared;

typedef struct clp_executor {
    /* Builds all that an enqueue will need. CLPOOL_UNSUPPORTED means that what was built cannot run
     * as the recipe asks, and then `facts` are lowered if planning within them again may help.
     * Whatever state it leaves is released, after a failure too. */
    clpool_status (*prepare)(clpool_context *context, const clp_layer *layer,
                             const clp_recipe *recipe, clp_device_facts *facts,
                             clp_prepared *prepared, clpool_error *error);
    /* One thread at a time. The caller releases `launched`, after a failure too. */
    clpool_status (*enqueue)(void *state, const clp_recipe *recipe, const clp_submission *work,
                             clp_launched *launched, clpool_error *error);
    void (*release)(void *state);
    /* One line for each launch. */
    void (*describe)(const clp_recipe *recipe, clp_text *text);
    /* Roughly how long a first build takes, if far longer than a kernel's. May be NULL. */
    double (*build_seconds)(const clp_recipe *recipe, const clp_device_facts *facts);
} clp_executor;

extern const clp_executor clp_kernel_executor, clp_blas_executor;

const clp_executor *clp_executor_of(const clp_recipe *recipe);

#endif
