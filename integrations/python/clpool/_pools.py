"""Pools, with PyTorch's argument names.

A pool's input has a batch, channels and one to three spatial axes. `layout` is "nchw", with the
channels second, or "nhwc", with them last. A size is one number, or one for each spatial axis; if
those leave only one other axis, the input has no batch. `padding` may also be "same" or
"same_lower". Result types are those of `max`, `min`, `sum` and `mean`. Elements are absent where a
`mask`, which broadcasts to the input, is 0: they never win, and an average does not count them.
"""

from collections.abc import Iterable
from typing import Literal, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from . import _pool_jobs as jobs
from ._arguments import Size, flag, plain_size, whole
from ._call import call
from ._pool_jobs import Window
from ._types import Array, asked_for

Order: TypeAlias = Literal["nchw", "nhwc"]
OutputSize: TypeAlias = SupportsIndex | Iterable[SupportsIndex | None]


def _window(
    layout: Order,
    kernel_size: Size,
    stride: Size | None,
    padding: Size | str,
    dilation: Size = 1,
    ceil_mode: bool = False,
    count_include_pad: bool | None = False,
    divisor_override: int | None = None,
) -> Window:
    return Window(
        str(layout),
        plain_size(kernel_size),
        () if stride is None else plain_size(stride),
        padding if isinstance(padding, str) else plain_size(padding),
        plain_size(dilation),
        flag(ceil_mode),
        # Sizes are PyTorch's way to pad, which counts it. "same" is TensorFlow's, which does not.
        not isinstance(padding, str) if count_include_pad is None else flag(count_include_pad),
        None if divisor_override is None else whole(divisor_override),
    )


def _adaptive(layout: Order, output_size: OutputSize) -> Window:
    if isinstance(output_size, Iterable):
        sizes = tuple(None if size is None else whole(size) for size in output_size)
        return Window(str(layout), output_size=sizes)
    return Window(str(layout), output_size=whole(output_size))


def max_pool(
    input: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    *,
    layout: Order = "nchw",
    out: Array = None,
    mask: Array = None,
) -> Array:
    """Each window's largest element. `return_indices` adds its flat position in its plane."""
    window = _window(layout, kernel_size, stride, padding, dilation, ceil_mode)
    return call(jobs.pool, input, ("max_pool", window, None, flag(return_indices)), out, mask=mask)


def min_pool(
    input: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
    *,
    layout: Order = "nchw",
    out: Array = None,
    mask: Array = None,
) -> Array:
    """Each window's smallest element."""
    window = _window(layout, kernel_size, stride, padding, dilation, ceil_mode)
    return call(jobs.pool, input, ("min_pool", window, None, False), out, mask=mask)


def avg_pool(
    input: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    ceil_mode: bool = False,
    count_include_pad: bool | None = None,
    divisor_override: int | None = None,
    *,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """Each window's mean. With an 8- or 16-bit input's own `dtype`, it is rounded to nearest.

    Unless `count_include_pad` says otherwise, padding given as sizes counts, and "same" does not.
    """
    window = _window(
        layout, kernel_size, stride, padding, 1, ceil_mode, count_include_pad, divisor_override
    )
    return call(jobs.pool, input, ("avg_pool", window, asked_for(dtype), False), out, mask=mask)


def sum_pool(
    input: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    ceil_mode: bool = False,
    *,
    dilation: Size = 1,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """Each window's sum."""
    window = _window(layout, kernel_size, stride, padding, dilation, ceil_mode)
    return call(jobs.pool, input, ("sum_pool", window, asked_for(dtype), False), out, mask=mask)


def adaptive_max_pool(
    input: Array,
    output_size: OutputSize,
    return_indices: bool = False,
    *,
    layout: Order = "nchw",
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The largest elements of windows that give `output_size`, where None keeps a size."""
    settings = ("max_pool", _adaptive(layout, output_size), None, flag(return_indices))
    return call(jobs.pool, input, settings, out, mask=mask)


def adaptive_min_pool(
    input: Array,
    output_size: OutputSize,
    *,
    layout: Order = "nchw",
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The smallest elements of windows that give `output_size`, where None keeps a size."""
    settings = ("min_pool", _adaptive(layout, output_size), None, False)
    return call(jobs.pool, input, settings, out, mask=mask)


def adaptive_avg_pool(
    input: Array,
    output_size: OutputSize,
    *,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The means of windows that give `output_size`, where None keeps a size."""
    settings = ("avg_pool", _adaptive(layout, output_size), asked_for(dtype), False)
    return call(jobs.pool, input, settings, out, mask=mask)


def adaptive_sum_pool(
    input: Array,
    output_size: OutputSize,
    *,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The sums of windows that give `output_size`, where None keeps a size."""
    settings = ("sum_pool", _adaptive(layout, output_size), asked_for(dtype), False)
    return call(jobs.pool, input, settings, out, mask=mask)


def max_unpool(
    input: Array,
    indices: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    output_size: Iterable[SupportsIndex] | None = None,
    *,
    dilation: Size = 1,
    layout: Order = "nchw",
    out: Array = None,
) -> Array:
    """Puts each value where its index from `max_pool` points, and zeros elsewhere."""
    window = _window(layout, kernel_size, stride, padding, dilation)
    sizes = None if output_size is None else tuple(map(whole, output_size))
    return call(jobs.unpool, input, (window, sizes), out, indices=indices)


def max_pool_grad(
    grad_output: Array,
    indices: Array,
    input_shape: Iterable[SupportsIndex],
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
    *,
    layout: Order = "nchw",
    out: Array = None,
) -> Array:
    """The gradient for the input of a `max_pool`, from its result's gradient and its indices."""
    window = _window(layout, kernel_size, stride, padding, dilation, ceil_mode)
    settings = ("max_pool_grad", window, tuple(map(whole, input_shape)))
    return call(jobs.go_back, grad_output, settings, out, indices=indices)


def avg_pool_grad(
    grad_output: Array,
    input_shape: Iterable[SupportsIndex],
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size | str = 0,
    ceil_mode: bool = False,
    count_include_pad: bool | None = None,
    divisor_override: int | None = None,
    *,
    layout: Order = "nchw",
    out: Array = None,
) -> Array:
    """The gradient for the input of an `avg_pool`, from its result's gradient."""
    window = _window(
        layout, kernel_size, stride, padding, 1, ceil_mode, count_include_pad, divisor_override
    )
    settings = ("avg_pool_grad", window, tuple(map(whole, input_shape)))
    return call(jobs.go_back, grad_output, settings, out)
