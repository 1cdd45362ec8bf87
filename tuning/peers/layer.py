"""A problem as clpool resolved it, and the ways of stating it that peers understand."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from peers.survey import SELECTING


class Window(NamedTuple):
    """One spatial axis of a pool."""

    input: int
    output: int
    kernel: int
    stride: int
    before: int = 0
    after: int = 0

    @classmethod
    def whole(cls, size: int) -> "Window":
        return cls(size, 1, size, size)


@dataclass(frozen=True)
class Pool:
    op: str
    batch: int
    channels: int
    windows: tuple[Window, ...]
    channels_last: bool = True

    def _shape(self, spatial: list[int]) -> tuple[int, ...]:
        if self.channels_last:
            return (self.batch, *spatial, self.channels)
        return (self.batch, self.channels, *spatial)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape([window.input for window in self.windows])

    @property
    def output_shape(self) -> tuple[int, ...]:
        return self._shape([window.output for window in self.windows])

    def with_a_height(self) -> "Pool":
        """A pool along a line as one over an image of one row, for libraries that favour those."""
        rows = (Window.whole(1),) if len(self.windows) == 1 else ()
        return replace(self, windows=rows + self.windows)


def channels_second(shape: tuple[int, ...], channels_last: bool) -> tuple[list[int], list[int]]:
    """A dense tensor's sizes and strides in the order that oneDNN, cuDNN and PyTorch list them."""
    rank = len(shape)
    order = [0, rank - 1, *range(1, rank - 1)] if channels_last else range(rank)
    return [shape[axis] for axis in order], [prod(shape[axis + 1 :]) for axis in order]


@dataclass(frozen=True)
class Reduction:
    op: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    @property
    def output_shape(self) -> tuple[int, ...]:
        return tuple(1 if axis in self.axes else size for axis, size in enumerate(self.shape))


class GroupNorm(NamedTuple):
    """A layer norm of each group of neighbouring channels, with operands for each channel."""

    shape: tuple[int, int, int]  # the batch, channels and pixels
    groups: int


POOL_OF = {"mean": "avg_pool", "max": "max_pool"}
REDUCTION_OF = {pool: reduction for reduction, pool in POOL_OF.items()}


class Layer:
    def __init__(self, name: str, problem: str, facts: dict[str, Any]) -> None:
        self.name = name
        self.problem = problem
        self.op: str = facts["op"]
        self.type: str = facts["type"]
        self.output_type: str = facts["output_type"]
        self.shape: tuple[int, ...] = tuple(facts["shape"])
        self.output_shape: tuple[int, ...] = tuple(facts["output_shape"])
        self.input_bytes: int = facts["input_bytes"]
        self.traffic: int = facts["traffic"]  # input plus output, in bytes
        # What the problem has besides an operator, a shape, and windows or axes.
        self.options: frozenset[str] = frozenset(facts["options"])
        self.p: float = facts["p"]
        self.correction: float = facts["correction"]
        self.eps: float = facts["eps"]
        self.q: float = facts["q"]
        self.beta: float = facts["beta"]
        self.goes_back: bool = facts["goes_back"]
        # The shape and type of each tensor that is read. A Rig puts their values in `operands`.
        self.inputs: dict[str, dict[str, Any]] = facts["inputs"]
        self.operands: dict[str, np.ndarray] = {}
        self._normalizes: bool = facts["normalizes"]
        self._channels_last: bool = facts["channels_last"]
        self._windows = tuple(Window(*window) for window in facts["windows"])
        self._axes = tuple(axis for axis in range(len(self.shape)) if facts["axes"] >> axis & 1)

    @property
    def normalized_axis(self) -> int | None:
        """The axis of a normalization that has only one."""
        is_simple = self._normalizes and len(self._axes) == 1 and not self.options
        return self._axes[0] if is_simple else None

    @property
    def is_fused_over_rows(self) -> bool:
        """Whether it is a fused layer over its last axis, with operands of its own type."""
        is_last = tuple(self._axes) == (len(self.shape) - 1,)
        is_softmax = self.op.endswith("softmax")
        return is_last and self.options - ({"operand_shapes"} if is_softmax else set()) == {"fused"}

    def as_selection(self) -> Reduction | None:
        """A selection or a running sum, with neighbouring axes made one."""
        shape, axes = self.shape, self._axes
        if self.op not in SELECTING or self.options - {"indices"} or not axes:
            return None
        first, end = axes[0], axes[-1] + 1
        merged = (*shape[:first], prod(shape[first:end]), *shape[end:])
        return Reduction(self.op, merged, (first,)) if end - first == len(axes) else None

    def as_group_norm(self) -> GroupNorm | None:
        """A layer norm of all but the batch and the groups, whose operands vary by channel."""
        shape, rank = self.shape, len(self.shape)
        is_grouped = self.op == "layer_norm" and rank > 2 and self._axes == tuple(range(2, rank))
        if not is_grouped or self.options != {"operand_shapes"}:
            return None
        operands = {tuple(each["shape"]) for name, each in self.inputs.items() if name != "input"}
        for end in range(2, rank + 1):
            if operands == {(1, *shape[1:end], *[1] * (rank - end))}:
                return GroupNorm((shape[0], prod(shape[1:end]), prod(shape[end:])), shape[1])
        return None

    def as_pool(self, allowing: Collection[str] = ()) -> Pool | None:
        """A pool as it is, or a mean or maximum over neighbouring axes as one window."""
        shape, axes = self.shape, self._axes
        if self.options.difference(allowing):
            return None
        if self._windows:
            channels = shape[-1 if self._channels_last else 1]
            return Pool(self.op, shape[0], channels, self._windows, self._channels_last)
        if self.op not in POOL_OF or not axes or axes[-1] - axes[0] >= len(axes):
            return None
        first, last = axes[0], axes[-1]
        windows = (Window.whole(prod(shape[first:last])), Window.whole(shape[last]))
        outer, inner = prod(shape[:first]), prod(shape[last + 1 :])
        if inner == 1:
            return Pool(POOL_OF[self.op], 1, outer, windows, channels_last=False)
        return Pool(POOL_OF[self.op], outer, inner, windows)

    def as_reduction(self) -> Reduction | None:
        """A reduction as it is, or a pool whose one window is the input."""
        if self.options or self._normalizes or self.op in SELECTING:
            return None
        if not self._windows:
            return Reduction(self.op, self.shape, self._axes) if self._axes else None
        whole = all(w.output == 1 and w.kernel - w.before >= w.input for w in self._windows)
        if self.op not in REDUCTION_OF or not whole:
            return None
        first = 1 if self._channels_last else 2
        axes = tuple(range(first, first + len(self._windows)))
        return Reduction(REDUCTION_OF[self.op], self.shape, axes)
