"""The reductions that are timed."""

from dataclasses import dataclass
from typing import Any

import clpool
import numpy as np
from scipy import ndimage

WINDOW = 15


@dataclass(frozen=True)
class Reduction:
    """`result` is a `dtype` that is asked for. A tenth of the input of a `nan` function is NaN.

    `bin` is the mean of each 4 x 4 block, and `moving_mean` that of each 15 x 15 window.
    """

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
            x = random.random(self.shape, np.float32).astype(self.dtype) + 1
            if self.op.endswith("prod"):
                x = 1 + (x - 1.5) / 64
            if self.op.startswith("nan"):
                x[random.random(self.shape, np.float32) < 0.1] = np.nan
            return x
        return random.integers(1, np.iinfo(self.dtype).max, self.shape, np.dtype(self.dtype))

    def _options(self) -> dict[str, Any]:
        options = {"axis": self.axis} | ({"dtype": self.result} if self.result else {})
        return options | ({"q": 0.9} if self.op.endswith("quantile") else {})

    def by_clpool(self, x: Any) -> Any:
        if self.op == "bin":
            return clpool.block_reduce(x, 4, "mean", dtype=self.result)
        if self.op.startswith("moving_"):
            return clpool.window_reduce(x, WINDOW, self.op.removeprefix("moving_"))
        return getattr(clpool, self.op)(x, **self._options())

    def by_numpy(self, x: np.ndarray) -> Any:
        if self.op == "bin":
            return x.reshape(len(x) // 4, 4, -1, 4).mean((1, 3), self.result)
        module = np.linalg if self.op == "vector_norm" else np
        return getattr(module, self.op)(x, **self._options())

    def by_scipy(self, x: np.ndarray) -> Any:
        function = ndimage.uniform_filter if self.op == "moving_mean" else ndimage.maximum_filter
        return function(x, WINDOW)

    def exact(self, x: np.ndarray) -> np.ndarray:
        way = self.by_scipy if self.op.startswith("moving_") else self.by_numpy
        return np.asarray(way(x.astype(np.float64)))

    def agrees(self, result: Any, exact: np.ndarray) -> bool:
        """Loosely, since some peers add millions of floats one by one."""
        if np.size(result) != exact.size:
            return False
        result = np.reshape(result, exact.shape)
        if self.op == "moving_mean":  # SciPy mirrors the image at its edges
            result, exact = (each[WINDOW:-WINDOW, WINDOW:-WINDOW] for each in (result, exact))
        return np.allclose(result, exact, rtol=1e-3, atol=0)


NAN_FUNCTIONS = "sum prod mean var std min max argmin argmax median quantile"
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
    *(Reduction(op, "float32", IMAGE, 1) for op in ("prod", "var", "all", "quantile", "cumsum")),
    *(Reduction(f"nan{op}", "float32", IMAGE, 1) for op in NAN_FUNCTIONS.split()),
    *(Reduction(f"nan{op}", "float32", STACK, 0) for op in ("mean", "std", "max", "median")),
    *(Reduction(f"nan{op}", "float32", IMAGE) for op in ("sum", "max")),
    *(Reduction(f"nan{op}", "float64", IMAGE) for op in ("mean", "min")),
    *(Reduction(op, "float32", IMAGE) for op in ("moving_mean", "moving_max")),
    Reduction("moving_mean", "float64", IMAGE),
    Reduction("moving_max", "uint16", (4096, 2048)),
]
