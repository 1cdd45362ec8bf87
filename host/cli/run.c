/* clpool run */
#include "cli/commands.h"
#include "cli/device.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/staging.h"
#include "cli/warnings.h"
#include "problem/keys.h"
#include "problem/language.h"
#include "reference/reference.h"

#include <inttypes.h>
#include <string.h>

typedef struct job {
    const clp_options *options;
    const char *subject; /* what an error is about */
    clp_layer layer;
    clp_input inputs[CLP_SCRATCH];
    clp_output outputs[CLP_SCRATCH]; /* the result, and the written operands that are wanted */
    clp_role saved[CLP_SCRATCH];     /* what each of those holds */
    size_t output_count;
    clp_cli_device device;
    clpool_plan *plan;
    clp_staged staged[CLP_SCRATCH];
    clpool_tensors tensors;
} job;

static clpool_status check_places(const clp_tensor *input, clpool_error *error)
{
    const clp_sharing sharing = clp_tensor_sharing(input);
    if (sharing == CLP_SHARES_NO_PLACE)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_INVALID_PROBLEM,
                    "under these 'in_strides' two elements %s share a place, so the file cannot be "
                    "spread out",
                    sharing == CLP_SHARES_A_PLACE ? "would" : "might");
}

static clpool_status read_problem(job *run, clpool_error *error)
{
    const clp_options *options = run->options;
    const char *text;
    CLP_TRY(clp_options_one_problem(options, &text, error));
    if (!options->input || !options->output)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "%s is missing",
                        options->input ? "-o OUT.npy" : "-i IN.npy");
    CLP_TRY(clp_input_open(options->input, &run->inputs[CLP_INPUT], error));

    const clp_npy_header *header = &run->inputs[CLP_INPUT].header;
    clpool_problem input = {.type = header->type, .rank = header->rank};
    memcpy(input.shape, header->shape, sizeof input.shape);
    CLP_TRY(clp_parse(text, &input, &run->layer, error));
    clp_warn_of_problem(NULL, &run->layer);
    return check_places(&run->layer.tensors[CLP_INPUT], error);
}

static clpool_status refuse_saving(const clp_layer *layer, clp_role role, const char *option,
                                   clpool_error *error)
{
    const bool is_read = layer->tensors[role].type != 0;
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "%s needs a problem with %s=1%s", option,
                    clp_operand_key(role)->name,
                    is_read ? ": to read them, give --operand indices=FILE.npy" : "");
}

static clpool_status prepare_output(job *run, clp_role role, const char *option, const char *name,
                                    clpool_error *error)
{
    if (!run->layer.tensors[role].is_written)
        return refuse_saving(&run->layer, role, option, error);
    clp_output *output = &run->outputs[run->output_count];
    CLP_TRY(clp_output_prepare(name, output, error));
    for (size_t i = 0; i < run->output_count; i++) {
        if (run->saved[i] == role)
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "two files are given for the %s",
                            clp_role_name(role));
        if (!output->place.is_stream && strcmp(run->outputs[i].place.path, output->place.path) == 0)
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "-o and %s are the same file, %s",
                            option, output->place.path);
    }
    run->saved[run->output_count++] = role;
    return CLPOOL_OK;
}

static clpool_status prepare_outputs(job *run, clpool_error *error)
{
    const clp_options *options = run->options;
    CLP_TRY(prepare_output(run, CLP_OUTPUT, "-o", options->output, error));
    if (options->indices)
        CLP_TRY(prepare_output(run, CLP_INDICES, "--indices", options->indices, error));
    for (size_t i = 0; i < options->saves.count; i++) {
        const char *given = options->saves.given[i];
        clp_role role;
        CLP_TRY(clp_operand_named(given, true, &role, error));
        CLP_TRY(prepare_output(run, role, "--save", strchr(given, '=') + 1, error));
    }
    /* No problem writes more than one operand. */
    if (run->output_count == 1 && run->layer.problem.indices)
        clp_say("warning: the indices are not saved without --indices IDX.npy");
    if (run->output_count == 1 && run->layer.problem.keep_sum)
        clp_say("warning: the sum is not saved without --save sum=FILE.npy");
    return CLPOOL_OK;
}

