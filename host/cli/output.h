/* Result files, which replace what was there only once all of them are written. */
#ifndef CLP_CLI_OUTPUT_H
#define CLP_CLI_OUTPUT_H

#include "base/console.h"
#include "base/files.h"
#include "cli/npy.h"

typedef struct clp_output {
    const char *name; /* as the user gave it */
    clp_destination place;
    clp_staged_file staged;

    /* The caller sets these before saving. */
    clp_npy_header header;
    const void *data;
} clp_output;

/* Finds where `name` leads and refuses a place that cannot be written. It changes nothing. */
clpool_status clp_output_prepare(const char *name, clp_output *output, clpool_error *error);

/* Leaves no unfinished file behind, even if a signal ends the command. */
clpool_status clp_outputs_save(clp_output *outputs, size_t count, clpool_error *error);

#endif
