"""Running any problem from its text."""

from contextlib import ExitStack

import numpy as np

from . import _core
from ._call import call
from ._job import OPERANDS, Job, shape_text
from ._operands import broadcast, float_type, given_mask, indices_for
from ._tensor import Sizes, Tensor
from ._types import FLOATS, INTEGERS, NUMPY_NAMES, Array

_PLACEMENT_KEYS = ("in_strides", "out_strides", "in_pitch", "out_pitch")
_IN_PLACE = ("softmax", "log_softmax", "layer_norm", "rms_norm", "l2_normalize", "cumsum")


def _completed(job: Job, x: Tensor, problem: str) -> str:
    """The problem, with the type and the shape of each float operand where it states none."""
    written = problem.lower()
    for name in filter(job.given.__contains__, OPERANDS):
        # Described anew, since a shift's default shape is the weight's.
        _, tensors = _core.describe(problem, x.type, x.shape)
        if name not in tensors or tensors[name][0] not in FLOATS:
            continue
        type, shape, _ = tensors[name]
        given = job.given[name]
        if f"{name}_type" not in written:
            problem += f" {name}_type={float_type(job, name, x)}"
        elif given.type != type:
            held, needed = NUMPY_NAMES[given.type], NUMPY_NAMES[type]
            raise TypeError(f"{name} holds {held}, but this problem needs {needed}")
        if f"{name}_shape" not in written and given.shape != shape:
            full = broadcast(name, given, x.shape, f"is not {shape} and ")
            problem += f" {name}_shape={shape_text(full.shape)}"
            job.given[name] = full
    return problem


def _operand(job: Job, x: Tensor, name: str, type: str, shape: Sizes) -> Tensor:
    if type in INTEGERS:
        return indices_for(job, x, type)
    given = given_mask(job) if type == "bool" else job.given[name]
    if given.shape != shape:
        raise ValueError(f"{name} has the shape {given.shape}, but this problem needs {shape}")
    return job.dense(given, type)


def _run(job: Job, x: Tensor, problem: str) -> None:
    text, tensors = _core.describe(_completed(job, x, problem), x.type, x.shape)
    (_, input_shape, _), (type, shape, _) = tensors.pop("input"), tensors.pop("output")
    if x.shape != input_shape:
        raise ValueError(f"the problem reads the shape {input_shape}, but the input's is {x.shape}")
    op = text.split()[0]
    for key in _PLACEMENT_KEYS:
        if f" {key}=" in text:
            raise ValueError(f"leave out '{key}', and pass a view: arrays carry their own strides")
    read = {name for name, (_, _, is_written) in tensors.items() if not is_written}
    for name in sorted(read ^ job.given.keys() - {"input", "out"}):
        verb = "needs the" if name in read else "has no key for an"
        raise ValueError(f"this {op} problem {verb} operand {name}")

    target = job.result(type, shape)
    with ExitStack() as results:
        operands = {
            name: results.enter_context(job.through(its_type, job.result(its_type, its_shape)))
            if is_written
            else _operand(job, x, name, its_type, its_shape)
            for name, (its_type, its_shape, is_written) in tensors.items()
        }
        job.launch(text, x, target, type, operands, may_work_in_place=op in _IN_PLACE)


def run(problem: str, x: Array, *, out: Array = None, **operands: Array) -> Array:
    """Runs a problem in clpool's own language, such as "lp_pool kernel=3 stride=2 p=4".

    The text may leave out `type` and `shape`. Without `type`, sums and products of plain integers
    give 64 bits. Each operand is a keyword, such as `mask`. With `indices=1` or `keep_sum=1`, the
    result is a pair whose second is the indices or the sum.
    """
    if not isinstance(problem, str):
        raise TypeError(f"the problem must be a string, not {type(problem)}")
    for name in operands:
        if name not in OPERANDS:
            raise TypeError(f"there is no operand {name!r}: there are {', '.join(OPERANDS)}")
    if np.ma.is_masked(x):
        raise TypeError("give the problem a mask key, and pass x.data with mask=~x.mask")
    return call(_run, x, (problem,), out, **operands)
