/* Preloaded, this is a driver with a fault: it compiles each source with the first STAND_IN_FINDS
 * in it changed to STAND_IN_PUTS. It prints a line for each program that it is given. */
#include <clpool/opencl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clpool gives its own programs as one string. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    __typeof__(clCreateProgramWithSource) *create;
    *(void **)&create = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), __func__);
    fprintf(stderr, "stand-in: compiling\n");
    const char *old = getenv("STAND_IN_FINDS"), *found = old ? strstr(strings[0], old) : NULL;
    if (!found)
        return create(context, count, strings, lengths, errcode_ret);
    const char *pieces[] = {strings[0], getenv("STAND_IN_PUTS"), found + strlen(old)};
    const size_t sizes[] = {(size_t)(found - strings[0]), 0, 0};
    return create(context, 3, pieces, sizes, errcode_ret);
}
