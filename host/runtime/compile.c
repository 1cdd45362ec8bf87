#include "runtime/compile.h"

#include "runtime/driver_error.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PROGRAM_DEVICES 256

/* The caller frees it. NULL if it cannot be had. */
static char *build_log(cl_program program, cl_device_id device)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *log = calloc(size + 1, 1);
    if (log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL)) {
        free(log);
        return NULL;
    }
    return log;
}

/* Warnings must not crowd the first error out of a message. */
static const char *from_first_error(const char *log)
{
    const char *line = strstr(log, "error");
    if (!line || strlen(log) < CLPOOL_MESSAGE_SIZE / 2)
        return log;
    while (line > log && line[-1] != '\n')
        line--;
    return line;
}

static clpool_status build(cl_program *program, cl_device_id device, const char *options,
                           clpool_error *error)
{
    const cl_int code = clBuildProgram(*program, 1, &device, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return CLPOOL_OK;
    clpool_status status = clp_cl_status(code, "clBuildProgram", error);
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS) {
        char *log = build_log(*program, device);
        status = CLP_FAIL(error, CLPOOL_BUILD_FAILED, "clBuildProgram failed with %s:\n%s",
                          clp_cl_code_name(code),
                          log && log[0] ? from_first_error(log) : "the compiler left no log");
        free(log);
    }
    clReleaseProgram(*program);
    *program = NULL;
    return status;
}

clpool_status clp_compile_source(clp_target target, const clp_program_text *text,
                                 cl_program *program, clpool_error *error)
{
    cl_int code;
    *program = clCreateProgramWithSource(target.context, (cl_uint)text->count,
                                         (const char **)text->sources, NULL, &code);
    CLP_TRY(clp_cl_status(code, "clCreateProgramWithSource", error));
    return build(program, target.device, text->options, error);
}

clpool_status clp_compile_binary(clp_target target, clp_bytes binary, const char *options,
                                 cl_program *program, clpool_error *error)
{
    cl_int code;
    const unsigned char *bytes = binary.data;
    *program = clCreateProgramWithBinary(target.context, 1, &target.device, &binary.size, &bytes,
                                         NULL, &code);
    CLP_TRY(clp_cl_status(code, "clCreateProgramWithBinary", error));
    return build(program, target.device, options, error);
}

clpool_status clp_program_binary(cl_program program, void **binary, size_t *size,
                                 clpool_error *error)
{
    size_t sizes[MAX_PROGRAM_DEVICES] = {0}, listed_bytes = 0;
    unsigned char *binaries[MAX_PROGRAM_DEVICES] = {0};
    *binary = NULL;
    CLP_TRY(CLP_CL(error, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
                   &listed_bytes));
    /* Of a context's devices only ours has a binary. PoCL 3 does not list them in this order. */
    const size_t count = listed_bytes / sizeof *sizes;
    size_t ours = 0;
    while (ours + 1 < count && !sizes[ours])
        ours++;
    *size = sizes[ours];
    if (!*size)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "the driver gives no binary");
    *binary = binaries[ours] = malloc(*size);
    if (!*binary)
        return CLP_NO_MEMORY(error, "a program's binary");
    return CLP_CL(error, clGetProgramInfo, program, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                  binaries, NULL);
}
