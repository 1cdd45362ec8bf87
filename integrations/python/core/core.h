/* clpool._core: the few C calls that the Python package is written on. Objects that it owns are
 * capsules, and OpenCL handles are integers. clpool/_core.pyi describes each function. */
#ifndef CLPY_CORE_H
#define CLPY_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "runtime/opencl.h"

#include <clpool/clpool.h>
#include <stdlib.h>
#include <string.h>

#define CLPY_CONTEXT "clpool.context" /* the name of a capsule that holds a clpool_context */

extern PyMethodDef clpy_plan_functions[], clpy_opencl_functions[], clpy_kernel_functions[],
    clpy_dlpack_functions[];

/* Whether this thread may call the driver. If not, an exception is set. */
bool clpy_driver_is_open(void);
/* In a forked child the driver's locks may be held for ever, so its objects are left alone. */
bool clpy_is_forked(void);

/* These surround a call into the driver, which runs without the GIL. Entering gives NULL, with an
 * exception, where the driver is not open. */
PyThreadState *clpy_enter(void);
void clpy_leave(PyThreadState *thread);

/* Both set an exception and return NULL. */
PyObject *clpy_raise(const clpool_error *error);
PyObject *clpy_raise_opencl(const char *call, cl_int code);

/* For PyArg_ParseTuple's "O&": an integer as an OpenCL handle. */
int clpy_to_handle(PyObject *number, void *handle);
/* The events in a list of integers, to be given to PyMem_Free; NULL with an exception. */
cl_event *clpy_to_events(PyObject *list);
PyObject *clpy_make_sizes(const int64_t *sizes, int count);

#endif
