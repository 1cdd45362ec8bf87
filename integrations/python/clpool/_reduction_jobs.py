"""How each reduction becomes a job, with NumPy's result types and errors."""

import math
from dataclasses import replace

from ._arguments import PlainAxis
from ._axes import launch_over, resolve
from ._job import Job, Support
from ._operands import mask_of, presence
from ._tensor import Sizes, Tensor, merge_axes
from ._types import FLOATS, INTEGERS, NUMPY_NAMES, SIZES, promoted, require_floats, widened


def support_over(axes: Sizes, keepdims: bool) -> Support:
    return Support(truth, ("any", axes, keepdims))


def result_over(job: Job, x: Tensor, axes: Sizes, keepdims: bool, type: str) -> Tensor:
    """The result's tensor, seen with the input's rank."""
    job.support = support_over(axes, keepdims)
    if keepdims:
        return job.result(type, tuple(1 if i in axes else n for i, n in enumerate(x.shape)))
    shape = tuple(n for i, n in enumerate(x.shape) if i not in axes)
    return job.result(type, shape).with_ones_at(axes)


def count_of(x: Tensor, axes: Sizes) -> int:
    return math.prod(x.shape[axis] for axis in axes)


def _reduce(job: Job, problem: str, x: Tensor, axes: Sizes, target: Tensor, type: str) -> None:
    """Reduces a tensor of the input's shape, less what the call's mask leaves out."""
    launch_over(job, problem, x, axes, target, type, mask_of(job, x.shape))


def _counts(job: Job, x: Tensor, axes: Sizes, like: Tensor) -> Tensor:
    """How many elements are present behind each result."""
    counts = job.temporary(like.type, like.shape)
    present, mask = presence(job, x, mask_of(job, x.shape))
    launch_over(job, "sum", present, axes, counts, counts.type, mask)
    return counts


def _test(job: Job, op: str, x: Tensor, axes: Sizes, target: Tensor) -> None:
    """Any or all. Where it can, it reduces the numbers as they are, and tests the results."""
    if SIZES[x.type] == 1:
        _reduce(job, op, x.read_as("bool"), axes, target, "bool")
        return
    if op == "all" and x.type in FLOATS:
        # The bits of 0 are the least unsigned integer, and those of -0 the least signed one.
        x, least = job.cast(x, x.type), []
        for type in (f"{sign}{8 * SIZES[x.type]}" for sign in "us"):
            least.append(job.temporary(type, target.shape))
            _reduce(job, "min", x.read_as(type), axes, least[-1], type)
        with job.through("bool", target) as truths:
            job.convert(least[0], truths, "neither_zero", 0, least[1])
        return
    if x.type in FLOATS:
        op, type = "l1", "f64" if x.type == "f64" else "f32"
    else:
        op, type = "max" if op == "any" else "min", f"u{8 * SIZES[x.type]}"
        x = job.cast(x, x.type).read_as(type)
    with job.through("bool", target) as truths:
        _reduce(job, op, x, axes, truths, type)


def _accumulate(job: Job, op: str, x: Tensor, axes: Sizes, target: Tensor, type: str) -> None:
    if type not in FLOATS and x.type in FLOATS:
        x = job.copy(x, type, "replace_nan" if job.skips_nan else "copy", float(op == "prod"))
    if type == "bool":
        _test(job, "any" if op == "sum" else "all", x, axes, target)
        return
    # The library's narrow integers saturate, and NumPy's wrap.
    working = "s32" if type not in FLOATS and SIZES[type] < 4 else type
    with job.through(type, target) as total:
        _reduce(job, op, x, axes, total, working)


def sum_type(job: Job, x: Tensor, dtype: str | None) -> str:
    """The type that NumPy adds in."""
    if dtype or not job.out:
        return dtype or job.total_for(x.type)
    type = job.out.type if job.out.type in FLOATS else promoted(x.type, job.out.type)
    return job.context.default_float if type == "f64" and job.out.type != "f64" else type


