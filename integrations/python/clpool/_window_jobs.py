"""How blocks and moving windows become pools, with several passes for more axes than one takes."""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

from ._arguments import PlainAxis, PlainSize
from ._axes import resolve
from ._job import Job, Support, shape_text
from ._operands import broadcast, declare, mask_of, presence
from ._pool_jobs import launch_pool, result_type, truncates_codes, types_of
from ._tensor import Sizes, Tensor, merge_axes
from ._types import FLOATS

# A pool reads each plane again for every window that holds it, so a deeper one gets its own pass.
_MOST_OVERLAP_IN_DEPTH = 3


class Span(NamedTuple):
    """The windows along one axis."""

    kernel: int = 1
    stride: int = 1
    before: int = 0
    after: int = 0


Spans: TypeAlias = dict[int, Span]
Mask: TypeAlias = dict[str, Tensor]


def _pooled(shape: Sizes, spans: Spans) -> Sizes:
    return tuple(-(-n // spans.get(axis, Span()).stride) for axis, n in enumerate(shape))


def _as_pool(views: list[Tensor], spans: Spans) -> tuple[list[Tensor], Spans] | None:
    """Views of one shape, and their spans, with a batch first and channels last, if they fit."""
    views, roles = merge_axes(views, [i if i in spans else -1 for i in range(views[0].rank)])
    spatial: list[int | None] = list(range(len(roles)))
    batch = spatial.pop(0) if len(spatial) > 1 and roles[0] < 0 else None
    channels = spatial.pop() if len(spatial) > 1 and roles[-1] < 0 else None
    order = [batch, *(spatial or [None]), channels]
    placed = {at: spans[roles[i]] for at, i in enumerate(order) if i is not None and roles[i] >= 0}
    depth = placed.get(1, Span()) if len(spatial) == 3 else Span()
    if len(spatial) > 3 or depth.kernel > _MOST_OVERLAP_IN_DEPTH * depth.stride:
        return None
    return [view.take(order) for view in views], placed


def _with_mask(x: Tensor, mask: Mask) -> list[Tensor]:
    return [x, *(each.broadcast(x.shape) for each in mask.values())]


def _next_pass(x: Tensor, mask: Mask, spans: Spans) -> Spans:
    """As many of the spans as one pool takes."""
    taken: Spans = {}
    for axis in sorted(spans, reverse=True):
        if _as_pool(_with_mask(x, mask), taken | {axis: spans[axis]}):
            taken[axis] = spans[axis]
    return taken


def _launch(
    job: Job, problem: str, x: Tensor, mask: Mask, spans: Spans, target: Tensor, type: str
) -> None:
    fit = _as_pool([replace(target, shape=x.shape), *_with_mask(x, mask)], spans)
    if fit is None:
        with job.through(target.type, target, must_stage=True) as dense:
            _launch(job, problem, x, mask, spans, dense, type)
        return
    (target, x, *masks), spans = fit
    each = [spans.get(axis, Span()) for axis in range(1, x.rank - 1)]
    kernel, stride, before, after = map(shape_text, zip(*each, strict=True))
    key, operands = declare(job, x, {"mask": broadcast("mask", masks[0], x.shape)} if masks else {})
    problem += f" shape={shape_text(x.shape)} kernel={kernel} stride={stride}"
    problem += f" pad={before},{after} ceil=1{key}"
    launch_pool(job, problem, x, replace(target, shape=_pooled(x.shape, spans)), type, operands)


def _type_between(job: Job, op: str, x: Tensor, type: str) -> str:
    if op == "avg_pool":
        return "f64" if "f64" in (x.type, type) else "f32"
    if op == "sum_pool":
        return job.context.default_float if type in FLOATS or x.type in FLOATS else "s64"
    return x.type


def _mean_of_sums(job: Job, x: Tensor, mask: Mask, spans: Spans, target: Tensor, type: str) -> None:
    types_of("avg_pool", x.type, type)
    if type not in FLOATS:
        function = "nearest_quotient"
    else:
        function = "quotient" if truncates_codes("", x, target) else "divide"
    working = job.context.default_float if function == "divide" else "s64"
    sums, counts = (job.temporary(working, target.shape) for _ in range(2))
    _fold(job, "sum_pool", x, mask, spans, sums, working)
    _fold(job, "sum_pool", *presence(job, x, mask), spans, counts, working)
    job.convert(sums, target, function, 0, counts)


def _fold(
    job: Job, op: str, x: Tensor, mask: Mask, spans: Spans, target: Tensor, type: str
) -> None:
    skips_nan = job.skips_nan and x.type in FLOATS
    if not (_next_pass(x, mask, spans) or (not spans and _as_pool(_with_mask(x, mask), {}))):
        mask = {name: job.dense(each.broadcast(x.shape), "bool") for name, each in mask.items()}
        x = job.dense(x, x.type)
    while (now := _next_pass(x, mask, spans)) != spans:
        # A mean of means is right only where each has as many elements, and none is rounded whole.
        if op == "avg_pool" and (mask or skips_nan or not {type, target.type} <= {*FLOATS}):
            _mean_of_sums(job, x, mask, spans, target, type)
            return
        between = job.temporary(_type_between(job, op, x, type), _pooled(x.shape, now))
        _launch(job, op + " skip_nan=1" * skips_nan, x, mask, now, between, between.type)
        x, mask, spans = between, {}, {axis: spans[axis] for axis in spans.keys() - now}
        skips_nan &= op != "sum_pool"  # whose NaNs now come from infinities
    _launch(job, op + " skip_nan=1" * skips_nan, x, mask, spans, target, type)


def _reduce_spans(job: Job, op: str, x: Tensor, spans: Spans, dtype: str | None) -> None:
    spans = {axis: span for axis, span in spans.items() if span.kernel > 1}
    type = result_type(job, op, x, dtype)
    target = job.result(type, _pooled(x.shape, spans))
    mask = mask_of(job, x.shape)
    if x.size:
        _fold(job, op, x, mask, spans, target, type)


def _sizes(name: str, size: PlainSize, count: int) -> Sizes:
    sizes = size if isinstance(size, tuple) else (size,) * count
    if len(sizes) != count:
        raise ValueError(f"{name} has {len(sizes)} sizes, but there are {count} axes")
    if any(each < 1 for each in sizes):
        raise ValueError(f"{name} must be at least 1, not {size}")
    return sizes


def blocks(job: Job, x: Tensor, op: str, block_size: PlainSize, dtype: str | None) -> None:
    sizes = map(min, _sizes("block_size", block_size, x.rank), x.shape)
    job.support = Support(blocks, ("max_pool", block_size, None))
    _reduce_spans(job, op, x, {axis: Span(n, n) for axis, n in enumerate(sizes)}, dtype)


def moving(
    job: Job, x: Tensor, op: str, size: PlainSize, axis: PlainAxis, center: bool, dtype: str | None
) -> None:
    axes = resolve(axis, x.rank)
    if isinstance(axis, tuple):
        axes = tuple(each % x.rank for each in axis)  # in the order of their sizes
    spans = {}
    for each, n in zip(axes, _sizes("size", size, len(axes)), strict=True):
        reach = (n // 2, (n - 1) // 2) if center else (n - 1, 0)
        before, after = (min(side, x.shape[each] - 1) for side in reach)
        spans[each] = Span(before + 1 + after, 1, before, after)
    job.support = Support(moving, ("max_pool", size, axis, center, None))
    _reduce_spans(job, op, x, spans, dtype)
