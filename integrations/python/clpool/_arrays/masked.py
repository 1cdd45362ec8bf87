"""NumPy's masked arrays. A result is masked where nothing lies behind it."""

from typing import Any

import numpy as np

from .._call import call
from .._devices import Context, host_context
from .._job import Job
from .._operands import broadcast, check_mask_type
from .._tensor import Tensor
from .._types import Array
from .host import HOST, Host
from .kind import Held


class Masked(Host):
    def operands_beside(self, array: Array, operands: dict[str, Array]) -> dict[str, Array]:
        if not np.ma.is_masked(array):
            return operands
        if "mask" not in operands:
            raise TypeError("this function cannot leave masked elements out: pass x.filled(value)")
        present = ~array.mask
        if operands["mask"] is not None:
            given = HOST.take_operand("mask", operands["mask"], host_context())
            check_mask_type(given.layout[0])
            broadcast("mask", Tensor(0, *given.layout), array.shape)
            present = np.logical_and(present, given.place)
        return operands | {"mask": present}

    def finish(self, result: np.ndarray) -> Array:
        return result

    def execute(self, job: Job, context: Context, queue: int, held: dict[str, Held]) -> list[Array]:
        x, out = held["input"].array, held["out"].array if job.out else None
        absent: Any = np.ma.nomask
        if "mask" in held:
            present = np.broadcast_to(held["mask"].place.astype(bool, copy=False), x.shape)
            if job.support:
                build, settings, too_little = job.support
                absent = call(build, present, settings) <= too_little
            else:
                absent = ~present
        check_out(out, absent)
        results = super().execute(job, context, queue, held)
        return [masked_like(x, result, absent, out) for result in results]


def check_out(out: Array, absent: Any) -> None:
    if out is not None and not isinstance(out, np.ma.MaskedArray) and np.any(absent):
        raise TypeError("some results are masked, so out must be a masked array too")


def masked_like(x: np.ma.MaskedArray, result: Array, absent: Any, out: Array) -> Array:
    """The result with that mask, which broadcasts to it."""
    if result is out:
        if isinstance(out, np.ma.MaskedArray):
            out.mask = np.broadcast_to(absent, out.shape)
        return out
    if not result.ndim:
        return np.ma.masked if absent else result[()]
    if absent is not np.ma.nomask:
        absent = np.broadcast_to(absent, result.shape).copy()
        if result.dtype.kind == "i":
            result[absent] = 0  # so that a position can still be used as an index
    masked: np.ma.MaskedArray = np.ma.MaskedArray(result, absent)
    if result.dtype == x.dtype and x.fill_value != np.ma.default_fill_value(x):
        masked.fill_value = x.fill_value
    return masked


MASKED = Masked()
