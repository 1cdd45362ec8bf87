"""The reductions that are timed."""

from dataclasses import dataclass
from typing import Any

import clpool
import numpy as np


@dataclass(frozen=True)
class Reduction:
    """`bin` is the mean of each 4 x 4 block. `result` is a `dtype` that is asked for."""

    op: str
    dtype: str
    shape: tuple[int, ...]
    axis: int | tuple[int, ...] | None = None
    result: str | None = None

    @property
    def name(self) -> str:
        words = [self.op, self.dtype, "x".join(map(str, self.shape))]
        words += [] if self.axis is None else [f"axis={self.axis}".replace(" ", "")]
        return " ".join(words + ([f"dtype={self.result}"] if self.result else []))

    def input(self) -> np.ndarray:
        random = np.random.default_rng(0)
        if self.dtype.startswith("float"):
            return random.random(self.shape, np.float32).astype(self.dtype) + 1
        return random.integers(1, np.iinfo(self.dtype).max, self.shape, np.dtype(self.dtype))

    def _options(self) -> dict[str, Any]:
        return {"axis": self.axis} | ({"dtype": self.result} if self.result else {})

    def by_clpool(self, x: Any) -> Any:
        if self.op == "bin":
            return clpool.block_reduce(x, 4, "mean", dtype=self.result)
        return getattr(clpool, self.op)(x, **self._options())

    def by_numpy(self, x: np.ndarray) -> Any:
        if self.op == "bin":
            return x.reshape(len(x) // 4, 4, -1, 4).mean((1, 3), self.result)
        module = np.linalg if self.op == "vector_norm" else np
        return getattr(module, self.op)(x, **self._options())


IMAGE, STACK = (2048, 2048), (32, 512, 512)
REDUCTIONS = [
    *(Reduction(op, "float32", IMAGE) for op in ("sum", "max", "std", "argmax", "vector_norm")),
    *(Reduction(op, "float32", IMAGE, axis) for op in ("sum", "max") for axis in (0, 1)),
    Reduction("mean", "float32", IMAGE, 1),
    Reduction("argmax", "float32", IMAGE, 1),
    Reduction("bin", "float32", IMAGE),
    Reduction("sum", "float32", (4096, 4096)),
    Reduction("mean", "float32", (64, 512, 512), 0),
    Reduction("mean", "float64", IMAGE, 0),
    Reduction("sum", "uint8", (4096, 4096)),
    Reduction("min", "uint8", (4096, 4096), 1),
    Reduction("bin", "uint16", (4096, 2048), result="float32"),
    Reduction("max", "uint16", STACK),
    Reduction("max", "uint16", STACK, 0),
    Reduction("argmax", "uint16", STACK, 0),
    Reduction("mean", "uint16", STACK, 0, "float32"),
    Reduction("std", "uint16", STACK, 0, "float32"),
    Reduction("sum", "uint16", STACK, (1, 2)),
    Reduction("median", "float32", IMAGE),
    Reduction("median", "uint16", (200, 512, 512), 0),
]