def sum_or_product(
    job: Job, x: Tensor, op: str, axis: PlainAxis, keepdims: bool, dtype: str | None
) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    type = sum_type(job, x, dtype)
    _accumulate(job, op, x, axes, result_over(job, x, axes, keepdims, type), type)


def _whole_mean(job: Job, x: Tensor, axes: Sizes, target: Tensor) -> None:
    """The mean cut towards zero, in integers: a rounded quotient may fall just short of it."""
    if x.type not in FLOATS:
        x = job.cast(x, "u8") if x.type == "bool" else x
        # The library refuses an integer mean of nothing, where NumPy only warns.
        _reduce(job, "mean round=zero" if count_of(x, axes) else "sum", x, axes, target, x.type)
        return
    total = job.temporary("f64" if x.type == "f64" else "f32", target.shape)
    _reduce(job, "sum", x, axes, total, total.type)
    counts = _counts(job, x, axes, replace(total, type="s64")) if "mask" in job.given else None
    whole = job.cast(total, widened(target.type))
    job.convert(whole, target, "quotient", count_of(x, axes), counts)


def mean(job: Job, x: Tensor, axis: PlainAxis, keepdims: bool, dtype: str | None) -> None:
    axes = resolve(axis, x.rank)
    type = dtype or job.float_result(x.type)
    target = result_over(job, x, axes, keepdims, type)
    if not count_of(x, axes):
        job.warning = "Mean of empty slice"
    if job.skips_nan:
        require_floats("nanmean", type, target.type)
    if type == "bool" or (type in INTEGERS and x.type in FLOATS):
        x = job.cast(x, type)
    if target.type in INTEGERS:
        _whole_mean(job, x, axes, target)
    else:
        type = type if type in FLOATS else job.float_result(x.type)
        _reduce(job, "mean", x, axes, target, type)


def spread(
    job: Job,
    x: Tensor,
    op: str,
    axis: PlainAxis,
    keepdims: bool,
    dtype: str | None,
    correction: float,
) -> None:
    axes = resolve(axis, x.rank)
    type = dtype or job.float_result(x.type)
    target = result_over(job, x, axes, keepdims, type)
    require_floats(op, type, target.type if op == "std" or job.skips_nan else type)
    count = count_of(x, axes)
    if correction >= count:
        job.warning = "Degrees of freedom <= 0 for slice"
    if correction >= 1:
        job.support = Support(sum_or_product, ("sum", axes, keepdims, None), correction)
    correction = max(min(correction, count), -1e30)  # a NaN stays, and the library refuses it
    # With too few elements, NumPy's nanvar is NaN where its var is infinite.
    if correction < 0 or (correction >= 2 and job.skips_nan):
        uncorrected = job.temporary("f32" if SIZES[type] == 2 else type, target.shape)
        _reduce(job, op, x, axes, uncorrected, uncorrected.type)
        counts = _counts(job, x, axes, uncorrected)
        job.convert(uncorrected, target, f"corrected_{op}", correction, counts)
    else:
        _reduce(job, f"{op} correction={correction!r}", x, axes, target, type)


def _require_elements(op: str, x: Tensor, axes: Sizes) -> None:
    if not count_of(x, axes):
        raise ValueError(f"{op} of a zero-size array: an axis to reduce has no elements")


def extreme(job: Job, x: Tensor, op: str, axis: PlainAxis, keepdims: bool) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    target = result_over(job, x, axes, keepdims, x.type)
    if "mask" not in job.given:
        _require_elements(op, x, axes)
    if x.type == "bool":
        op = "any" if op == "max" else "all"
    _reduce(job, op, x, axes, target, x.type)


