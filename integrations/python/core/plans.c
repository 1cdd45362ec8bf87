/* The library's devices, contexts, problems and plans. */
#include "core.h"

#include "runtime/binding.h"

#define PLAN "clpool.plan"

static PyObject *device_facts(const clpool_device_info *info)
{
    return Py_BuildValue("NyyiOy", PyLong_FromVoidPtr(info->device), info->name, info->platform,
                         (int)info->kind, info->has_doubles ? Py_True : Py_False, info->unusable);
}

static PyObject *device_at(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t index;
    if (!PyArg_ParseTuple(arguments, "n", &index))
        return NULL;
    PyThreadState *thread = clpy_enter();
    if (!thread)
        return NULL;
    clpool_device_info info = {.struct_size = sizeof info};
    clpool_error error;
    size_t count = 0;
    clpool_status status = clpool_device_count(&count, &error);
    if (status == CLPOOL_OK && (size_t)index < count)
        status = clpool_device_describe((size_t)index, &info, &error);
    clpy_leave(thread);
    if (status != CLPOOL_OK)
        return clpy_raise(&error);
    return (size_t)index < count ? device_facts(&info) : Py_NewRef(Py_None);
}

static void destroy_context(PyObject *capsule)
{
    if (!clpy_is_forked())
        clpool_context_destroy(PyCapsule_GetPointer(capsule, CLPY_CONTEXT));
}

static PyObject *create_context(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    clpool_context_options options = {.struct_size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "zO&O&", &options.device, clpy_to_handle,
                          &options.opencl_context, clpy_to_handle, &options.opencl_device))
        return NULL;
    PyThreadState *thread = clpy_enter();
    if (!thread)
        return NULL;
    clpool_context *context = NULL;
    clpool_device_info info = {.struct_size = sizeof info};
    clpool_error error;
    clpool_status status = clpool_context_create(&options, &context, &error);
    if (status == CLPOOL_OK)
        status = clpool_context_describe(context, &info, &error);
    clpy_leave(thread);
    PyObject *capsule = status == CLPOOL_OK ? PyCapsule_New(context, CLPY_CONTEXT, destroy_context)
                                            : clpy_raise(&error);
    if (!capsule) {
        clpool_context_destroy(context);
        return NULL;
    }
    return Py_BuildValue("NN", capsule, device_facts(&info));
}

static clpool_type type_named(const char *name)
{
    clpool_type type = CLPOOL_TYPE_F32;
    while (clpool_type_name(type) && strcmp(clpool_type_name(type), name) != 0)
        type++;
    return type;
}

/* Returns the rank, or -1. */
static int read_shape(PyObject *tuple, int64_t *sizes)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > CLPOOL_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "the array has %zd axes, and the most is %d", count,
                     CLPOOL_MAX_RANK);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        sizes[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    return PyErr_Occurred() ? -1 : (int)count;
}

static PyObject *tensor_names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    PyObject *names = PyTuple_New(CLP_SCRATCH);
    for (clp_role role = CLP_INPUT; names && role < CLP_SCRATCH; role++) {
        PyObject *name = PyUnicode_FromString(clp_role_name(role));
        if (!name || PyTuple_SetItem(names, role, name))
            Py_CLEAR(names);
    }
    return names;
}

static PyObject *tensors_of(const clp_layer *layer)
{
    PyObject *named = PyDict_New();
    for (clp_role role = CLP_INPUT; named && role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &layer->tensors[role];
        if (!tensor->type)
            continue;
        PyObject *facts = Py_BuildValue("sNO", clpool_type_name(tensor->type),
                                        clpy_make_sizes(tensor->size, tensor->rank),
                                        tensor->is_written ? Py_True : Py_False);
        if (!facts || PyDict_SetItemString(named, tensor->name, facts))
            Py_CLEAR(named);
        Py_XDECREF(facts);
    }
    return named;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *text, *type = NULL;
    PyObject *sizes = NULL;
    int64_t shape[CLPOOL_MAX_RANK];
    if (!PyArg_ParseTuple(arguments, "s|sO!", &text, &type, &PyTuple_Type, &sizes))
        return NULL;
    const int rank = sizes ? read_shape(sizes, shape) : 0;
    if (rank < 0)
        return NULL;
    clpool_problem problem = {.struct_size = sizeof problem};
    clp_layer layer;
    clpool_error error;
    char canonical[CLPOOL_PROBLEM_TEXT_SIZE];
    const clpool_status parsed =
        sizes
            ? clpool_problem_parse_for_input(text, type_named(type), rank, shape, &problem, &error)
            : clpool_problem_parse(text, &problem, &error);
    if (parsed != CLPOOL_OK || clp_layer_make(&problem, &layer, &error) ||
        clpool_problem_print(&problem, canonical, sizeof canonical, &error))
        return clpy_raise(&error);
    return Py_BuildValue("sN", canonical, tensors_of(&layer));
}

static void destroy_plan(PyObject *capsule)
{
    if (!clpy_is_forked())
        clpool_plan_destroy(PyCapsule_GetPointer(capsule, PLAN));
}

