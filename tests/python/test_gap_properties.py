"""Drawn reductions of arrays with NaNs or a mask agree with NumPy's, in small slabs."""

import math

import clpool
import numpy as np
import pytest
from arrays import FLOATS, KINDS, assert_close, assert_same, draw_view, on_host, pick, values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NAMES = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "median"]
NAMES += ["quantile"]


def draw_problem(rng, name):
    rank = pick(rng, [1, 2, 2, 3, 3, 4, 9])
    shape = [pick(rng, [1, 2, 3, 5, 8, 17] if rank < 5 else [1, 2, 2, 3]) for _ in range(rank)]
    if rank < 5:
        shape[rng.integers(rank)] = pick(rng, [40, 131, 300 if rank > 2 else 5003])
    axis = int(rng.integers(rank))
    if rng.random() < 0.2:
        axis = None
    elif not name.startswith("arg") and rng.random() < 0.4:
        axis = tuple({axis, int(rng.integers(rank))})
    options = {"axis": axis}
    if name in ("var", "std"):
        options["ddof"] = pick(rng, [0, 1, 2, -1])
    if name == "quantile":
        options["q"] = pick(rng, [0.0, 0.3, 0.99])
    return tuple(shape), options


def draw_gaps(rng, shape, axis):
    gaps = rng.random(shape) < pick(rng, [0, 0.1, 0.5, 0.97])
    if rng.random() < 0.3:
        gaps |= np.sum(rng.random(shape), axis, keepdims=True) % 1 < 0.3  # whole slices
    return gaps


def check(result, name, wide, arguments, dtype):
    """`wide` has the input's values as long doubles, with NaN where they are absent."""
    numpys = getattr(np, f"nan{name}")
    exact = numpys(wide, **arguments)
    scale = abs(exact)
    if name in ("sum", "mean"):
        scale = numpys(abs(wide), **arguments)
    elif name == "prod":
        scale = scale * (wide.size / exact.size) * 2**-23 / 1e-5
    elif name in ("median", "quantile"):
        scale = np.nanmax(abs(wide), arguments["axis"], keepdims=arguments["keepdims"])
    assert_close(result, exact, dtype, 0 if name in ("min", "max") else scale)


def check_nans(name, x, arguments, place):
    ours = getattr(clpool, f"nan{name}")
    try:
        expected = getattr(np, f"nan{name}")(x, **arguments)
    except ValueError:
        if place is KINDS[0]:
            with pytest.raises(ValueError, match="All-NaN"):
                ours(x, **arguments)
        else:
            empty = np.isnan(x).all(**arguments)
            assert_same(on_host(ours(place(x), **arguments)) == -1, empty)
        return
    result = ours(place(x), **arguments)
    if expected.dtype.kind == "f":
        dtype = x.dtype if x.dtype.kind == "f" else np.float64
        check(result, name, x.astype(np.longdouble), arguments, dtype)
    else:
        assert_same(result, expected)


def check_masked(name, x, gaps, arguments):
    masked = np.ma.array(x, mask=gaps)
    result = getattr(clpool, name)(masked, **arguments)
    counts = (~gaps).sum(arguments["axis"], keepdims=arguments["keepdims"])
    absent = counts <= max(arguments.get("ddof", 0), 0)
    assert_same(np.ma.getmaskarray(result), absent)
    assert isinstance(result, np.ma.MaskedArray) or not absent.ndim
    if absent.all():
        return
    if result.dtype.kind == "f":
        wide = np.where(gaps, np.nan, x.astype(np.longdouble))
        under = getattr(np, f"nan{name}")(wide, **arguments).astype(result.dtype)
        dtype = x.dtype if x.dtype.kind == "f" else np.float64
        check(np.where(absent, under, np.ma.getdata(result)), name, wide, arguments, dtype)
    else:
        expected = getattr(np.ma, name)(masked, **arguments)
        assert_same(np.ma.filled(result, 0), np.ma.filled(expected, 0))


def test_agrees_with_numpy(gap_seed, ways, limit_slabs):
    rng = np.random.default_rng(gap_seed)
    name, dtype = NAMES[gap_seed % len(NAMES)], pick(rng, [*FLOATS, np.float32, np.int16])
    shape, options = draw_problem(rng, name)
    view = draw_view(rng, shape)
    row = math.prod(shape) // np.ones(shape).sum(options["axis"]).size
    limit_slabs(max(math.prod(shape) // 2, 256, 8 * row if name in NAMES[-2:] else 0))
    for way in ways:
        x, gaps = values(rng, shape, dtype), draw_gaps(rng, shape, options["axis"])
        arguments = {**options, "keepdims": bool(rng.integers(2))}
        print(f"way {way}: {name} of {x.dtype} {shape}, {arguments}")
        if dtype not in FLOATS:
            x = x // 2  # NumPy's masked argmax takes the type's limits for gaps
        elif name == "prod":
            x = np.copysign(1 + x / 64, x)
        if gap_seed // len(NAMES) % 3 == 1:
            check_masked(name, view(x), gaps, arguments)
            continue
        if dtype in FLOATS:
            x[gaps] = np.nan
        check_nans(name, view(x), arguments, KINDS[way % 5 == 4])
