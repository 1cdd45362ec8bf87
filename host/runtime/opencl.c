#include "runtime/opencl.h"

#include "base/process.h"
#include "base/system.h"
#include "base/threads.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): their arguments are types and lists */

/* The library's only global. It is written once, as a linker's own table is. */
static struct {
    clp_once once;
    atomic_bool is_ready;
    char absence[768];
#define CLP_CALL(function, parameters, arguments) cl_int(CL_API_CALL *function) parameters;
#define CLP_MAKE(type, function, parameters, arguments) type(CL_API_CALL *function) parameters;
#include "runtime/opencl_functions.h"
#undef CLP_CALL
#undef CLP_MAKE
} loaded_opencl = {.once = CLP_NOT_YET};

/* The first library's fault is the one that tells most. */
static void *find_library(clp_text *fault)
{
    for (int i = 0; i < CLP_MOST_OPENCL_LIBRARIES && clp_system.opencl_libraries[i]; i++) {
        const char *name = clp_system.opencl_libraries[i];
        clp_text *cause = i ? &(clp_text){0} : fault;
        void *library = clp_library_load(name, cause);
        if (library && clp_library_function(library, "clGetPlatformIDs"))
            return library;
        if (library)
            clp_text_add(cause, "%s has no clGetPlatformIDs", name);
    }
    return NULL;
}

static clp_function find_function(void *library, const char *name)
{
    const clp_function own = clp_system.honours_preloads ? clp_library_function(NULL, name) : NULL;
    return own || !library ? own : clp_library_function(library, name);
}

static void load(void)
{
    char fault[384] = "";
    void *library = find_library(&(clp_text){.data = fault, .size = sizeof fault});
#define CLP_CALL(function, parameters, arguments)                                                  \
    loaded_opencl.function = (cl_int(CL_API_CALL *) parameters)find_function(library, #function);
#define CLP_MAKE(type, function, parameters, arguments)                                            \
    loaded_opencl.function = (type(CL_API_CALL *) parameters)find_function(library, #function);
#include "runtime/opencl_functions.h"
#undef CLP_CALL
#undef CLP_MAKE
    if (!loaded_opencl.clGetPlatformIDs)
        clp_text_add(&(clp_text){loaded_opencl.absence, sizeof loaded_opencl.absence, 0},
                     "there is no OpenCL library (%s): %s", fault, clp_system.opencl_advice);
    loaded_opencl.is_ready = true;
}

/* An enqueue comes through here twenty times, which the flag makes free. */
static void need_opencl(void)
{
    if (!loaded_opencl.is_ready)
        clp_do_once(&loaded_opencl.once, load);
}

const char *clp_opencl_absence(void)
{
    need_opencl();
    return loaded_opencl.absence[0] ? loaded_opencl.absence : NULL;
}

static void *make_nothing(cl_int *code)
{
    if (code)
        *code = CL_PLATFORM_NOT_FOUND_KHR;
    return NULL;
}

#define CLP_CALL(function, parameters, arguments)                                                  \
    cl_int function parameters                                                                     \
    {                                                                                              \
        need_opencl();                                                                             \
        return loaded_opencl.function ? loaded_opencl.function arguments                           \
                                      : CL_PLATFORM_NOT_FOUND_KHR;                                 \
    }
#define CLP_MAKE(type, function, parameters, arguments)                                            \
    type function parameters                                                                       \
    {                                                                                              \
        need_opencl();                                                                             \
        return loaded_opencl.function ? loaded_opencl.function arguments : make_nothing(code);     \
    }
#include "runtime/opencl_functions.h"

/* NOLINTEND(bugprone-macro-parentheses) */
