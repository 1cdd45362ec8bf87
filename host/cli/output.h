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

    clp_mapping mapping;

    /* The caller sets the first before mapping, and the second before saving. */
    clp_npy_header header;
    const void *data;
} clp_output;

/* Finds where `name` leads and refuses a place that cannot be written. It changes nothing. */
clpool_status clp_output_prepare(const char *name, clp_output *output, clpool_error *error);

/* From the first to the second, a signal that ends the command leaves no unfinished file behind.
 * The second removes any that was not saved. */
void clp_outputs_begin(clp_output *outputs, size_t count);
void clp_outputs_end(void);

/* Gives the place for a large file's data, in the file itself. It gives NULL for any other. */
clpool_status clp_output_map(clp_output *output, void **data, clpool_error *error);

clpool_status clp_outputs_save(clpool_error *error);

#endif
