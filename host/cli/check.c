/* clpool check: every variant against the reference, on the user's own device. */
#include "cli/check.h"

#include "base/arithmetic.h"
#include "base/console.h"
#include "base/error.h"
#include "cli/commands.h"
#include "database/sizes.h"
#include "problem/language.h"
#include "reference/reference.h"
#include "runtime/first_use.h"
#include "tuner/stream.h"

#include <stdlib.h>
#include <string.h>

#define SEED 1
/* A timed layer moves this much, unless its results would be too many to keep answers for. */
#define TIMED_BYTES (INT64_C(64) << 20)
#define MOST_TIMED_RESULTS (INT64_C(8) << 20)
#define TIMING_SECONDS 0.1
/* After this, the results that have their answers stand for the rest of a timed layer. */
#define REFERENCE_SECONDS 0.2

static void enlarge(const clpool_device_info *device, clp_layer *layer)
{
    const int64_t bytes = clp_min(TIMED_BYTES, (int64_t)device->max_allocation_bytes / 4);
    clpool_problem larger = layer->problem;
    larger.shape[0] *=
        clp_max(1, clp_min(bytes / (int64_t)clp_layer_traffic(layer),
                           MOST_TIMED_RESULTS / layer->tensors[CLP_OUTPUT].elements));
    clp_layer resized;
    if (clp_layer_resize(layer, larger.shape, CLP_SAME_GAPS, &resized))
        *layer = resized;
}

static clpool_status verify(clp_fixture *fixture, clpool_plan *plan, bool may_sample,
                            clpool_error *error)
{
    CLP_TRY(clp_fixture_run(fixture, plan, error));
    CLP_TRY(clp_fixture_read(fixture, error));
    const clpool_tensors tensors = clp_fixture_tensors(fixture);
    if (!may_sample)
        return clp_verify_tensors(&fixture->layer, &tensors, NULL, error);
    clp_answers answers;
    CLP_TRY(clp_answers_begin(&fixture->layer, &tensors, &answers, error));
    const double end = clp_seconds() + REFERENCE_SECONDS;
    while (clp_answers_extend(&answers) && clp_seconds() < end)
        continue;
    const clpool_status status = clp_answers_compare(&answers, error);
    clp_answers_free(&answers);
    return status;
}

static clpool_status time_beside_copy(clpool_context *context, clp_fixture *fixture,
                                      clpool_plan *plan, clp_case *timed, clpool_error *error)
{
    const uint64_t bytes = clp_layer_traffic(&fixture->layer);
    clp_stream stream;
    CLP_TRY(clp_stream_open(&stream, context, bytes, 0, error));
    const clp_job jobs[] = {clp_plan_job(fixture, plan), clp_stream_job(&stream, CLP_STREAM_COPY)};
    clp_timing timings[CLP_COUNT_OF(jobs)];
    const clpool_status status =
        clp_time_jobs(jobs, CLP_COUNT_OF(jobs), TIMING_SECONDS, timings, error);
    if (status == CLPOOL_OK) {
        timed->gbps = 1e-3 * (double)bytes / timings[0].median_us;
        timed->copy_gbps = 1e-3 * (double)stream.bytes / timings[1].median_us;
    }
    clp_stream_close(&stream);
    return status;
}

static clpool_status run_plan(clpool_context *context, const clp_layer *layer, clpool_plan *plan,
                              clp_case *next, clpool_error *error)
{
    clpool_plan_info info = {.struct_size = sizeof info};
    CLP_TRY(clpool_plan_describe(plan, &info, NULL, error));
    snprintf(next->choice, sizeof next->choice, "%s", info.variant);
    clp_fixture fixture;
    CLP_TRY(clp_fixture_open(&fixture, context, layer, SEED, 0, error));
    clpool_status status = verify(&fixture, plan, next->is_timed, error);
    if (status == CLPOOL_OK && next->is_timed)
        status = time_beside_copy(context, &fixture, plan, next, error);
    clp_fixture_close(&fixture);
    return status;
}

