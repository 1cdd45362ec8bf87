"""NumPy's rules for `axis`, and launching an operator over any axes of a tensor of any rank."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from ._arguments import PlainAxis
from ._job import MAX_RANK, Job, shape_text
from ._operands import declare
from ._tensor import Sizes, Tensor, merge_axes
from ._types import FLOATS


def resolve(axis: PlainAxis, rank: int, scalar_has_an_axis: bool = False) -> Sizes:
    """The axes in order. Most of NumPy's reductions let 0 or -1 name an axis of a scalar."""
    if axis is None or (scalar_has_an_axis and rank == 0 and axis in (0, -1)):
        return tuple(range(rank))
    given = axis if isinstance(axis, tuple) else (axis,)
    for each in given:
        if not -rank <= each < rank:
            raise np.exceptions.AxisError(each, rank)
    axes = {each % rank for each in given}
    if len(axes) < len(given):
        raise ValueError("duplicate value in 'axis'")
    return tuple(sorted(axes))


def launch_over(
    job: Job,
    problem: str,
    source: Tensor,
    axes: Sizes,
    target: Tensor,
    result_type: str,
    operands: Mapping[str, Tensor] | None = None,
    normalizes: bool = False,
) -> None:
    """The target and the operands have the source's rank, with sizes of 1 where they repeat.

    The operand `sum` is written.
    """
    operands = dict(operands or {})
    if source.rank > MAX_RANK:
        (source, target, *views), axes = _with_fewer_axes(
            [source, target, *operands.values()], axes
        )
        operands = dict(zip(operands, views, strict=True))
        if source.rank > MAX_RANK:
            _launch_as_rows(job, problem, source, axes, target, result_type, operands, normalizes)
            return

    text = f"{problem} type={source.type} shape={shape_text(source.shape)}"
    text += f" axes={','.join(map(str, axes)) or 'none'}"
    if not normalizes:
        text += " keep_dims=1"
    if job.skips_nan and source.type in FLOATS:
        text += " skip_nan=1"
    if not problem.startswith(("arg", "any", "all")):
        text += f" out_type={result_type}"
    kept = operands.pop("sum", None)
    keys, operands = declare(job, source, operands)
    with ExitStack() as results:
        if kept:
            keys += " keep_sum=1"
            staging = job.through(source.type, kept, must_stage=not kept.is_dense)
            operands["sum"] = results.enter_context(staging)
        job.launch(text + keys, source, target, result_type, operands, may_work_in_place=normalizes)


def _with_fewer_axes(views: list[Tensor], axes: Sizes) -> tuple[list[Tensor], Sizes]:
    shape = views[0].shape
    roles = [(axis in axes, *(v.shape[axis] == 1 for v in views)) for axis in range(len(shape))]
    merged, kinds = merge_axes([view.broadcast(shape) for view in views], roles)
    for i, view in enumerate(merged):
        sizes = zip(view.shape, kinds, strict=True)
        merged[i] = replace(view, shape=tuple(1 if kind[1 + i] else n for n, kind in sizes))
    reduced = tuple(axis for axis, kind in enumerate(kinds) if kind[0])
    if reduced:
        return merged, reduced
    return [view.with_ones_at([0]) for view in merged], (0,)


def _launch_as_rows(
    job: Job,
    problem: str,
    source: Tensor,
    axes: Sizes,
    target: Tensor,
    result_type: str,
    operands: dict[str, Tensor],
    normalizes: bool,
) -> None:
    """Copies a view of too many axes into a matrix, whose rows are what is reduced."""
    order = [axis for axis in range(source.rank) if axis not in axes] + list(axes)
    source, target = source.take(order), target.take(order)
    rows, length = math.prod(source.shape[: -len(axes)]), math.prod(source.shape[-len(axes) :])
    kept = operands.pop("sum", None)
    operands = {
        name: job.copy(view.take(order).broadcast(source.shape), view.type).reshaped((rows, length))
        for name, view in operands.items()
    }
    matrix = job.dense(source, source.type).reshaped((rows, length))
    with job.through(result_type, target, must_stage=True) as staged, ExitStack() as sums:
        if kept:
            staging = job.through(source.type, kept.take(order), must_stage=True)
            operands["sum"] = sums.enter_context(staging).reshaped((rows, length))
        results = staged.reshaped((rows, length if normalizes else 1))
        launch_over(job, problem, matrix, (1,), results, result_type, operands, normalizes)
