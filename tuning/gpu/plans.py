"""Plans for GPUs that are not present, and problems that reach every kind of kernel."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from pathlib import Path
from typing import Any

from gpu.compilers import ToolError, output_of

TYPES = ["f16", "s8", "f32", "bf16", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f64", "bool"]
# An operator, with any keys, for each state and each way of rounding.
POOLS = [
    "max_pool",
    "avg_pool",
    "max_pool indices=1",
    "avg_pool quant=0.5,3 out_quant=0.25,1",
    "lp_pool p=3",
    "avg_pool_grad",
    "max_pool_grad",
]
REDUCTIONS = [
    *("min", "mean", "argmax", "prod", "var", "log_sum_exp", "any", "softmax", "layer_norm"),
    *("softmax bias=1", "rms_norm residual=1 keep_sum=1"),
    *("top_k k=3 indices=1", "quantile", "cumsum"),
]
WINDOWS = [
    "shape=2x24x24x32 kernel=3 stride=1 pad=same",
    "shape=2x24x24x32 kernel=15 stride=1 pad=same",  # long enough to need a compensated sum
    "shape=2x8x24x32 layout=nchw kernel=3 stride=2 pad=same",
]
AXES = [
    "shape=4x9000x32 axes=1",
    "shape=4x9000 axes=1",
    "shape=4x9000x3 axes=1",
    "shape=900x5 axes=1",
]


def key_of(problem: str, key: str) -> str:
    found = re.search(rf"\b{key}=(\S+)", problem)
    return found[1] if found else ""


def element_bytes(problem: str) -> int:
    return int(re.sub(r"\D", "", key_of(problem, "type")) or 8) // 8


def contiguous_bytes(problem: str, input_shape: list[int]) -> int:
    """The bytes of an input's pixel or, where vectors run along the width, of a row."""
    shape = list(input_shape)
    pixel = shape[-1] * element_bytes(problem)
    if key_of(problem, "layout") == "nchw" or len(shape) == 1:
        return pixel
    axes = [int(axis) % len(shape) for axis in re.findall(r"-?\d+", key_of(problem, "axes"))]
    reduced = [axis in axes for axis in range(len(shape))]
    if axes:
        # Neighbouring axes that are all kept, or all reduced, are one.
        while len(shape) > 1 and reduced[-1] == reduced[-2]:
            shape[-2:], reduced = [shape[-2] * shape[-1]], reduced[:-1]
        pixel = shape[-1] * element_bytes(problem)
        if reduced[-1]:
            return pixel
    return prod(shape[-2:]) * element_bytes(problem) if shape[-1] <= 4 and len(shape) > 1 else pixel


@dataclass(frozen=True)
class Planner:
    clpool: Path

    def plan(self, device: str, problem: str, variant: str = "gpu") -> dict[str, Any]:
        command = ["explain", "--json", "--for", device, "--variant", variant, problem]
        return dict(json.loads(output_of(self.clpool, *command)))

    def input_shape(self, device: str, problem: str) -> list[int]:
        """A gradient's differs from the problem's `shape`."""
        text = output_of(self.clpool, "explain", "--for", device, problem)
        return [int(size) for size in text.partition("\ninput:")[2].split()[0].split("x")]

    def variants(self) -> list[str]:
        listed = output_of(self.clpool, "help", "run").partition("Variants:")[2]
        return re.findall(r"\bgpu_\w+", listed)

    def _accepted(self) -> Iterator[tuple[str, str, str, str]]:
        """Each variant, operator and type that go together, with a problem that shows it."""
        families = [(POOLS, WINDOWS), (REDUCTIONS, AXES)]
        for variant, (operators, forms) in product(self.variants(), families):
            for at, operator in enumerate(operators):
                turned = forms[at % len(forms) :] + forms[: at % len(forms)]
                for form in turned:
                    problems = {kind: f"{operator} type={kind} {form}" for kind in TYPES}
                    probes = (problems[kind] for kind in ("f32", "s8", "bool"))
                    if any(self._accepts(problem, variant) for problem in probes):
                        yield from (
                            (variant, operator, kind, problem)
                            for kind, problem in problems.items()
                            if self._accepts(problem, variant)
                        )
                        break

    def _accepts(self, problem: str, variant: str) -> bool:
        try:
            return bool(self.plan("h100", problem, variant))
        except ToolError:
            return False

    def covering(self, together: int) -> list[tuple[str, str]]:
        """Variants and problems in which each variant, operator and type appears, or, if `together`
        is 2, each pair of them."""
        shows = {
            (variant, problem): set(combinations((variant, operator, kind), together))
            for variant, operator, kind, problem in self._accepted()
        }
        unseen, chosen = set().union(*shows.values()), []
        while unseen:
            best = max(shows, key=lambda case: len(shows[case] & unseen))
            chosen.append(best)
            unseen -= shows[best]
        return sorted(chosen)
