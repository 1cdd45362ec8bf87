#include "cli/output.h"

#include "base/interruption.h"

#include <string.h>

static clpool_status refuse(const clp_output *output, clpool_error *error)
{
    return CLP_BAD_FILE(error, "cannot write %s: %s", output->name, strerror(errno));
}

clpool_status clp_output_prepare(const char *name, clp_output *output, clpool_error *error)
{
    *output = (clp_output){.name = name};
    clp_interruption_prepare();
    return clp_destination_find(name, &output->place) ? CLPOOL_OK : refuse(output, error);
}

static clpool_status write_output(clp_output *output, clpool_error *error)
{
    char preamble[CLP_NPY_PREAMBLE_SIZE];
    const clp_bytes pieces[] = {{preamble, clp_npy_preamble(&output->header, preamble)},
                                {output->data, clp_npy_data_bytes(&output->header)}};
    if (!output->place.is_stream)
        return clp_file_stage(output->place.path, pieces, CLP_COUNT_OF(pieces), true,
                              &output->staged, error);
    errno = clp_write_and_close(clp_destination_open(&output->place), pieces, CLP_COUNT_OF(pieces),
                                false);
    return errno ? refuse(output, error) : CLPOOL_OK;
}

/* What is being saved, for a signal handler. */
static clp_output *saving;
static size_t saving_count;

static void remove_staged_files(void)
{
    for (size_t i = 0; i < saving_count; i++)
        clp_file_discard(&saving[i].staged);
}

/* Whatever may fail for want of space comes before anything is replaced. */
static clpool_status save_in_steps(clpool_error *error)
{
    for (int streams = 0; streams < 2; streams++)
        for (size_t i = 0; i < saving_count; i++)
            if (saving[i].place.is_stream == streams)
                CLP_TRY(write_output(&saving[i], error));
    /* No signal may come between a result and its indices. */
    clp_interruption_hold(true);
    clpool_status status = CLPOOL_OK;
    for (size_t i = 0; i < saving_count && status == CLPOOL_OK; i++)
        status = saving[i].place.is_stream ? CLPOOL_OK : clp_file_commit(&saving[i].staged, error);
    clp_interruption_hold(false);
    return status;
}

clpool_status clp_outputs_save(clp_output *outputs, size_t count, clpool_error *error)
{
    saving = outputs;
    saving_count = count;
    clp_interruption_catch(remove_staged_files);
    const clpool_status status = save_in_steps(error);
    remove_staged_files();
    clp_interruption_catch(NULL);
    return status;
}
