"""Normalizations. Each maps every element with the statistics of its row along `axis`.

The result has the input's shape, and `out` may be the input itself. Integers are converted to the
type of their mean first. A weight, a bias, a residual or a shift is used in its own float type.
"""

from typing import SupportsIndex

from numpy.typing import DTypeLike

from ._arguments import Axis, PlainAxis, plain_axis, real, whole
from ._axes import launch_over, resolve
from ._call import call
from ._job import OPERANDS, Job
from ._operands import float_operand, mask_of
from ._pools import Order
from ._tensor import Sizes, Tensor
from ._types import FLOATS, Array, asked_for, require_floats


def _prepare(
    job: Job, x: Tensor, op: str, dtype: str | None, operand_axes: Sizes
) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
    """The input as floats, the result, and the operands, all of one rank."""
    type = dtype or job.float_for(x.type)
    target = job.result(type, x.shape)
    require_floats(op, type, target.type)
    operands = mask_of(job, x.shape)
    for name in OPERANDS:
        if name in job.given and name not in operands:
            axes = tuple(range(x.rank)) if name == "residual" else operand_axes
            operands[name] = float_operand(job, name, x, axes)
    x = x if x.type in FLOATS else job.copy(x, "f64" if type == "f64" else "f32")
    return x, target, operands


def _normalize(
    job: Job, x: Tensor, problem: str, axis: PlainAxis, dtype: str | None, keep_sum: bool = False
) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    x, target, operands = _prepare(job, x, problem.split()[0], dtype, axes)
    if keep_sum:
        operands["sum"] = job.result(x.type, x.shape)
    launch_over(job, problem, x, axes, target, dtype or target.type, operands, normalizes=True)


def _normalize_groups(
    job: Job, x: Tensor, groups: int | None, layout: str, dtype: str | None, eps: float
) -> None:
    """A layer norm over each group's channels and pixels. None makes each channel a group."""
    name, least_rank = ("instance_norm", 3) if groups is None else ("group_norm", 2)
    if layout not in ("nchw", "nhwc"):
        raise ValueError(f"layout must be 'nchw' or 'nhwc', not {layout!r}")
    if x.rank < least_rank:
        raise ValueError(f"{name} takes {least_rank} axes or more, but the input has {x.rank}")
    channel_axis = 1 if layout == "nchw" else x.rank - 1
    channels = x.shape[channel_axis]
    if groups is not None and (groups < 1 or channels % groups):
        raise ValueError(f"num_groups must divide the {channels} channels, and is {groups}")
    x, target, operands = _prepare(job, x, name, dtype, (channel_axis,))
    if groups is not None:
        x, target = x.split(channel_axis, groups), target.split(channel_axis, groups)
        operands = {key: each.split(channel_axis, groups) for key, each in operands.items()}
    axes = tuple(axis for axis in range(1, x.rank) if axis != channel_axis)
    problem = f"layer_norm eps={eps!r}"
    launch_over(job, problem, x, axes, target, dtype or target.type, operands, normalizes=True)


def softmax(
    x: Array,
    axis: Axis = -1,
    *,
    beta: float = 1.0,
    bias: Array = None,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """exp(t) / sum(exp(t)), without overflow, where t is beta * x + bias.

    Where `mask` is 0 or `bias` is -inf, x is left out and gives 0.
    """
    settings = (f"softmax beta={real(beta)!r}", plain_axis(axis), asked_for(dtype))
    return call(_normalize, x, settings, out, mask=mask, bias=bias)


def log_softmax(
    x: Array,
    axis: Axis = -1,
    *,
    beta: float = 1.0,
    bias: Array = None,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """t - log(sum(exp(t))), without overflow, where t is beta * x + bias.

    Where `mask` is 0 or `bias` is -inf, x is left out and gives -inf.
    """
    settings = (f"log_softmax beta={real(beta)!r}", plain_axis(axis), asked_for(dtype))
    return call(_normalize, x, settings, out, mask=mask, bias=bias)


def layer_norm(
    x: Array,
    axis: Axis = -1,
    *,
    weight: Array = None,
    bias: Array = None,
    residual: Array = None,
    shift: Array = None,
    keep_sum: bool = False,
    eps: float = 1e-5,
    dtype: DTypeLike | None = None,
    out: Array = None,
) -> Array:
    """(s - mean) / sqrt(var + eps) * weight + bias, where s is x + residual + shift in x's type.

    A weight, a bias or a shift has the sizes of the axes, in order, or else broadcasts to the
    input, as a residual does. With `keep_sum`, the result is a pair whose second is s.
    """
    settings = (f"layer_norm eps={real(eps)!r}", plain_axis(axis), asked_for(dtype), bool(keep_sum))
    return call(
        _normalize, x, settings, out, weight=weight, bias=bias, residual=residual, shift=shift
    )


def group_norm(
    input: Array,
    num_groups: SupportsIndex,
    weight: Array = None,
    bias: Array = None,
    eps: float = 1e-5,
    *,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
) -> Array:
    """A `layer_norm` of each group of neighbouring channels, in each item of the batch.

    The weight and the bias have a value for each channel, or else broadcast to the input.
    """
    settings = (whole(num_groups), str(layout), asked_for(dtype), real(eps))
    return call(_normalize_groups, input, settings, out, weight=weight, bias=bias)


def instance_norm(
    input: Array,
    *,
    weight: Array = None,
    bias: Array = None,
    eps: float = 1e-5,
    layout: Order = "nchw",
    dtype: DTypeLike | None = None,
    out: Array = None,
) -> Array:
    """A `group_norm` in which each channel is a group."""
    settings = (None, str(layout), asked_for(dtype), real(eps))
    return call(_normalize_groups, input, settings, out, weight=weight, bias=bias)


def rms_norm(
    x: Array,
    axis: Axis = -1,
    *,
    weight: Array = None,
    residual: Array = None,
    shift: Array = None,
    keep_sum: bool = False,
    eps: float = 1e-5,
    dtype: DTypeLike | None = None,
    out: Array = None,
) -> Array:
    """s / sqrt(mean(s * s) + eps) * weight, with s and the keywords as for `layer_norm`."""
    settings = (f"rms_norm eps={real(eps)!r}", plain_axis(axis), asked_for(dtype), bool(keep_sum))
    return call(_normalize, x, settings, out, weight=weight, residual=residual, shift=shift)


def l2_normalize(
    x: Array,
    axis: Axis = -1,
    *,
    eps: float = 1e-12,
    dtype: DTypeLike | None = None,
    out: Array = None,
) -> Array:
    """x / max(sqrt(sum(x * x)), eps)."""
    settings = (f"l2_normalize eps={real(eps)!r}", plain_axis(axis), asked_for(dtype))
    return call(_normalize, x, settings, out)
