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

clpool_status clp_output_map(clp_output *output, void **data, clpool_error *error)
{
    char preamble[CLP_NPY_PREAMBLE_SIZE];
    const clp_bytes start = {preamble, clp_npy_preamble(&output->header, preamble)};
    const size_t bytes = clp_npy_data_bytes(&output->header);
    *data = NULL;
    if (output->place.is_stream || bytes < CLP_NPY_LEAST_MAPPED)
        return CLPOOL_OK;
    CLP_TRY(clp_file_stage(output->place.path, &start, 1, false, &output->staged, error));
    if (clp_map_to_write(output->staged.temporary, start.size + bytes, &output->mapping)) {
        *data = output->mapping.data + start.size;
        return CLPOOL_OK;
    }
    /* Not every file can be mapped, but a full disk would fail later too. */
    if (errno == ENOSPC || errno == EFBIG)
        return refuse(output, error);
    clp_file_discard(&output->staged);
    return CLPOOL_OK;
}

static clpool_status write_output(clp_output *output, clpool_error *error)
{
    if (output->mapping.data)
        return clp_mapping_sync(&output->mapping) ? CLPOOL_OK : refuse(output, error);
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
clpool_status clp_outputs_save(clpool_error *error)
{
    /* A compiler that a slab needed may have put its own handlers over ours. */
    clp_interruption_catch(remove_staged_files);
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

void clp_outputs_begin(clp_output *outputs, size_t count)
{
    saving = outputs;
    saving_count = count;
    clp_interruption_catch(remove_staged_files);
}

void clp_outputs_end(void)
{
    if (!saving)
        return;
    for (size_t i = 0; i < saving_count; i++)
        clp_unmap(&saving[i].mapping);
    remove_staged_files();
    clp_interruption_catch(NULL);
}