static clpool_status load_tensors(job *run, clpool_error *error)
{
    void *origins[CLP_SCRATCH] = {0};
    clp_outputs_begin(run->outputs, run->output_count);
    for (size_t i = 0; i < run->output_count; i++) {
        const clp_tensor *tensor = &run->layer.tensors[run->saved[i]];
        clp_output *output = &run->outputs[i];
        output->header = (clp_npy_header){.type = tensor->type, .rank = tensor->rank};
        memcpy(output->header.shape, tensor->size, sizeof tensor->size);
        CLP_TRY(clp_output_map(output, &origins[run->saved[i]], error));
    }
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &run->layer.tensors[role];
        clp_staged *staged = &run->staged[role];
        if (!tensor->type)
            continue;
        CLP_TRY(clp_staged_make(
            tensor, tensor->is_written ? origins[role] : clp_input_map(&run->inputs[role]), staged,
            error));
        origins[role] = staged->origin;
        if (tensor->is_written)
            continue;
        if (!staged->is_mapped)
            CLP_TRY(clp_input_read(&run->inputs[role], staged->dense, error));
        clp_staged_spread(tensor, staged);
    }
    run->tensors = clp_tensors_at(origins);
    return CLPOOL_OK;
}

static bool show_progress(void *last_step, double fraction)
{
    char bar[CLP_BAR_SIZE];
    if (fraction > 0)
        clp_progress_draw(clp_progress_bar_of(fraction, bar), 1 + (int)(4 * fraction), last_step);
    return true;
}

static clpool_status run_plan(job *run, clpool_error *error)
{
    int last_step = 0;
    const clpool_status status =
        clpool_plan_run_with_progress(run->plan, &run->tensors, show_progress, &last_step, error);
    if (last_step)
        clp_progress_clear();
    return status;
}

static clpool_status verify(job *run, clpool_error *error)
{
    clpool_verify_report report;
    run->subject = "--verify failed, so nothing is written";
    CLP_TRY(clp_verify_tensors(&run->layer, &run->tensors, &report, error));
    if (report.excused)
        clp_say("warning: %" PRIu64 " of %" PRIu64 " results from %s differ from the reference "
                "because it flushes subnormal inputs to 0",
                report.excused, report.compared, run->device.info.name);
    else
        clp_say("verified: %" PRIu64 " results from %s agree with the reference", report.compared,
                run->device.info.name);
    return CLPOOL_OK;
}

static clpool_status compute(job *run, clpool_error *error)
{
    CLP_TRY(read_problem(run, error));
    CLP_TRY(prepare_outputs(run, error));
    CLP_TRY(clp_inputs_open_operands(run->options, &run->layer, run->inputs, error));
    CLP_TRY(clp_cli_device_open(run->options, &run->device, error));
    CLP_TRY(clp_cli_device_plan(&run->device, run->options, &run->layer, &run->plan, error));
    CLP_TRY(load_tensors(run, error));
    if (run->plan)
        CLP_TRY(run_plan(run, error));
    else
        CLP_TRY(clp_reference_tensors(&run->layer, &run->tensors, error));
    return run->options->verify ? verify(run, error) : CLPOOL_OK;
}

static void close_inputs(job *run)
{
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        clp_input_close(&run->inputs[role]);
}

static clpool_status save(job *run, clpool_error *error)
{
    /* A result may replace one of them, which Windows refuses while it is open. */
    close_inputs(run);
    for (size_t i = 0; i < run->output_count; i++) {
        const clp_role role = run->saved[i];
        clp_staged_pack(&run->layer.tensors[role], &run->staged[role]);
        run->outputs[i].data = run->staged[role].dense;
    }
    return clp_outputs_save(error);
}

clp_exit clp_command_run(const clp_options *options)
{
    job run = {.options = options};
    clpool_error error;
    clp_exit status = CLP_EXIT_DONE;
    if (compute(&run, &error) != CLPOOL_OK) {
        status = clp_report(run.subject, &error);
    } else if (save(&run, &error) != CLPOOL_OK) {
        /* The names were good a moment ago, so this is a full disk or the like. */
        clp_say("%s", error.message);
        status = CLP_EXIT_FAILED;
    }
    clp_outputs_end();
    clpool_plan_destroy(run.plan);
    clp_cli_device_close(&run.device);
    close_inputs(&run);
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        clp_staged_free(&run.staged[role]);
    return status;
}
