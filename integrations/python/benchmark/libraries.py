"""The peers: how each holds an array, and which of the reductions it has a function for."""

import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeAlias

import bottleneck
import clpool
import cv2
import numpy as np
import pyclesperanto as cle
import pyopencl as cl
import pyopencl.array
from reductions import Reduction

Way: TypeAlias = Callable[[Any], Any]


class Library:
    """NumPy, and what the others override."""

    name, version = "NumPy", np.__version__
    has_arrays = True

    def put(self, x: np.ndarray) -> Any:
        return x

    def get(self, result: Any) -> Any:
        return result.get() if hasattr(result, "get") else result

    def finish(self) -> None:
        pass

    def way_to(self, reduction: Reduction) -> Way | None:
        return None if reduction.op.startswith("moving_") else reduction.by_numpy

    def waited(self, way: Way, array: Any) -> Callable[[], Any]:
        def work() -> Any:
            result = way(array)
            self.finish()
            return result

        return work


class Bottleneck(Library):
    name, version, has_arrays = "Bottleneck", version("bottleneck"), False

    def way_to(self, reduction: Reduction) -> Way | None:
        if not (reduction.op.startswith("nan") and hasattr(bottleneck, reduction.op)):
            return None
        return lambda x: getattr(bottleneck, reduction.op)(x, axis=reduction.axis)


class SciPy(Library):
    name, version, has_arrays = "SciPy", version("scipy"), False

    def way_to(self, reduction: Reduction) -> Way | None:
        return reduction.by_scipy if reduction.op.startswith("moving_") else None


def _require(name: str, found: str, device: clpool.Device) -> None:
    if found != device.name:
        sys.exit(f"{name} runs on '{found}', but clpool on '{device.name}'")


class PyOpenCL(Library):
    name, version = "PyOpenCL", version("pyopencl")

    def __init__(self, device: clpool.Device) -> None:
        found = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == device.name]
        self.queue = cl.CommandQueue(cl.Context(found[:1]))

    def put(self, x: np.ndarray) -> Any:
        return pyopencl.array.to_device(self.queue, x)

    def finish(self) -> None:
        self.queue.finish()

    def way_to(self, reduction: Reduction) -> Way | None:
        total = np.dtype(reduction.dtype if "float" in reduction.dtype else np.uint64)
        ways: dict[str, Way] = {
            "sum": lambda x: pyopencl.array.sum(x, total),
            "max": pyopencl.array.max,
            "vector_norm": lambda x: pyopencl.array.dot(x, x).get() ** 0.5,
        }
        return ways.get(reduction.op) if reduction.axis is None else None


class OpenCV(Library):
    name, version = "OpenCV", cv2.__version__

    def __init__(self, device: clpool.Device) -> None:
        os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":{device.kind.upper()}:{device.name}")
        _require(self.name, cv2.ocl.Device.getDefault().name(), device)

    def put(self, x: np.ndarray) -> Any:
        return cv2.UMat(x)

    def finish(self) -> None:
        cv2.ocl.finish()

    def way_to(self, reduction: Reduction) -> Way | None:
        op, shape, axis = reduction.op, reduction.shape, reduction.axis
        if len(shape) != 2 or (op == "bin" and reduction.result):
            return None
        if axis is None:
            # With no mask, two of these fail to launch, and OpenCV then does the work on the host.
            every = cv2.UMat(np.ones(shape, np.uint8))
            ways: dict[str, Way] = {
                "sum": lambda x: cv2.sumElems(x)[0],
                "max": lambda x: cv2.minMaxLoc(x)[1],
                "std": lambda x: cv2.meanStdDev(x, mask=every)[1],
                "argmax": lambda x: np.dot(cv2.minMaxLoc(x)[3], (1, shape[1])),
                "vector_norm": lambda x: cv2.norm(x, cv2.NORM_L2, every),
                "bin": lambda x: cv2.resize(
                    x, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
                ),
            }
            return ways.get(op)
        code = getattr(cv2, "REDUCE_" + op.replace("mean", "avg").upper(), None)
        return None if code is None else lambda x: cv2.reduce(x, axis, code)


class Clesperanto(Library):
    name, version = "pyclesperanto", version("pyclesperanto")

    def __init__(self, device: clpool.Device) -> None:
        _require(self.name, cle.select_device(device.name).name, device)
        cle.wait_for_kernel_to_finish(True)

    def put(self, x: np.ndarray) -> Any:
        return cle.push(x)

    def way_to(self, reduction: Reduction) -> Way | None:
        op, axis, rank = reduction.op, reduction.axis, len(reduction.shape)
        if reduction.dtype == "float64":
            return None
        word = {"max": "maximum", "min": "minimum", "std": "standard_deviation"}.get(op, op)
        if axis is None:
            return getattr(cle, f"{word}_of_all_pixels", None)
        if isinstance(axis, tuple):
            return lambda x: cle.sum_y_projection(cle.sum_x_projection(x, keep_dims=True))
        side = "xyz"[rank - 1 - axis]
        word = f"{side}_position_of_maximum" if op == "argmax" else word
        return getattr(cle, f"{word}_{side}_projection", None)


def open_libraries(device: clpool.Device) -> list[Library]:
    return [Library(), Bottleneck(), SciPy(), PyOpenCL(device), OpenCV(device), Clesperanto(device)]
