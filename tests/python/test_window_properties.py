"""Drawn blocks and moving windows agree with scikit-image's and SciPy's, in small slabs."""

import math

import clpool
import numpy as np
import pytest
from arrays import FLOATS, KINDS, assert_close, assert_same, draw_view, pick, values
from scipy import ndimage
from skimage import measure

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NEUTRAL = {"sum": 0, "max": -np.inf, "min": np.inf}
FILTERS = {"max": ndimage.maximum_filter, "min": ndimage.minimum_filter}


def by_blocks(x, sizes, func):
    return measure.block_reduce(x, sizes, getattr(np, func), cval=NEUTRAL[func])


def by_windows(x, sizes, func, center):
    origins = [0 if center else (size - 1) // 2 for size in sizes]
    if func != "sum":
        return FILTERS[func](x, sizes, mode="constant", cval=NEUTRAL[func], origin=origins)
    for axis, (size, origin) in enumerate(zip(sizes, origins, strict=True)):
        x = ndimage.correlate1d(x, np.ones(size), axis, mode="constant", origin=origin)
    return x


def check(result, fold, func, x, present):
    """`fold(x, func)` is a sum, a maximum or a minimum of doubles."""
    counts = fold(present.astype(float), "sum")
    if isinstance(result, np.ma.MaskedArray):
        assert_same(np.ma.getmaskarray(result), counts == 0)
        result = result.filled(np.nan if func != "sum" and result.dtype.kind == "f" else 0)
    plain = "sum" if func == "mean" else func
    filled = np.where(present, x.astype(float), NEUTRAL[plain])
    exact = fold(filled, plain)
    if plain != "sum":
        nothing = np.nan if x.dtype.kind == "f" else 0
        assert_same(result, np.where(counts, exact, nothing).astype(x.dtype))
    elif func == "sum" and x.dtype.kind != "f":
        assert_same(result, exact.astype(x.sum().dtype))
    else:
        divisor = counts if func == "mean" else 1
        dtype = x.dtype if x.dtype.kind == "f" else np.float64
        assert_close(result, exact / divisor, dtype, fold(abs(filled), "sum") / divisor)


def test_agrees_with_scikit_image_and_scipy(window_seed, ways, limit_slabs):
    rng = np.random.default_rng(window_seed)
    moves, func = window_seed % 2, ["mean", "sum", "max", "mean", "min"][window_seed % 5]
    gaps = pick(rng, ["none", "none", "nan", "masked"])
    dtype = pick(rng, FLOATS if gaps == "nan" else [*FLOATS, np.uint8, np.int16, np.int32])
    rank = pick(rng, [1, 2, 2, 3, 3, 4, 5, 6, 8])
    lengths = [1, 2, 3, 4] if rank > 5 else [2, 3, 5, 9] if rank > 3 else [1, 7, 16, 33]
    shape = tuple(pick(rng, lengths if rank > 1 else [3, 1001]) for _ in range(rank))
    sizes = tuple(pick(rng, [1, 2, 2, 3] if rank > 4 else [1, 2, 3, 4, 9, 15]) for _ in shape)
    view, center = draw_view(rng, shape), bool(rng.integers(2))
    limit_slabs(max(math.prod(shape), 8 * math.prod(map(min, sizes, shape)), 256))

    def fold(x, func):
        return by_windows(x, sizes, func, center) if moves else by_blocks(x, sizes, func)

    for way in ways:
        x = values(rng, shape, dtype)
        present = rng.random(shape) >= (0 if gaps == "none" else pick(rng, [0.1, 0.5, 0.95]))
        if gaps == "nan":
            x[~present] = np.nan
        x = view(x)
        present = ~np.isnan(x) if gaps == "nan" else present
        given = np.ma.array(x, mask=~present) if gaps == "masked" else KINDS[way % 5 == 4](x)
        name = f"nan{func}" if gaps == "nan" else func
        print(f"way {way}: {name} of {x.dtype} {shape} by {sizes}, {x.strides}, {gaps}, {center}")
        if moves:
            result = clpool.window_reduce(given, sizes, name, center)
        else:
            result = clpool.block_reduce(given, sizes, name)
        check(result, fold, func, x, present)
