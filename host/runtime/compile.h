/* Programs for one device, from source and to and from the driver's binaries. */
#ifndef CLP_COMPILE_H
#define CLP_COMPILE_H

#include "base/files.h"
#include "base/log.h"
#include "runtime/device.h"

#define CLP_OPTIONS_SIZE 512

typedef struct clp_compiler {
    cl_context context;
    const clp_device *device;
    const clp_logger *warnings; /* where they go; NULL turns them off */
} clp_compiler;

typedef struct clp_program_text {
    const char *const *parts; /* joined, they are the source */
    int count;
    const char *options;      /* may be NULL */
    const clp_recipe *recipe; /* if not NULL, its source takes the place of the parts */
} clp_program_text;

/* Empty if it launches nothing of ours, and NULL without memory. The caller frees it. */
char *clp_source_of(const clp_recipe *recipe);

/* Each leaves *program NULL on failure. */
clpool_status clp_compile_source(const clp_compiler *compiler, const clp_program_text *text,
                                 cl_program *program, clpool_error *error);
clpool_status clp_compile_binary(const clp_compiler *compiler, clp_bytes binary,
                                 const char *options, cl_program *program, clpool_error *error);

/* The caller frees *binary, after a failure too. */
clpool_status clp_program_binary(cl_program program, void **binary, size_t *size,
                                 clpool_error *error);

#endif
