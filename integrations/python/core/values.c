/* Errors, handles and sizes, between C and Python. */
#include "core.h"

static PyObject *exception_for(clpool_status status)
{
    switch (status) {
    case CLPOOL_INVALID_PROBLEM:
    case CLPOOL_INVALID_ARGUMENT:
        return PyExc_ValueError;
    case CLPOOL_UNSUPPORTED:
        return PyExc_NotImplementedError;
    case CLPOOL_OUT_OF_MEMORY:
        return PyExc_MemoryError;
    default:
        return PyExc_RuntimeError;
    }
}

PyObject *clpy_raise(const clpool_error *error)
{
    /* Unlike PyErr_SetString, this survives a message that is not UTF-8. */
    return PyErr_Format(exception_for(error->status), "%s", error->message);
}

PyObject *clpy_raise_opencl(const char *call, cl_int code)
{
    const bool is_memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE ||
                           code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return PyErr_Format(is_memory ? PyExc_MemoryError : PyExc_RuntimeError,
                        "%s failed with OpenCL error %d", call, code);
}

int clpy_to_handle(PyObject *number, void *handle)
{
    void *address = PyLong_AsVoidPtr(number);
    memcpy(handle, &address, sizeof address);
    return address || !PyErr_Occurred();
}

cl_event *clpy_to_events(PyObject *list)
{
    const Py_ssize_t count = PyList_Size(list);
    if (count < 0)
        return NULL;
    cl_event *events = PyMem_Calloc((size_t)count, sizeof(cl_event));
    if (!events)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; events && i < count; i++) {
        if (!clpy_to_handle(PyList_GetItem(list, i), &events[i])) {
            PyMem_Free(events);
            return NULL;
        }
    }
    return events;
}

PyObject *clpy_make_sizes(const int64_t *sizes, int count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *size = PyLong_FromLongLong(sizes[i]);
        if (!size || PyTuple_SetItem(tuple, i, size))
            Py_CLEAR(tuple);
    }
    return tuple;
}