static PyObject *create_plan(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    const char *text;
    unsigned long long slab_bytes;
    if (!PyArg_ParseTuple(arguments, "OsK", &capsule, &text, &slab_bytes))
        return NULL;
    const clpool_plan_options options = {.struct_size = sizeof options,
                                         .max_slab_bytes = slab_bytes};
    clpool_context *context = PyCapsule_GetPointer(capsule, CLPY_CONTEXT);
    PyThreadState *thread = context ? clpy_enter() : NULL;
    if (!thread)
        return NULL;
    clpool_problem problem = {.struct_size = sizeof problem};
    clpool_plan *plan = NULL;
    clpool_error error;
    const bool failed = clpool_problem_parse(text, &problem, &error) ||
                        clpool_plan_create(context, &problem, &options, &plan, &error);
    clpy_leave(thread);
    capsule = failed ? clpy_raise(&error) : PyCapsule_New(plan, PLAN, destroy_plan);
    if (!capsule)
        clpool_plan_destroy(plan);
    return capsule;
}

/* Lets Python's handlers run between slabs. One that raises, as Ctrl-C's does, stops the run. */
static bool check_signals(void *thread, double fraction)
{
    (void)fraction;
    PyEval_RestoreThread(thread);
    const bool goes_on = PyErr_CheckSignals() == 0;
    PyEval_SaveThread();
    return goes_on;
}

static PyObject *run_on_buffers(clpool_plan *plan, const Py_buffer *buffers)
{
    void *origins[CLP_SCRATCH];
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        origins[role] = buffers[role].buf;
    const clpool_tensors tensors = clp_tensors_at(origins);
    PyThreadState *thread = clpy_enter();
    if (!thread)
        return NULL;
    clpool_error error;
    const clpool_status status =
        clpool_plan_run_with_progress(plan, &tensors, check_signals, thread, &error);
    clpy_leave(thread);
    if (status == CLPOOL_CANCELLED)
        return NULL;
    return status == CLPOOL_OK ? Py_NewRef(Py_None) : clpy_raise(&error);
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule, *arrays;
    if (!PyArg_ParseTuple(arguments, "OO!", &capsule, &PyTuple_Type, &arrays))
        return NULL;
    clpool_plan *plan = PyCapsule_GetPointer(capsule, PLAN);
    Py_buffer buffers[CLP_SCRATCH] = {0};
    bool ok = plan != NULL;
    for (int i = 0; ok && i < CLP_SCRATCH && i < PyTuple_Size(arrays); i++) {
        PyObject *array = PyTuple_GetItem(arrays, i);
        const int flags = i == CLP_OUTPUT ? PyBUF_STRIDED : PyBUF_STRIDED_RO;
        ok = array == Py_None || PyObject_GetBuffer(array, &buffers[i], flags) == 0;
    }
    PyObject *result = ok ? run_on_buffers(plan, buffers) : NULL;
    for (int i = 0; i < CLP_SCRATCH; i++)
        PyBuffer_Release(&buffers[i]);
    return result;
}

static bool read_places(PyObject *places, clpool_enqueue_args *args)
{
    for (int i = 0; i < CLP_SCRATCH && i < PyTuple_Size(places); i++) {
        PyObject *place = PyTuple_GetItem(places, i), *owner;
        cl_mem buffer;
        long long offset;
        if (place == Py_None)
            continue;
        if (!PyArg_ParseTuple(place, "O&LO", clpy_to_handle, &buffer, &offset, &owner))
            return false;
        clp_args_set(args, (clp_role)i, buffer, (uint64_t)offset);
    }
    return true;
}

static PyObject *enqueue_without_gil(clpool_plan *plan, const clpool_enqueue_args *args)
{
    PyThreadState *thread = clpy_enter();
    if (!thread)
        return NULL;
    clpool_error error;
    const clpool_status status = clpool_plan_enqueue(plan, args, &error);
    clpy_leave(thread);
    if (status != CLPOOL_OK)
        return clpy_raise(&error);
    return PyLong_FromVoidPtr(args->event ? *args->event : NULL);
}

static PyObject *enqueue(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule, *places, *waits;
    clpool_enqueue_args args = {.struct_size = sizeof args};
    if (!PyArg_ParseTuple(arguments, "OO&O!O", &capsule, clpy_to_handle, &args.queue, &PyTuple_Type,
                          &places, &waits))
        return NULL;
    clpool_plan *plan = PyCapsule_GetPointer(capsule, PLAN);
    if (!plan || !read_places(places, &args))
        return NULL;
    if (waits == Py_None)
        return enqueue_without_gil(plan, &args);
    cl_event done = NULL, *events = clpy_to_events(waits);
    if (!events)
        return NULL;
    args.wait_count = (size_t)PyList_Size(waits);
    args.wait_list = args.wait_count ? events : NULL;
    args.event = &done;
    PyObject *result = enqueue_without_gil(plan, &args);
    PyMem_Free(events);
    return result;
}

PyMethodDef clpy_plan_functions[] = {
    {"device_at", device_at, METH_VARARGS, NULL},
    {"create_context", create_context, METH_VARARGS, NULL},
    {"tensor_names", tensor_names, METH_NOARGS, NULL},
    {"describe", describe, METH_VARARGS, NULL},
    {"create_plan", create_plan, METH_VARARGS, NULL},
    {"run", run, METH_VARARGS, NULL},
    {"enqueue", enqueue, METH_VARARGS, NULL},
    {0},
};
