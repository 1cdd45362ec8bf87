"""The two things that a job does: run one of the library's plans, and convert elements."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _core
from ._devices import Context
from ._tensor import Tensor, merge_axes
from ._types import SIZES, dtype_of, name_of

MAX_CONVERSIONS = 64
_RUN = 32  # neighbouring elements that a work-item of convert.cl takes together
_OCTAVES = 4096  # more doublings than lie between any two floats
_BITS = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}


class Launch:
    """A plan, on the slots of its input, its output and each operand."""

    def __init__(self, context: Context, text: str, slots: Sequence[int]) -> None:
        self.plan = _core.create_plan(context.core, text, context.max_slab_bytes)
        self.pick = operator.itemgetter(*slots)

    def run(self, arrays: list[Any]) -> None:
        _core.run(self.plan, self.pick(arrays))

    def enqueue(self, queue: int, places: list[Any], waits: list[int] | None) -> int:
        return _core.enqueue(self.plan, queue, self.pick(places), waits)


def _relative_power(x: np.ndarray, order: float, scale: np.ndarray) -> np.ndarray:
    (digits, exponent), (scale_digits, scale_exponent) = np.frexp(x), np.frexp(scale)
    octaves = np.log2(digits / scale_digits) + (exponent - scale_exponent).astype(x.dtype)
    return np.exp2(np.fmin(octaves * x.dtype.type(order), 0))


def _scaled_root(total: np.ndarray, order: float, scale: np.ndarray) -> np.ndarray:
    digits, exponent = np.frexp(scale)
    octaves = np.clip(np.log2(total, dtype=np.float64) / order, -_OCTAVES, _OCTAVES)
    whole = np.rint(octaves)
    root = np.ldexp(digits * np.exp2(octaves - whole), exponent + whole.astype(np.int32))
    return np.where(np.isfinite(scale) & (scale != 0), root, scale)


def _quotient(x: np.ndarray, count: float, counts: np.ndarray | None) -> np.ndarray:
    divisor = np.maximum(count if counts is None else counts, 1).astype(x.dtype)
    return (x - np.fmod(x, divisor)) // divisor


def _nearest_quotient(x: np.ndarray, _: float, counts: np.ndarray) -> np.ndarray:
    return _quotient(2 * x + np.sign(x) * counts, 0, 2 * counts)


def _corrected(x: np.ndarray, correction: float, counts: np.ndarray, power: float) -> np.ndarray:
    factor = (counts / (counts - np.float64(correction))) ** power
    return np.where(counts > correction, np.where(counts > 0, x * factor, 0), np.nan)


# The functions of convert.cl, which describes them.
_FUNCTIONS: dict[str, Callable[..., np.ndarray]] = {
    "copy": lambda x, *_: x,
    "one": lambda *_: np.ones((), bool),
    "is_number": lambda x, *_: x == x,
    "neither_zero": lambda x, _, other: (x != 0) & (other << 1 != 0),
    "replace_nan": lambda x, value, _: np.where(x == x, x, x.dtype.type(value)),
    "magnitude": lambda x, *_: np.abs(x if x.dtype.kind == "f" else x.astype(np.float64)),
    "divide": lambda x, _, divisor: x / divisor,
    "quotient": _quotient,
    "nearest_quotient": _nearest_quotient,
    "corrected_var": partial(_corrected, power=1),
    "corrected_std": partial(_corrected, power=0.5),
    "relative_power": _relative_power,
    "scaled_root": _scaled_root,
}


class Conversion:
    """Casts each element, after a function of it, a parameter and its match in an `other` tensor.

    That one is a temporary, with elements of the source's size. NumPy does the work for host
    arrays, and convert.cl for those on a device.
    """

    def __init__(
        self,
        context: Context,
        source: Tensor,
        target: Tensor,
        function: str,
        parameter: float,
        other: Tensor | None,
    ) -> None:
        self.views, _ = merge_axes([source, target, other or source], [None] * source.rank)
        self.function, self.parameter, self.has_other = function, parameter, other is not None
        self.context_handle = context.handle
        self.is_wide = "f64" in (source.type, target.type)
        if not context.handle:
            return
        if self.is_wide and not context.device.has_doubles:
            raise NotImplementedError(f"{context.device.name} has no double precision for float64")
        self.program = _program(context, self._definitions())
        table = self._table()
        self.table = _core.create_buffer(context.handle, len(table), table)

    def run(self, arrays: list[Any]) -> None:
        source, target, other = (_view(arrays[view.slot], view) for view in self.views)
        function = _FUNCTIONS[self.function]
        with np.errstate(all="ignore"):
            values = function(source, self.parameter, other if self.has_other else None)
            np.copyto(target, values, casting="unsafe")

    def enqueue(self, queue: int, places: list[Any], waits: list[int] | None) -> int:
        source, target, other = self.views
        ends = (
            self._checked(places[source.slot], source),
            self._checked(places[target.slot], target),
        )
        table = self.table[0]
        return _core.convert(
            self.program,
            queue,
            *ends,
            places[other.slot][0] if self.has_other else table,
            table,
            waits,
        )

    def _checked(self, place: "_core.Place", tensor: Tensor) -> tuple[int, int]:
        buffer, offset, _ = place
        if not tensor.size:
            return self.table[0], 0
        context, _, _, size = _core.buffer_extent(buffer)
        first, end = tensor.reach
        if context != self.context_handle:
            raise ValueError("an array belongs to another OpenCL context than the input's queue")
        if offset + first < 0 or offset + end > size:
            raise ValueError(f"an array reaches outside its buffer of {size} bytes")
        return buffer, offset

    def _definitions(self) -> str:
        source, target, _ = self.views
        definitions = {
            "IS_WIDE": int(self.is_wide),
            "HAS_OTHER": int(self.has_other),
            "RUN": _RUN,
            "OCTAVES": _OCTAVES,
            "DECODE": "decode_unsigned" if source.type[0] == "u" else f"decode_{source.type}",
            "APPLY": f"apply_{self.function}",
            "ENCODE": "encode_integer" if target.type[0] in "us" else f"encode_{target.type}",
        }
        for side, tensor in (("SOURCE", source), ("TARGET", target)):
            definitions[f"{side}_BITS"] = _BITS[SIZES[tensor.type]]
            definitions[f"{side}_IS_PLAIN"] = int(tensor.is_plain)
            definitions[f"{side}_IS_SWAPPED"] = int(tensor.is_swapped)
        return "".join(f"#define {name} {value}\n" for name, value in definitions.items())

    def _table(self) -> bytes:
        axes = list(zip(self.views[0].shape, *(view.strides for view in self.views), strict=True))
        inner, *outer = axes[::-1] or [(1, 0, 0, 0)]
        runs = -(-inner[0] // _RUN) * math.prod(axis[0] for axis in outer)
        real, bits = ("d", "q") if self.is_wide else ("f", "I")
        (parameter,) = struct.unpack(bits, struct.pack(real, self.parameter))
        if self.function == "quotient":
            parameter = self.parameter
        numbers = [runs, len(outer), parameter, *inner, *(n for axis in outer for n in axis)]
        return struct.pack(f"{len(numbers)}q", *numbers)


class Shifted:
    """A conversion whose target starts so many bytes after the first element of its array."""

    def __init__(self, conversion: Conversion, offset: int) -> None:
        self.conversion, self.offset = conversion, offset
        self.slot = conversion.views[1].slot

    def _with(self, slots: list[Any], shifted: object) -> list[Any]:
        return [*slots[: self.slot], shifted, *slots[self.slot + 1 :]]

    def run(self, arrays: list[Any]) -> None:
        array = arrays[self.slot]
        second = as_strided(array.view(f"u{array.itemsize}"), (2,), (self.offset,))[1:]
        self.conversion.run(self._with(arrays, second.view(array.dtype)))

    def enqueue(self, queue: int, places: list[Any], waits: list[int] | None) -> int:
        buffer, offset, owner = places[self.slot]
        shifted = self._with(places, (buffer, offset + self.offset, owner))
        return self.conversion.enqueue(queue, shifted, waits)


def _view(array: np.ndarray, tensor: Tensor) -> np.ndarray:
    view = as_strided(array.view(f"u{array.itemsize}"), tensor.shape, tensor.strides)
    return view.view(array.dtype if name_of(array.dtype) == tensor.type else dtype_of(tensor.type))


def _program(context: Context, definitions: str) -> object:
    program = context.conversions.get(definitions)
    if program is None:
        source = (resources.files(__package__) / "convert.cl").read_text()
        program = _core.build_program(context.core, definitions + source)
        # A driver may finish compiling at the first launch, which must not race with an exit.
        buffer, _owner = _core.create_buffer(context.handle, 56, bytes(56))
        queue, _queue_owner = context.own_queue
        _core.convert(program, queue, (buffer, 0), (buffer, 0), buffer, buffer, None)
        _core.finish(queue)
        remember(context.conversions, definitions, program, MAX_CONVERSIONS)
    return program


def remember(cache: dict[Any, Any], key: object, value: object, limit: int) -> None:
    """Stores a value, and drops the oldest past the limit. Threads need no lock for it."""
    cache[key] = value
    if len(cache) > limit:
        for oldest in list(cache)[:-limit]:
            cache.pop(oldest, None)
