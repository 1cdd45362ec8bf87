"""Blocks and moving windows, over any axes of a plain array.

`func` is "mean", "sum", "max" or "min", or one of those after "nan", or NumPy's function of that
name. Only the elements inside the array count, less those where a `mask` is 0.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from . import _window_jobs as jobs
from ._arguments import Axis, Size, flag, plain_axis, plain_size
from ._call import WithGaps, call
from ._types import Array, asked_for

Func: TypeAlias = str | Callable[..., Any]

_POOLS = {"mean": "avg_pool", "sum": "sum_pool", "max": "max_pool", "min": "min_pool"}


def _pool_and_input(func: Func, x: Array) -> tuple[str, Array]:
    name = func if isinstance(func, str) else getattr(func, "__name__", "")
    op = _POOLS.get({"amax": "max", "amin": "min"}.get(name, name.removeprefix("nan")))
    if op is None:
        raise ValueError(
            f"func must be one of {', '.join(_POOLS)} or their nan forms, not {func!r}"
        )
    return op, WithGaps(x) if name.startswith("nan") else x


def block_reduce(
    x: Array,
    block_size: Size,
    func: Func,
    *,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """Bins an array: the "mean", "sum", "max" or "min" of each block, or "nanmean" and so on.

    `block_size` is one size, or one for each axis. Blocks at the far edges may be smaller, and
    only their own elements count.
    """
    op, x = _pool_and_input(func, x)
    return call(jobs.blocks, x, (op, plain_size(block_size), asked_for(dtype)), out, mask=mask)


def window_reduce(
    x: Array,
    size: Size,
    func: Func,
    center: bool = True,
    *,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The "mean", "sum", "max" or "min" of a window at each element, or "nanmean" and so on.

    `size` is one size, or one for each axis in `axis`, which by default has them all. A window
    starts `size // 2` before its element, or ends at it without `center`. Near an edge, only the
    elements inside the array count.
    """
    op, x = _pool_and_input(func, x)
    settings = (op, plain_size(size), plain_axis(axis), flag(center), asked_for(dtype))
    return call(jobs.moving, x, settings, out, mask=mask)
