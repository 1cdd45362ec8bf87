#include "tuner/measure.h"

#include "runtime/driver_error.h"

#include <stdlib.h>

enum {
    ROUNDS = 8,
    BURST_RUNS = 512,
    MOST_RUNS = ROUNDS * BURST_RUNS
};

typedef struct sample_list {
    double us[MOST_RUNS];
    size_t count;
    double seconds;
} sample_list;

clpool_status clp_job_run(const clp_job *job, clpool_error *error)
{
    for (int started = 0; started == 0 || started < job->depth; started++)
        CLP_TRY(job->start(job->subject, job->detail, error));
    return job->queue ? clp_cl_status(clFinish(job->queue), "running a kernel", error) : CLPOOL_OK;
}

static int compare_samples(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

clp_timing clp_summarize(double *samples_us, size_t count)
{
    qsort(samples_us, count, sizeof *samples_us, compare_samples);
    return (clp_timing){
        .median_us = quantile(samples_us, count, 0.5),
        .spread_us = quantile(samples_us, count, 0.75) - quantile(samples_us, count, 0.25),
        .fastest_us = samples_us[0],
        .runs = count,
    };
}

/* Runs the job at least once, and on until it has had `until` seconds in all. */
static clpool_status run_burst(const clp_job *job, double until, sample_list *samples,
                               clpool_error *error)
{
    for (int run = 0; run < BURST_RUNS && (run == 0 || samples->seconds < until); run++) {
        const double start = clp_seconds();
        CLP_TRY(clp_job_run(job, error));
        const double taken = clp_seconds() - start;
        samples->us[samples->count++] = 1e6 * taken;
        samples->seconds += taken;
    }
    return CLPOOL_OK;
}

static clpool_status run_rounds(const clp_job *jobs, size_t count, double seconds,
                                sample_list *samples, clpool_error *error)
{
    size_t previous = count;
    for (int round = 1; round <= ROUNDS; round++) {
        for (size_t at = 0; at < count; at++) {
            const clp_job *job = &jobs[at];
            if (samples[at].count >= CLP_FEWEST_RUNS && samples[at].seconds >= seconds)
                continue;
            if (at != previous)
                CLP_TRY(clp_job_run(job, error));
            previous = at;
            CLP_TRY(run_burst(job, seconds * round / ROUNDS, &samples[at], error));
        }
    }
    return CLPOOL_OK;
}

clpool_status clp_time_jobs(const clp_job *jobs, size_t count, double seconds, clp_timing *timings,
                            clpool_error *error)
{
    sample_list *samples = calloc(count, sizeof *samples);
    if (!samples)
        return CLP_NO_MEMORY(error, "timing samples");
    const clpool_status status = run_rounds(jobs, count, seconds, samples, error);
    for (size_t at = 0; status == CLPOOL_OK && at < count; at++)
        timings[at] = clp_summarize(samples[at].us, samples[at].count);
    free(samples);
    return status;
}
