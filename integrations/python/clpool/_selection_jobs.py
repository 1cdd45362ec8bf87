"""How selecting and scanning become jobs."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ._arguments import PlainAxis
from ._axes import launch_over, resolve
from ._job import MAX_RANK, Job, shape_text
from ._operands import mask_of
from ._reduction_jobs import count_of, flattened, result_over, sum_type, support_over
from ._tensor import Sizes, Tensor
from ._types import FLOATS, NUMPY_NAMES, SIZES, promoted


def _launch_top_k(
    job: Job, keys: str, x: Tensor, axis: int, target: Tensor, indices: Tensor
) -> None:
    problem = f"top_k type={x.type} shape={shape_text(x.shape)} axes={axis} {keys}"
    job.launch(problem, x, target, x.type, {"indices": indices})


def top_k(job: Job, x: Tensor, k: int, axis: int, largest: bool) -> None:
    (axis,) = resolve(axis, x.rank)
    if x.type == "bool":
        raise TypeError("topk takes numbers, not bool")
    if not 0 <= k <= x.shape[axis]:
        raise ValueError(f"k must be from 0 to {x.shape[axis]}, the size of its axis, not {k}")
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    target = job.result(x.type, (*before, k, *after))
    indices = job.result(job.index_type, target.shape)
    keys = f"k={k} smallest={int(not largest)} indices=1 index_type={job.index_type}"
    if x.rank <= MAX_RANK:
        _launch_top_k(job, keys, x, axis, target, indices)
        return
    outer, inner = math.prod(before), math.prod(after)
    x = job.dense(x, x.type).reshaped((outer, x.shape[axis], inner))
    with job.through(x.type, target, must_stage=True) as staged:
        _launch_top_k(job, keys, x, 1, staged.reshaped((outer, k, inner)), indices)


class Fractions(NamedTuple):
    """A quantile's `q`, and its type if that has a say in the result's."""

    values: tuple[float, ...]
    shape: Sizes
    type: str | None


HALF = Fractions((0.5,), (), None)


def _quantile_type(job: Job, x: Tensor, q: Fractions, dtype: str | None) -> str:
    type = dtype or job.float_result(x.type)
    if q.type and not dtype and not job.out:
        type = promoted(x.type, q.type)
        type = job.context.default_float if type == "f64" and x.type != "f64" else type
    if type not in FLOATS:
        raise TypeError(f"dtype must be a float, not {NUMPY_NAMES[type]}")
    return type


def quantile(
    job: Job, x: Tensor, q: Fractions, axis: PlainAxis, keepdims: bool, dtype: str | None
) -> None:
    axes = resolve(axis, x.rank)
    type = _quantile_type(job, x, q, dtype)
    mask = mask_of(job, x.shape)
    if not count_of(x, axes):
        job.warning = "Quantile of empty slice"
    if not q.shape:
        target = result_over(job, x, axes, keepdims, type)
        launch_over(job, f"quantile q={q.values[0]!r}", x, axes, target, type, mask)
        return

    ones = tuple(1 if i in axes else n for i, n in enumerate(x.shape))
    shape = ones if keepdims else tuple(n for i, n in enumerate(x.shape) if i not in axes)
    result = job.result(type, q.shape + shape)
    job.support = support_over(axes, keepdims)
    if not result.size:
        return
    one = job.temporary(type, ones)
    with job.through(result.type, result, must_stage=job.overlap != "apart") as target:
        part = replace(target, shape=shape, strides=target.strides[len(q.shape) :])
        part = replace(part, is_aligned=target.is_plain)
        for value, place in zip(q.values, np.ndindex(q.shape), strict=True):
            launch_over(job, f"quantile q={value!r}", x, axes, one, type, mask)
            offset = sum(i * stride for i, stride in zip(place, target.strides, strict=False))
            job.copy_into(one.reshaped(shape), part, offset)


def running_sum(
    job: Job, x: Tensor, axis: int | None, exclusive: bool, reverse: bool, dtype: str | None
) -> None:
    if axis is None or not x.rank:
        (x,) = flattened(job, [x])
    axes = resolve(axis or 0, x.rank)
    type = sum_type(job, x, dtype)
    target = job.result(type, x.shape)
    if type == "bool" or (type not in FLOATS and x.type in FLOATS):
        x = job.cast(x, type)
    # The library's narrow integers saturate, and NumPy's wrap.
    working = "s64" if type == "bool" else "s32" if type not in FLOATS and SIZES[type] < 4 else type
    problem = f"cumsum exclusive={int(exclusive)} reverse={int(reverse)}"
    with job.through(type, target) as sums:
        launch_over(job, problem, x, axes, sums, working, normalizes=True)
