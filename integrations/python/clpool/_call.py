"""The path of every call: find the arrays' kind, find or build the job, and run it."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from ._arrays import kind_of
from ._arrays.kind import Held, Kind
from ._job import Job
from ._steps import remember
from ._types import Array

MAX_JOBS = 256


class WithGaps(NamedTuple):
    """An input whose NaNs are absent."""

    array: Array


def call(
    build: Callable[..., None],
    x: Array,
    settings: tuple[Hashable, ...],
    out: Array = None,
    **operands: Array,
) -> Any:
    """`build(job, input, *settings)` fills in a job. The settings must be plain values."""
    if has_gaps := type(x) is WithGaps:
        x = x.array
    kind = kind_of(x)
    source, context, queue = kind.open(x)
    held = {"input": source}
    for name, operand in kind.operands_beside(x, operands).items():
        if operand is not None:
            held[name] = kind.take_operand(name, operand, context)
    overlap = "apart"
    if out is not None:
        target = kind.take_out(out)
        overlap = _overlap(kind, target, held)
        held["out"] = target

    # A plan's scratch makes its runs take turns, so each queue has plans of its own.
    layouts = tuple([(name, each.layout) for name, each in held.items()])
    key = (build, settings, has_gaps, kind, queue, overlap, layouts)
    job = context.jobs.pop(key, None)
    if job is None:
        job = Job(context, dict(layouts), overlap, kind, has_gaps)
        build(job, job.given["input"], *settings)
        del job.context  # a cycle would keep an evicted context, and the caller's, alive
    remember(context.jobs, key, job, MAX_JOBS)

    if job.warning:
        warnings.warn(job.warning, RuntimeWarning, stacklevel=3)
    results = kind.execute(job, context, queue, held)
    return results[0] if len(results) == 1 else tuple(results)


def _overlap(kind: Kind, out: Held, read: dict[str, Held]) -> str:
    met = [name for name, each in read.items() if kind.may_overlap(out, each)]
    if not met:
        return "apart"
    source = read["input"]
    is_same = out.layout == source.layout and kind.start(out) == kind.start(source)
    return "same" if met == ["input"] and is_same else "partly"