static clpool_status run_case(const clp_cli_device *device, clp_case *next, clpool_error *error)
{
    clp_layer layer;
    CLP_TRY(clp_layer_parse(next->sample, &layer, error));
    if (next->is_timed)
        enlarge(&device->info, &layer);
    clp_print(&layer.problem, &(clp_text){.data = next->problem, .size = sizeof next->problem});
    const clpool_plan_options options = {.struct_size = sizeof options,
                                         .variant = next->variant->name};
    clpool_plan *plan;
    CLP_TRY(clpool_plan_create(device->context, &layer.problem, &options, &plan, error));
    const clpool_status status = run_plan(device->context, &layer, plan, next, error);
    clpool_plan_destroy(plan);
    return status;
}

/* A compiler's or a loader's message may name the user's folders, so the report gets only ours. */
static void record_failure(clp_case *failed, const clpool_error *error)
{
    const clpool_status status = error->status;
    const bool is_ours = status == CLPOOL_MISMATCH || status == CLPOOL_DRIVER_ERROR;
    failed->outcome = status == CLPOOL_MISMATCH      ? CLP_CASE_WRONG
                      : status == CLPOOL_UNSUPPORTED ? CLP_CASE_SKIPPED
                                                     : CLP_CASE_FAILED;
    snprintf(failed->detail, sizeof failed->detail, "%.255s",
             is_ours ? error->message : clpool_status_name(status));
    clp_say("%s%s on '%s': %s", status == CLPOOL_UNSUPPORTED ? "skipping " : "",
            failed->variant->name, failed->problem, error->message);
}

/* If the driver crashes or hangs, the last line names the case. */
static void run_cases(const clp_cli_device *device, clp_cases *cases)
{
    const int width = clp_terminal_width();
    for (size_t i = 0; i < cases->count; i++) {
        clp_case *next = &cases->list[i];
        char line[512];
        snprintf(line, sizeof line, "%zu/%zu %s%s: %s", i + 1, cases->count,
                 next->is_timed ? "timing " : "", next->variant->name, next->sample);
        if (width)
            fprintf(stderr, "%.*s", width - 1, line);
        else
            fprintf(stderr, "%s\n", line);
        fflush(stderr);
        clpool_error error;
        const clpool_status status = run_case(device, next, &error);
        if (width)
            fputs("\r" CLP_ERASE_TO_END, stderr);
        next->outcome = CLP_CASE_RIGHT;
        if (status != CLPOOL_OK)
            record_failure(next, &error);
    }
}

static clpool_status check(const clp_options *options, const clp_cli_device *device,
                           clp_cases *cases, clpool_error *error)
{
    CLP_TRY(clp_context_check_driver(device->context, error));
    CLP_TRY(clp_cases_list(clp_context_facts(device->context), options->variant, cases, error));
    run_cases(device, cases);
    if (options->json)
        return clp_check_print_json(device, cases, error);
    clp_check_print_table(device, cases);
    return CLPOOL_OK;
}

clp_exit clp_command_check(const clp_options *options)
{
    if (options->problem_count) {
        clp_say("unexpected '%s': check has its own problems. For yours, use run --verify",
                options->problems[0]);
        return CLP_EXIT_BAD_INPUT;
    }
    clp_options untuned = *options;
    untuned.no_tuning = true;
    clp_cli_device device;
    clpool_error error;
    if (clp_cli_device_open_opencl(&untuned, "check", &device, &error) != CLPOOL_OK)
        return clp_report(NULL, &error);
    clp_cases *cases = malloc(sizeof *cases);
    const clpool_status status =
        cases ? check(options, &device, cases, &error) : CLP_NO_MEMORY(&error, "the cases");
    const clp_exit outcome = status != CLPOOL_OK       ? clp_report(NULL, &error)
                             : clp_cases_passed(cases) ? CLP_EXIT_DONE
                                                       : CLP_EXIT_FAILED;
    free(cases);
    clp_cli_device_close(&device);
    return outcome;
}
