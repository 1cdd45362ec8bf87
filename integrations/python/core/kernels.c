/* Launches clpool/convert.cl, which the library builds with its own caches and guards. */
#include "core.h"

#include "runtime/context.h"

#define PROGRAM "clpool.program"

static void release_program(PyObject *capsule)
{
    if (!clpy_is_forked())
        clReleaseProgram(PyCapsule_GetPointer(capsule, PROGRAM));
}

static PyObject *build_program(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    const char *source;
    if (!PyArg_ParseTuple(arguments, "Os", &capsule, &source))
        return NULL;
    clpool_context *context = PyCapsule_GetPointer(capsule, CLPY_CONTEXT);
    PyThreadState *thread = context ? clpy_enter() : NULL;
    if (!thread)
        return NULL;
    cl_program program = NULL;
    clpool_error error;
    const clpool_status status = clp_context_program(context, &source, 1, NULL, &program, &error);
    clpy_leave(thread);
    capsule =
        status == CLPOOL_OK ? PyCapsule_New(program, PROGRAM, release_program) : clpy_raise(&error);
    if (program && !capsule)
        clReleaseProgram(program);
    return capsule;
}

typedef struct conversion {
    cl_command_queue queue;
    cl_mem source, target, other, table;
    long long source_offset, target_offset;
    const cl_event *waits;
    cl_uint wait_count;
} conversion;

/* Each launch has a kernel object of its own, because threads cannot share one's arguments. */
static cl_int launch(cl_program program, const conversion *work, cl_event *done)
{
    /* One grid for every size, since PoCL compiles again for a new one. */
    static const size_t items = 32768;
    const struct {
        size_t bytes;
        const void *value;
    } arguments[] = {{sizeof(cl_mem), &work->source}, {sizeof(cl_long), &work->source_offset},
                     {sizeof(cl_mem), &work->target}, {sizeof(cl_long), &work->target_offset},
                     {sizeof(cl_mem), &work->other},  {sizeof(cl_mem), &work->table}};
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "convert", &code);
    for (cl_uint i = 0; !code && i < Py_ARRAY_LENGTH(arguments); i++)
        code = clSetKernelArg(kernel, i, arguments[i].bytes, arguments[i].value);
    if (!code)
        code = clEnqueueNDRangeKernel(work->queue, kernel, 1, NULL, &items, NULL, work->wait_count,
                                      work->wait_count ? work->waits : NULL, done);
    if (kernel)
        clReleaseKernel(kernel);
    return code;
}

static PyObject *convert(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule, *waits;
    conversion work = {0};
    if (!PyArg_ParseTuple(arguments, "OO&(O&L)(O&L)O&O&O", &capsule, clpy_to_handle, &work.queue,
                          clpy_to_handle, &work.source, &work.source_offset, clpy_to_handle,
                          &work.target, &work.target_offset, clpy_to_handle, &work.other,
                          clpy_to_handle, &work.table, &waits))
        return NULL;
    cl_program program = PyCapsule_GetPointer(capsule, PROGRAM);
    cl_event done = NULL, *events = NULL;
    if (!program || (waits != Py_None && !(events = clpy_to_events(waits))))
        return NULL;
    work.waits = events;
    work.wait_count = events ? (cl_uint)PyList_Size(waits) : 0;
    PyThreadState *thread = clpy_enter();
    cl_int code = CL_SUCCESS;
    if (thread) {
        code = launch(program, &work, events ? &done : NULL);
        clpy_leave(thread);
    }
    PyMem_Free(events);
    if (code)
        return clpy_raise_opencl("launching convert.cl", code);
    return thread ? PyLong_FromVoidPtr(done) : NULL;
}

PyMethodDef clpy_kernel_functions[] = {
    {"build_program", build_program, METH_VARARGS, NULL},
    {"convert", convert, METH_VARARGS, NULL},
    {0},
};