def flattened(job: Job, tensors: list[Tensor]) -> list[Tensor]:
    """Each in row order, along one axis."""
    views = [merge_axes([each], [None] * each.rank)[0][0] for each in tensors]
    return [
        view if view.rank == 1 else job.dense(view, view.type).reshaped((view.size,))
        for view in views
    ]


def position(job: Job, x: Tensor, op: str, axis: int | None, keepdims: bool) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    _require_elements(op, x, axes)
    if job.out and promoted(job.out.type, "s64") != "s64":
        raise TypeError(f"out cannot hold positions: it is {NUMPY_NAMES[job.out.type]}")
    type = job.index_type
    target = result_over(job, x, axes, keepdims, type)
    mask = mask_of(job, x.shape)
    job.all_nan_is_an_error = job.skips_nan and not mask
    if len(axes) != 1:
        x, *flat = flattened(job, [x, *(each.broadcast(x.shape) for each in mask.values())])
        axes, target, mask = (0,), target.take([None]), dict(zip(mask, flat, strict=True))
    x = x.read_as("u8") if x.type == "bool" else x
    launch_over(job, f"{op} index_type={type}", x, axes, target, type, mask)


def truth(job: Job, x: Tensor, op: str, axis: PlainAxis, keepdims: bool) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    _test(job, op, x, axes, result_over(job, x, axes, keepdims, "bool"))


def _real_result(
    job: Job, x: Tensor, axes: Sizes, keepdims: bool, dtype: str | None
) -> tuple[Tensor, str]:
    type = dtype or job.float_result(x.type)
    if type not in FLOATS:
        raise TypeError(f"dtype must be a float, not {NUMPY_NAMES[type]}")
    return result_over(job, x, axes, keepdims, type), type


def log_sum_exp(job: Job, x: Tensor, axis: PlainAxis, keepdims: bool, dtype: str | None) -> None:
    axes = resolve(axis, x.rank, scalar_has_an_axis=True)
    _reduce(job, "log_sum_exp", x, axes, *_real_result(job, x, axes, keepdims, dtype))


def _extreme_magnitude(job: Job, order: float) -> str:
    """The operator. Where a mask leaves nothing, the largest magnitude is 0."""
    return "min" if order < 0 else "max clamp=0,inf" if "mask" in job.given else "max"


def _scaled_norm(
    job: Job, x: Tensor, axes: Sizes, target: Tensor, working: str, order: float
) -> None:
    """Measures each magnitude against the one with the largest power, so no power overflows."""
    if abs(order) < 1 and job.context.device.has_doubles:
        working = "f64"  # the root magnifies each rounding by 1 / order
    # No result changes past these limits, and float32 holds them.
    order = math.copysign(min(max(abs(order), 1e-30), 1e30), order)
    terms = job.copy(x, working, "magnitude")
    scale, total = (job.temporary(working, target.shape) for _ in range(2))
    _reduce(job, _extreme_magnitude(job, order), terms, axes, scale, working)
    job.convert(terms, terms, "relative_power", order, scale.broadcast(x.shape))
    _reduce(job, "sum", terms, axes, total, working)
    job.convert(total, target, "scaled_root", order, scale)


def norm(
    job: Job, x: Tensor, axis: PlainAxis, keepdims: bool, dtype: str | None, order: float
) -> None:
    axes = resolve(axis, x.rank)
    target, type = _real_result(job, x, axes, keepdims, dtype)
    working = "f64" if "f64" in (x.type, type) else "f32"
    if order in (1, 2) or (order > 0 and not count_of(x, axes)):
        _reduce(job, "l2" if order == 2 else "l1", x, axes, target, type)
    elif order == 0:
        _reduce(job, "sum", job.cast(x, "bool"), axes, target, type)
    elif math.isinf(order):
        _require_elements("vector_norm", x, axes)
        magnitudes = job.copy(x, working, "magnitude")
        _reduce(job, _extreme_magnitude(job, order), magnitudes, axes, target, type)
    else:
        _scaled_norm(job, x, axes, target, working, order)
