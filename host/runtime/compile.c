#include "runtime/compile.h"

#include "base/text.h"
#include "runtime/driver_error.h"

#include <stdio.h>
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

static clpool_status refuse_build(const clp_compiler *compiler, cl_program program, cl_int code,
                                  clpool_error *error)
{
    char *log = build_log(program, compiler->device->info.device);
    char message[CLPOOL_MESSAGE_SIZE];
    clp_text text = {.data = message, .size = sizeof message};
    clp_text_add(&text, "clBuildProgram failed with %s:\n%s", clp_cl_code_name(code),
                 log && log[0] ? from_first_error(log) : "the compiler left no log");
    if (!log || !strstr(log, "error"))
        clp_driver_explain_build(&compiler->device->driver, &text);
    free(log);
    return CLP_FAIL(error, CLPOOL_BUILD_FAILED, "%s", message);
}

static void log_warnings(const clp_compiler *compiler, cl_program program)
{
    char *log = build_log(program, compiler->device->info.device);
    /* Some drivers narrate every build. */
    if (log && clp_case_find(log, "warning"))
        for (char *rest = log, *line; (line = clp_next_piece(&rest, "\n"));)
            clp_log(compiler->warnings, CLPOOL_LOG_WARNING, "compiler: %s", line);
    free(log);
}

static clpool_status build(const clp_compiler *compiler, cl_program *program, const char *options,
                           clpool_error *error)
{
    /* Drivers built on Clang count their warnings on standard error. */
    char all[CLP_OPTIONS_SIZE + sizeof " -w"];
    snprintf(all, sizeof all, "%s%s", options ? options : "", compiler->warnings ? "" : " -w");
    const cl_int code = clBuildProgram(*program, 1, &compiler->device->info.device,
                                       all + strspn(all, " "), NULL, NULL);
    if (code == CL_SUCCESS) {
        if (compiler->warnings)
            log_warnings(compiler, *program);
        return CLPOOL_OK;
    }
    const clpool_status status =
        code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS
            ? refuse_build(compiler, *program, code, error)
            : clp_cl_status(code, "clBuildProgram", error);
    clReleaseProgram(*program);
    *program = NULL;
    return status;
}

char *clp_source_of(const clp_recipe *recipe)
{
    clp_text measured = {0};
    if (recipe->launch_count)
        clp_recipe_print_source(recipe, &measured);
    char *source = calloc(measured.length + 1, 1);
    if (source && measured.length)
        clp_recipe_print_source(recipe, &(clp_text){.data = source, .size = measured.length + 1});
    return source;
}

clpool_status clp_compile_source(const clp_compiler *compiler, const clp_program_text *text,
                                 cl_program *program, clpool_error *error)
{
    *program = NULL;
    const clp_device *device = compiler->device;
    CLP_TRY(clp_driver_check_build(&device->driver, device->platform, device->version, error));
    char *source = text->recipe ? clp_source_of(text->recipe) : NULL;
    if (text->recipe && !source)
        return CLP_NO_MEMORY(error, "a program's source");
    const char **parts = source ? (const char **)&source : (const char **)text->parts;
    cl_int code;
    *program = clCreateProgramWithSource(compiler->context, source ? 1 : (cl_uint)text->count,
                                         parts, NULL, &code);
    free(source);
    CLP_TRY(clp_cl_status(code, "clCreateProgramWithSource", error));
    return build(compiler, program, text->options, error);
}

clpool_status clp_compile_binary(const clp_compiler *compiler, clp_bytes binary,
                                 const char *options, cl_program *program, clpool_error *error)
{
    *program = NULL;
    CLP_TRY(clp_driver_check_load(&compiler->device->driver, error));
    cl_int code;
    const unsigned char *bytes = binary.data;
    *program = clCreateProgramWithBinary(compiler->context, 1, &compiler->device->info.device,
                                         &binary.size, &bytes, NULL, &code);
    CLP_TRY(clp_cl_status(code, "clCreateProgramWithBinary", error));
    return build(compiler, program, options, error);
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
