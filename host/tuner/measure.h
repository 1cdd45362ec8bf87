/* Timing plans on data that is already on the device, for the tuner and the benchmark.
 * A fixture is for one thread at a time. */
#ifndef CLP_MEASURE_H
#define CLP_MEASURE_H

#include "base/threads.h"
#include "problem/layer.h"

#include <clpool/plan.h>

/* Copies of an input in one buffer of `bytes`, `step` apart. Each run takes the next. */
typedef struct clp_rotation {
    uint64_t copies, step, bytes, turn;
} clp_rotation;

/* Enough copies of `bytes` to cover `rotate_bytes`, as far as a buffer of `limit` allows. */
clp_rotation clp_rotation_make(uint64_t bytes, uint64_t rotate_bytes, uint64_t limit);

static inline uint64_t clp_rotation_next(clp_rotation *rotation)
{
    return rotation->turn++ % rotation->copies * rotation->step;
}

/* One layer's tensors, on the host and on the device, and an in-order queue. */
typedef struct clp_fixture {
    clp_layer layer;
    /* By role, each from its first byte, and NULL where it has none. The host has seeded values for
     * what is read, and what clp_fixture_read last gave for what is written. */
    void *host[CLP_SCRATCH];
    cl_mem device[CLP_SCRATCH];
    cl_command_queue queue; /* NULL without a device */
    clp_rotation rotation;  /* of the device's input */
} clp_fixture;

/* Runs cycle through enough copies of the input to cover `rotate_bytes`, so that a cache of half
 * that size never holds the next one; 0 keeps one copy. A NULL context gives the host's side alone.
 * Leaves nothing to close on failure. */
clpool_status clp_fixture_open(clp_fixture *fixture, const clpool_context *context,
                               const clp_layer *layer, uint64_t seed, uint64_t rotate_bytes,
                               clpool_error *error);
void clp_fixture_close(clp_fixture *fixture);

/* Replaces the device's copies with what the caller has since put in fixture->host. */
clpool_status clp_fixture_upload(clp_fixture *fixture, clpool_error *error);

/* Fills the device's outputs with a pattern, so that an earlier result cannot pass for the next. */
clpool_status clp_fixture_poison(clp_fixture *fixture, clpool_error *error);

/* The host's tensors, as the reference takes them. */
clpool_tensors clp_fixture_tensors(const clp_fixture *fixture);

/* The device's, with the next copy of the input. */
clpool_enqueue_args clp_fixture_next_args(clp_fixture *fixture);

/* Enqueues a plan of the fixture's layer, on the plan's own scratch, and waits for it. */
clpool_status clp_fixture_run(clp_fixture *fixture, clpool_plan *plan, clpool_error *error);

/* Copies the device's outputs to fixture->host. */
clpool_status clp_fixture_read(clp_fixture *fixture, clpool_error *error);

/* Something to time. One run is `depth` starts, or one if that is 0, and then a wait for the queue
 * if there is one. */
typedef struct clp_job {
    clpool_status (*start)(void *subject, void *detail, clpool_error *error);
    void *subject, *detail;
    cl_command_queue queue;
    int depth;
} clp_job;

clpool_status clp_job_run(const clp_job *job, clpool_error *error);

/* The job of clp_fixture_run. */
clp_job clp_plan_job(clp_fixture *fixture, clpool_plan *plan);

typedef struct clp_timing {
    double median_us;
    double spread_us; /* from the first quartile to the third */
    double fastest_us;
    size_t runs;
} clp_timing;

/* Times each job for about `seconds`, and at least CLP_FEWEST_RUNS times. The jobs take turns in
 * short bursts, so that a busy moment on the machine slows them alike. A job's first run after
 * another's only refills the caches, and is not counted. */
#define CLP_FEWEST_RUNS 3
clpool_status clp_time_jobs(const clp_job *jobs, size_t count, double seconds, clp_timing *timings,
                            clpool_error *error);

/* Sorts the samples, of which there is at least one. */
clp_timing clp_summarize(double *samples_us, size_t count);

#endif
