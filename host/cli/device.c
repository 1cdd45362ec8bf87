#include "cli/device.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/report.h"
#include "recipe/recipe.h"

#include <string.h>

static void print_warning(void *user, clpool_log_level level, const char *message)
{
    (void)user;
    if (level == CLPOOL_LOG_WARNING)
        clp_say("warning: %s", message);
}

static bool forces_variant(const clp_options *options)
{
    const char *variant = options->variant;
    return variant && strcmp(variant, "gpu") != 0 && strcmp(variant, "cpu") != 0;
}

static clpool_status open_opencl(const clp_options *options, const char *name,
                                 clp_cli_device *device, clpool_error *error)
{
    const clpool_context_options context_options = {
        .struct_size = sizeof context_options,
        .device = name,
        .log = print_warning,
        .cache_dir = options->cache_dir,
        .no_disk_cache = options->no_cache,
        .tuning_file = options->db,
        .no_tuning = options->no_tuning,
        .no_compile = options->no_compile,
        .compiler_warnings = options->compiler_warnings,
    };
    clpool_status status = clpool_context_create(&context_options, &device->context, error);
    if (status == CLPOOL_OK)
        status = clpool_context_describe(device->context, &device->info, error);
    if (status != CLPOOL_OK)
        clp_cli_device_close(device);
    /* A name that matches nothing is a mistake in the command, unlike a missing driver. */
    if (status == CLPOOL_NO_DEVICE && name)
        status = error->status = CLPOOL_INVALID_ARGUMENT;
    return status;
}

clpool_status clp_cli_device_open(const clp_options *options, clp_cli_device *device,
                                  clpool_error *error)
{
    *device =
        (clp_cli_device){.info = {.struct_size = sizeof device->info, .name = "CPU reference"}};
    const char *name = options->device ? options->device : "auto";
    if (forces_variant(options))
        CLP_TRY(clp_choice_parse(options->variant, &(clp_choice){0}, error));

    if (clp_case_compare(name, "reference") == 0) {
        if (forces_variant(options))
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                            "--variant %s needs an OpenCL device, not the reference",
                            options->variant);
        return CLPOOL_OK;
    }
    const bool is_auto = clp_case_compare(name, "auto") == 0;
    const bool takes_best = is_auto || clp_case_compare(name, "opencl") == 0;
    const clpool_status status = open_opencl(options, takes_best ? NULL : name, device, error);
    if (status != CLPOOL_NO_DEVICE || !is_auto || forces_variant(options))
        return status;
    clp_say("%s; using the CPU reference", error->message);
    return CLPOOL_OK;
}

clpool_status clp_cli_device_open_opencl(const clp_options *options, const char *verb,
                                         clp_cli_device *device, clpool_error *error)
{
    clp_options adjusted = *options;
    if (!options->device || clp_case_compare(options->device, "auto") == 0)
        adjusted.device = "opencl";
    CLP_TRY(clp_cli_device_open(&adjusted, device, error));
    if (device->context)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                    "the CPU reference has nothing to %s: name an OpenCL device", verb);
}

void clp_cli_device_close(clp_cli_device *device)
{
    clpool_context_destroy(device->context);
    device->context = NULL;
}

clpool_plan_options clp_cli_plan_options(const clp_options *options)
{
    return (clpool_plan_options){.struct_size = sizeof(clpool_plan_options),
                                 .variant = options->variant,
                                 .fixed_sizes = options->fixed_sizes};
}

clpool_status clp_cli_device_plan(const clp_cli_device *device, const clp_options *options,
                                  const clp_layer *layer, clpool_plan **plan, clpool_error *error)
{
    const clpool_plan_options plan_options = clp_cli_plan_options(options);
    *plan = NULL;
    if (!device->context)
        return CLPOOL_OK;
    return clpool_plan_create(device->context, &layer->problem, &plan_options, plan, error);
}
