"""NumPy arrays, and whatever NumPy can make one from."""

import importlib
from contextlib import suppress
from types import SimpleNamespace

import numpy as np

from .._devices import Context, host_context
from .._job import Job
from .._types import SIZES, Array, dtype_of, name_of
from . import kind_of
from .capsules import ON_HOST, Exported, export
from .kind import Held, Kind


class Host(Kind):
    name = "a NumPy array"
    is_on_host = True

    def take(self, array: Array, is_written: bool = False) -> Held:
        if is_written and not isinstance(array, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {type(array)}")
        plain = array if type(array) is np.ndarray else _as_array(array)
        dtype, flags = plain.dtype, plain.flags
        if is_written and not flags.writeable:
            raise ValueError("out is read-only")
        layout = (name_of(dtype), plain.shape, plain.strides, not dtype.isnative, flags.aligned)
        return Held(array, layout, plain)

    def open(self, array: Array) -> tuple[Held, Context, int]:
        return self.take(array), host_context(), 0

    def take_operand(self, name: str, array: Array, context: Context) -> Held:
        if isinstance(array, np.ma.MaskedArray):
            if name != "mask" and np.ma.is_masked(array):
                raise TypeError(f"{name} has masked elements: pass {name}.filled(value)")
            array = array.filled(0)
        return self._kind_beside(name, array).take(array)

    def take_out(self, array: Array) -> Held:
        return self._kind_beside("out", array).take(array, is_written=True)

    def _kind_beside(self, name: str, array: Array) -> Kind:
        kind = kind_of(array)
        if not kind.is_on_host:
            raise TypeError(f"{name} must be {self.name} like the input, not {type(array)}")
        return kind

    def finish(self, result: np.ndarray) -> Array:
        """A new result, as the caller gets it."""
        return result if result.ndim else result[()]

    def may_overlap(self, first: Held, second: Held) -> bool:
        return np.may_share_memory(first.place, second.place)

    def start(self, held: Held) -> object:
        return held.place.ctypes.data

    def execute(self, job: Job, context: Context, queue: int, held: dict[str, Held]) -> list[Array]:
        arrays = [None, *[each.place for each in held.values()]]
        results = [held["out"].array] if job.out else []
        made = []
        for tensor, is_result in job.allocations:
            array = np.empty(tensor.shape, dtype_of(tensor.type))
            arrays.append(array)
            if is_result:
                made.append(array)
        for step in job.steps:
            step.run(arrays)
        if job.all_nan_is_an_error:
            positions = held["out"].place if job.out else made[0]
            if (positions == np.array(-1).astype(positions.dtype)).any():
                raise ValueError("All-NaN slice encountered")
        if job.out and isinstance(results[0], np.ma.MaskedArray):
            results[0].mask = False
        return results + [self.finish(array) for array in made]


def _as_array(array: Array) -> np.ndarray:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return np.asarray(array)
    if hasattr(array, "__array__"):
        # A bfloat16 may come only through DLPack.
        with suppress(TypeError, RuntimeError):
            return np.asarray(array)
    return _from_dlpack(array)


def _from_dlpack(array: Array) -> np.ndarray:
    """NumPy's own function of this name has no bfloat16."""
    tensor = export(array, ON_HOST)
    bits = np.empty(tensor.shape, f"u{SIZES[tensor.type]}") if 0 in tensor.shape else _bits(tensor)
    if tensor.type == "bf16":
        try:
            importlib.import_module("ml_dtypes")
        except ImportError:
            return np.asarray(bits.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return bits.view(dtype_of(tensor.type))


def _bits(tensor: Exported) -> np.ndarray:
    if not tensor.data:
        raise BufferError("the DLPack tensor has elements, but no data")
    interface = {
        "version": 3,
        "data": (tensor.data + tensor.offset, True),
        "typestr": np.dtype(f"u{SIZES[tensor.type]}").str,
        "shape": tensor.shape,
        "strides": tensor.strides,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=tensor.capsule))


HOST = Host()
