/* The files that `clpool run` reads: its input, and those that --operand names. */
#ifndef CLP_CLI_INPUTS_H
#define CLP_CLI_INPUTS_H

#include "base/filesystem.h"
#include "cli/npy.h"
#include "cli/options.h"
#include "problem/layer.h"

typedef struct clp_input {
    const char *name; /* as the user gave it; NULL where there is no file */
    FILE *file;
    clp_npy_header header;
    clp_mapping mapping;
} clp_input;

/* Each of these puts the file's name in its message. */
clpool_status clp_input_open(const char *name, clp_input *input, clpool_error *error);
clpool_status clp_input_read(const clp_input *input, void *dense, clpool_error *error);
void clp_input_close(clp_input *input);

/* Its data where it lies, until the input is closed. NULL if the file is small, or has to be read.
 */
void *clp_input_map(clp_input *input);

/* Opens a file for each operand that the layer reads, by role. Refuses one that is missing, spare,
 * repeated, or of the wrong type or shape. */
clpool_status clp_inputs_open_operands(const clp_options *options, const clp_layer *layer,
                                       clp_input inputs[CLP_SCRATCH], clpool_error *error);

/* The operand in the NAME=FILE of a --save, or else of an --operand. */
clpool_status clp_operand_named(const char *given, bool is_saved, clp_role *role,
                                clpool_error *error);

#endif
