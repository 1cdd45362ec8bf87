/* DLPack capsules, in both the versioned form and the one before it. */
#include "core.h"

#include "base/process.h"

#include <stdlib.h>
#include <string.h>

#define VERSIONED "dltensor_versioned"
#define LEGACY "dltensor"

enum {
    DLPACK_MAJOR = 1,
    DLPACK_CPU = 1,
    DLPACK_OPENCL = 4,
    DLPACK_READ_ONLY = 1,
    DLPACK_IS_COPIED = 2,
    DLPACK_ALIGNMENT = 256
};

/* These three are laid out as DLPack 1 requires. */
typedef struct dlpack_tensor {
    void *data; /* on OpenCL, the cl_mem */
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL if dense */
    uint64_t byte_offset;
} dlpack_tensor;

typedef struct dlpack_legacy {
    dlpack_tensor tensor;
    void *manager;
    void (*deleter)(struct dlpack_legacy *self);
} dlpack_legacy;

typedef struct dlpack_versioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct dlpack_versioned *self);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

/* The loader jumps through whatever an object starts with, so it cannot be asked. Every object of a
 * driver starts with the address of the same table of functions as its platform does. */
static bool is_opencl_object(const void *object)
{
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (clGetPlatformIDs(Py_ARRAY_LENGTH(platforms), platforms, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count && i < Py_ARRAY_LENGTH(platforms); i++)
        if (memcmp(object, platforms[i], sizeof(void *)) == 0)
            return true;
    return false;
}

static PyObject *tensor_facts(const dlpack_tensor *tensor, bool is_read_only)
{
    if (tensor->device_type == DLPACK_OPENCL && tensor->data) {
        if (!clpy_driver_is_open())
            return NULL;
        if (!is_opencl_object(tensor->data))
            return PyErr_Format(
                PyExc_BufferError,
                "the DLPack tensor's data is not a cl_mem of any OpenCL platform "
                "here. TVM puts a descriptor of its own there: pass tensor.numpy()");
    }
    PyObject *strides =
        tensor->strides ? clpy_make_sizes(tensor->strides, tensor->rank) : Py_NewRef(Py_None);
    return Py_BuildValue(
        "NK(ii)(iii)NNO", PyLong_FromVoidPtr(tensor->data), (unsigned long long)tensor->byte_offset,
        tensor->device_type, tensor->device_id, tensor->code, tensor->bits, tensor->lanes,
        clpy_make_sizes(tensor->shape, tensor->rank), strides, is_read_only ? Py_True : Py_False);
}

/* The capsule is not consumed, so it goes on owning the tensor, and deletes it in its own time. */
static PyObject *read_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, LEGACY)) {
        const dlpack_legacy *managed = PyCapsule_GetPointer(capsule, LEGACY);
        return tensor_facts(&managed->tensor, false);
    }
    if (!PyCapsule_IsValid(capsule, VERSIONED))
        return PyErr_Format(PyExc_BufferError, "__dlpack__ gave no unused DLPack capsule");
    const dlpack_versioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);
    if (managed->major != DLPACK_MAJOR)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is unknown to clpool", managed->major);
    return tensor_facts(&managed->tensor, managed->flags & DLPACK_READ_ONLY);
}

/* It holds its data and no Python object, so it may be deleted on any thread, at any time. */
typedef struct exported {
    dlpack_legacy legacy;
    dlpack_versioned versioned;
    int64_t sizes[]; /* the shape, then the strides */
} exported;

static void delete_exported(exported *self)
{
    if (self->legacy.tensor.device_type == DLPACK_CPU)
        clp_pages_free(self->legacy.tensor.data);
    else if (!clpy_is_forked())
        clReleaseMemObject(self->legacy.tensor.data);
    free(self);
}

static void delete_legacy(dlpack_legacy *self)
{
    delete_exported(self->manager);
}

static void delete_versioned(dlpack_versioned *self)
{
    delete_exported(self->manager);
}

/* A consumer renames the capsule, and then owns the tensor. */
static void delete_if_unused(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, LEGACY))
        delete_legacy(PyCapsule_GetPointer(capsule, LEGACY));
    else if (PyCapsule_IsValid(capsule, VERSIONED))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
}

static bool set_dense_sizes(dlpack_tensor *tensor, PyObject *shape)
{
    int64_t stride = 1;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        tensor->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
        if (PyErr_Occurred())
            return false;
        tensor->strides[i] = stride;
        stride *= tensor->shape[i];
    }
    return true;
}

/* Retains a cl_mem, given as an integer, or copies an array of bytes. */
static bool hold_data(dlpack_tensor *tensor, PyObject *data)
{
    if (tensor->device_type == DLPACK_OPENCL) {
        if (!clpy_driver_is_open() || !clpy_to_handle(data, &tensor->data))
            return false;
        clRetainMemObject(tensor->data);
        return true;
    }
    Py_buffer bytes;
    if (PyObject_GetBuffer(data, &bytes, PyBUF_SIMPLE))
        return false;
    const size_t size = (size_t)bytes.len;
    tensor->data = clp_pages_allocate(size + 1);
    if (tensor->data)
        memcpy(tensor->data, bytes.buf, size);
    else
        PyErr_NoMemory();
    PyBuffer_Release(&bytes);
    return tensor->data != NULL;
}

static PyObject *make_dlpack(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    dlpack_tensor tensor = {0};
    PyObject *data, *shape;
    int is_versioned;
    if (!PyArg_ParseTuple(arguments, "O(ii)(bbH)O!p", &data, &tensor.device_type, &tensor.device_id,
                          &tensor.code, &tensor.bits, &tensor.lanes, &PyTuple_Type, &shape,
                          &is_versioned))
        return NULL;
    tensor.rank = (int32_t)PyTuple_Size(shape);
    exported *self = malloc(sizeof *self + 2 * sizeof(int64_t) * (size_t)tensor.rank);
    if (!self)
        return PyErr_NoMemory();
    if (!hold_data(&tensor, data)) {
        free(self);
        return NULL;
    }
    tensor.shape = self->sizes;
    tensor.strides = self->sizes + tensor.rank;
    self->legacy = (dlpack_legacy){.tensor = tensor, .manager = self, .deleter = delete_legacy};
    self->versioned =
        (dlpack_versioned){.major = DLPACK_MAJOR,
                           .manager = self,
                           .deleter = delete_versioned,
                           .flags = tensor.device_type == DLPACK_CPU ? DLPACK_IS_COPIED : 0,
                           .tensor = tensor};
    PyObject *capsule = NULL;
    if (set_dense_sizes(&tensor, shape))
        capsule = is_versioned ? PyCapsule_New(&self->versioned, VERSIONED, delete_if_unused)
                               : PyCapsule_New(&self->legacy, LEGACY, delete_if_unused);
    if (!capsule)
        delete_exported(self);
    return capsule;
}

PyMethodDef clpy_dlpack_functions[] = {
    {"read_dlpack", read_dlpack, METH_O, NULL},
    {"make_dlpack", make_dlpack, METH_VARARGS, NULL},
    {0},
};
