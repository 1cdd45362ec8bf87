/* The module itself, and when its threads may be inside the driver. */
#include "core.h"

#include "base/process.h"
#include "base/threads.h"

/* The GIL guards these. */
static bool driver_was_used, is_forked, is_exiting;
static unsigned long exiting_thread;
static size_t threads_inside;

static void note_fork(void)
{
    is_forked = driver_was_used;
    threads_inside = 0;
}

bool clpy_is_forked(void)
{
    return is_forked;
}

bool clpy_driver_is_open(void)
{
    if (is_forked) {
        PyErr_SetString(PyExc_RuntimeError,
                        "OpenCL does not survive a fork, and the parent process had used it: "
                        "start processes with multiprocessing's 'spawn' method");
        return false;
    }
    if (is_exiting && PyThread_get_thread_ident() != exiting_thread) {
        PyErr_SetNone(PyExc_SystemExit); /* which ends a daemon thread without a word */
        return false;
    }
    driver_was_used = true;
    return true;
}

PyThreadState *clpy_enter(void)
{
    if (!clpy_driver_is_open())
        return NULL;
    threads_inside++;
    return PyEval_SaveThread();
}

void clpy_leave(PyThreadState *thread)
{
    PyEval_RestoreThread(thread);
    threads_inside--;
}

/* exit() destroys the driver's compiler, even under a daemon thread that is using it. */
static PyObject *wait_for_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    is_exiting = true;
    exiting_thread = PyThread_get_thread_ident();
    while (threads_inside) {
        PyThreadState *thread = PyEval_SaveThread();
        clp_sleep(1);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals())
            return NULL;
    }
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit__core(void); /* NOLINT(bugprone-reserved-identifier): Python's name */

PyMODINIT_FUNC PyInit__core(void) /* NOLINT(bugprone-reserved-identifier) */
{
    static PyMethodDef functions[] = {{"wait_for_threads", wait_for_threads, METH_NOARGS, NULL},
                                      {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "clpool._core", .m_size = -1,
                                     .m_methods = functions};
    if (!clp_after_fork(note_fork))
        return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, clpy_plan_functions) ||
                   PyModule_AddFunctions(module, clpy_opencl_functions) ||
                   PyModule_AddFunctions(module, clpy_kernel_functions) ||
                   PyModule_AddFunctions(module, clpy_dlpack_functions) ||
                   PyModule_AddStringConstant(module, "version", clpool_version())))
        Py_CLEAR(module);
    return module;
}
