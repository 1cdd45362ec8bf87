/* clpool run */
#include "cli/commands.h"
#include "cli/device.h"
#include "cli/output.h"
#include "problem/language.h"
#include "reference/reference.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Drivers work on page-aligned host memory without a copy. */
#define TENSOR_ALIGNMENT 4096
/* Fills a pitch's gaps with large values, so that reading one spoils the result. */
#define GAP_BYTE 0x7b

typedef struct job {
    const clp_options *options;
    const char *subject; /* what an error is about */
    FILE *file;
    clp_npy_header header;
    clp_layer layer;
    clp_output outputs[2]; /* the result, and the indices if wanted */
    size_t output_count;
    clp_target target;
    clpool_plan *plan;
    void *input, *output, *indices;
} job;

static clpool_status read_problem(job *run, clpool_error *error)
{
    const clp_options *options = run->options;
    const char *text;
    CLP_TRY(clp_options_one_problem(options, &text, error));
    if (!options->input || !options->output)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "%s is missing",
                        options->input ? "-o OUT.npy" : "-i IN.npy");

    run->subject = options->input;
    run->file = strcmp(options->input, "-") == 0 ? stdin : fopen(options->input, "rb");
    if (!run->file)
        return CLP_BAD_FILE(error, "%s", strerror(errno));
    CLP_TRY(clp_npy_read_header(run->file, &run->header, error));
    run->subject = NULL;

    clpool_problem input = {.type = run->header.type, .rank = run->header.rank};
    memcpy(input.shape, run->header.shape, sizeof input.shape);
    return clp_parse(text, &input, &run->layer, error);
}

static clpool_status prepare_outputs(job *run, clpool_error *error)
{
    const clp_options *options = run->options;
    clp_output *outputs = run->outputs;
    CLP_TRY(clp_output_prepare(options->output, &outputs[run->output_count++], error));
    if (!options->indices) {
        if (run->layer.problem.indices)
            clp_say("warning: the indices are not saved without --indices IDX.npy");
        return CLPOOL_OK;
    }
    if (!run->layer.problem.indices)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "--indices needs a max_pool problem with indices=1");
    CLP_TRY(clp_output_prepare(options->indices, &outputs[run->output_count++], error));
    if (!outputs[0].is_stream && strcmp(outputs[0].path, outputs[1].path) == 0)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "-o and --indices are the same file, %s",
                        outputs[0].path);
    return CLPOOL_OK;
}

static clpool_status allocate(uint64_t bytes, const char *tensor, void **memory,
                              clpool_error *error)
{
    if (bytes >= SIZE_MAX || posix_memalign(memory, TENSOR_ALIGNMENT, bytes ? bytes : 1) != 0)
        return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY,
                        "out of memory: cannot allocate %" PRIu64 " bytes for the %s", bytes,
                        tensor);
    return CLPOOL_OK;
}

/* Files are dense. These two move a tensor's rows in place, to its pitch and back. */
static void spread_rows(char *data, const clp_extent *extent, size_t size)
{
    const size_t width = (size_t)extent->width * size, pitch = (size_t)extent->pitch * size;
    for (size_t row = (size_t)extent->rows - 1; row > 0; row--) {
        memmove(data + row * pitch, data + row * width, width);
        memset(data + (row - 1) * pitch + width, GAP_BYTE, pitch - width);
    }
}

static void pack_rows(char *data, const clp_extent *extent, size_t size)
{
    const size_t width = (size_t)extent->width * size, pitch = (size_t)extent->pitch * size;
    for (size_t row = 1; row < (size_t)extent->rows; row++)
        memmove(data + row * width, data + row * pitch, width);
}

static clpool_status load_tensors(job *run, clpool_error *error)
{
    const clpool_problem_info *info = &run->layer.info;
    CLP_TRY(allocate(info->input_bytes, "input", &run->input, error));
    CLP_TRY(allocate(info->output_bytes, "output", &run->output, error));
    if (run->layer.problem.indices)
        CLP_TRY(allocate(info->indices_bytes, "indices", &run->indices, error));
    run->subject = run->options->input;
    CLP_TRY(clp_npy_read_data(run->file, &run->header, run->input, error));
    run->subject = NULL;
    spread_rows(run->input, &run->layer.input, clpool_type_size(run->header.type));
    return CLPOOL_OK;
}

static clpool_status compute(job *run, clpool_error *error)
{
    CLP_TRY(read_problem(run, error));
    CLP_TRY(prepare_outputs(run, error));
    CLP_TRY(clp_target_open(run->options, &run->target, error));
    CLP_TRY(clp_target_plan(&run->target, run->options, &run->layer, &run->plan, error));
    CLP_TRY(load_tensors(run, error));
    if (run->plan)
        CLP_TRY(clpool_plan_run(run->plan, run->input, run->output, run->indices, error));
    else
        clp_reference_run(&run->layer, run->input, run->output, run->indices);
    if (!run->options->verify)
        return CLPOOL_OK;
    run->subject = "--verify failed, so nothing is written";
    CLP_TRY(clp_verify(&run->layer, run->input, run->output, run->indices, NULL, error));
    clp_say("verified: %" PRIu64 " results from %s agree with the reference",
            run->layer.info.output_elements, run->target.info.name);
    return CLPOOL_OK;
}

static clpool_status save(job *run, clpool_error *error)
{
    const clpool_problem_info *info = &run->layer.info;
    pack_rows(run->output, &run->layer.output, clpool_type_size(info->output_type));
    for (size_t i = 0; i < run->output_count; i++) {
        clp_output *output = &run->outputs[i];
        output->data = i ? run->indices : run->output;
        output->header.type = i ? run->layer.index_type : info->output_type;
        output->header.rank = info->output_rank;
        memcpy(output->header.shape, info->output_shape, sizeof info->output_shape);
    }
    return clp_outputs_save(run->outputs, run->output_count, error);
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
    clpool_plan_destroy(run.plan);
    clp_target_close(&run.target);
    free(run.input);
    free(run.output);
    free(run.indices);
    if (run.file)
        fclose(run.file);
    return status;
}
