"""Draws arrays and views, puts them on the device, and compares results."""

import ctypes
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import pyopencl as cl
import pyopencl.array

FLOATS = [np.float32, np.float64, np.float16]
INTEGERS = [np.dtype(f"{sign}{size}").type for sign in "ui" for size in (1, 2, 4, 8)]
TYPES = [*FLOATS, *INTEGERS, np.bool_]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def values(rng, shape, dtype):
    if dtype == np.bool_:
        return np.asarray(rng.random(shape) < pick(rng, [0.02, 0.5, 0.98]))
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        low, high = pick(rng, [(limits.min, limits.max), (max(limits.min, -3), 3)])
        return rng.integers(low, high, shape, dtype, endpoint=True)
    return np.asarray(rng.normal(pick(rng, [0, 0, 3]), 1, shape)).astype(dtype)


def draw_view(rng, shape):
    """A function that gives an array's values in one layout: strided, reversed or broadcast."""
    rank = len(shape)
    is_dense = rng.random() < 0.35
    order = np.arange(rank) if is_dense or rng.random() < 0.5 else rng.permutation(rank)
    steps = [1 if is_dense else pick(rng, [1, 1, 1, 1, 2, -1, -2, 0]) for _ in shape]
    gaps = [0 if is_dense else pick(rng, [0, 0, 3]) for _ in shape]

    def view(array):
        sizes = [
            n * abs(step) + gap + (not step)
            for n, step, gap in zip(shape, steps, gaps, strict=True)
        ]
        base = np.full([sizes[i] for i in order], 101, array.dtype).transpose(np.argsort(order))
        for axis, (step, gap) in enumerate(zip(steps, gaps, strict=True)):
            before = (slice(None),) * axis
            base = base[(*before, slice(gap, None))][(*before, slice(None, None, step or 1))]
        base[...] = array[(..., *[slice(None if step else 1) for step in steps])].sum(
            tuple(i for i in range(rank) if not steps[i]), array.dtype, keepdims=True
        )
        return np.broadcast_to(base, shape) if 0 in steps else base

    return view


@cache
def queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def on_pyopencl(view):
    """The same strides, offset and gaps, in a buffer."""
    base = view
    while isinstance(base.base, np.ndarray):
        base = base.base
    memory = np.frombuffer(base.tobytes("A") or b"\0", np.uint8)
    buffer = pyopencl.array.to_device(queue(), memory).base_data
    offset = view.ctypes.data - base.ctypes.data if view.size else 0
    return pyopencl.array.Array(
        queue(), view.shape, view.dtype, strides=view.strides, data=buffer, offset=offset
    )


class Exporter:
    """Exports an array's layout with any data and device, in the form before DLPack 1."""

    def __init__(self, array, data, device_type, offset=0):
        self.array, self.data, self.device_type, self.offset = array, data, device_type, offset

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self):
        array, sizes = self.array, ctypes.c_int64 * self.array.ndim
        self.shape = sizes(*array.shape)
        self.strides = sizes(*[stride // array.dtype.itemsize for stride in array.strides])
        code = 4 if array.dtype == ml_dtypes.bfloat16 else "iuf...b".index(array.dtype.kind)
        self.tensor = np.array(
            (self.data, self.device_type, 0, array.ndim, code, 8 * array.dtype.itemsize, 1)
            + (ctypes.addressof(self.shape), ctypes.addressof(self.strides), self.offset, 0, 0),
            "u8, i4, i4, i4, u1, u1, u2, u8, u8, u8, u8, u8",
        )
        new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        return new(("PyCapsule_New", ctypes.pythonapi))(self.tensor.ctypes.data, b"dltensor", None)


class DLPackView(Exporter):
    """A DLPack exporter of any strides, type and rank, which no real one on OpenCL is."""

    def __init__(self, view):
        array = on_pyopencl(view)
        super().__init__(array, array.base_data.int_ptr, 4, array.offset)


KINDS = [lambda view: view, on_pyopencl, DLPackView]


def on_host(array):
    array = array.array if isinstance(array, DLPackView) else array
    if not isinstance(array, pyopencl.array.Array):
        return np.asarray(array.get() if hasattr(array, "get") else array)
    if not array.size:
        return np.empty(array.shape, array.dtype)
    memory = np.empty(array.base_data.size, np.uint8)
    cl.enqueue_copy(array.queue, memory, array.base_data, wait_for=array.events)
    return np.ndarray(array.shape, array.dtype, memory, array.offset, array.strides)


def assert_same(result, expected):
    np.testing.assert_array_equal(on_host(result), np.asarray(expected), strict=True)


def assert_close(result, exact, dtype, scale):
    """The bound of docs/semantics.md: a unit in the last place, and 1e-5 of `scale` in float32."""
    result = on_host(result)
    assert (result.dtype, result.shape) == (dtype, np.shape(exact))
    limits = ml_dtypes.finfo(dtype)
    with np.errstate(all="ignore"):
        exact = np.asarray(exact, np.longdouble)
        bound = float(limits.eps) * abs(exact) + float(limits.tiny) * float(limits.eps)
        bound = bound + scale * 1e-5 * (2**-29 if dtype == np.float64 else 1)
        rounded = exact.astype(np.float64).astype(dtype).astype(np.float64)
        result = result.astype(np.float64)
        is_equal = (result == rounded) | (np.isnan(result) & np.isnan(rounded))
        is_good = is_equal | (np.isfinite(exact) & (abs(result - exact) <= bound))
    assert is_good.all(), f"{result[~is_good][:5]} should be {exact[~is_good][:5]}"


def build_preload(source, folder):
    library = folder / "preload.so"
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wl,--no-as-needed", "-lOpenCL", "-ldl"]
    subprocess.run(["cc", Path(__file__).parents[1] / source, "-o", library, *flags], check=True)
    return str(library)


def without_doubles(folder):
    """The environment for `run_script` in which the device says that it has none."""
    return {"LD_PRELOAD": build_preload("plugin/hide_doubles.c", folder)}


def run_script(code, **environment):
    """What a new interpreter prints. It has to end well, and say nothing else."""
    done = subprocess.run(
        [
            sys.executable,
            "-W",
            "ignore::DeprecationWarning",
            "-c",
            f"import clpool, numpy as np\n{code}",
        ],
        env=os.environ | environment,
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
