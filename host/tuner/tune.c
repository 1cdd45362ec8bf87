#include "base/error.h"
#include "base/sized.h"
#include "runtime/context.h"
#include "runtime/first_use.h"
#include "tuner/search.h"

#include <math.h>

#define DEFAULT_BUDGET_SECONDS 20

static clpool_status read_options(const clpool_tune_options *given, clpool_tune_options *options,
                                  clpool_error *error)
{
    if (given)
        CLP_TRY(clp_sized_read(options, sizeof *options, given, "clpool_tune_options", error));
    for (size_t i = 0; i < CLP_COUNT_OF(options->reserved); i++)
        if (options->reserved[i])
            return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                            "the clpool_tune_options set a field from a newer clpool");
    if (!(options->budget_seconds >= 0 && isfinite(options->budget_seconds)))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "budget_seconds is %s: it must be finite and 0 or more",
                        clp_real_digits(options->budget_seconds, false).text);
    if (options->budget_seconds == 0)
        options->budget_seconds = DEFAULT_BUDGET_SECONDS;
    return CLPOOL_OK;
}

static clpool_status write_report(clpool_tune_report *report, const clpool_tune_report *found,
                                  clpool_error *error)
{
    return report ? clp_sized_write(report, found, sizeof *found, "clpool_tune_report", error)
                  : CLPOOL_OK;
}

clpool_status clpool_tune(clpool_context *context, const clpool_problem *problem,
                          const clpool_tune_options *options, clpool_tune_report *report,
                          clpool_error *error)
{
    if (!context)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the context is NULL");
    const clp_device_identity device = clp_context_identity(context);
    clp_layer layer;
    clp_search_job job = {
        .layer = &layer,
        .device = &device,
        .path = clp_context_tuning_file(context),
        .logger = clp_context_logger(context),
    };
    clpool_tune_report found = {0};
    CLP_TRY(clp_layer_make(problem, &layer, error));
    CLP_TRY(read_options(options, &job.options, error));
    /* Refuses a bad struct_size before the search, not after it. */
    CLP_TRY(write_report(report, &found, error));

    CLP_TRY(clp_context_check_driver(context, error));
    job.facts = clp_context_facts(context);
    CLP_TRY(clp_testbed_open(context, &layer, &job.testbed, error));
    const clpool_status status = clp_search_run(&job, &found, error);
    clp_testbed_close(&job.testbed);
    if (status != CLPOOL_OK && status != CLPOOL_MISMATCH)
        return status;
    CLP_TRY(write_report(report, &found, error));
    CLP_TRY(clp_context_reload_tuning(context, error));
    return status;
}
