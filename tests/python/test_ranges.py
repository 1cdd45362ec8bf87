"""Norms and integer results where plain float arithmetic would go wrong."""

from decimal import Decimal

import clpool
import numpy as np
import pytest
from arrays import KINDS, assert_close, assert_same, run_script, without_doubles

PLACES = KINDS[:2]  # NumPy converts for the first, and a kernel for the second
ORDERS = [16, 3, 1.5, 200, 1e6, 1e300, 0.5, 0.02, -0.02, -1, -2, -16, -1e6]


def exact_norm(row, order):
    magnitudes, order = [abs(Decimal(float(x))) for x in row], Decimal(order)
    scale = max(magnitudes) if order > 0 else min(magnitudes)
    return float(scale * sum((x / scale) ** order for x in magnitudes) ** (1 / order))


def check_norms(place, dtype):
    large, small = float(np.finfo(dtype).max) / 16, float(np.finfo(dtype).tiny) * 16
    rows = [[255, 255, -255], [large, -large / 3, large / 2], [small, 2 * small, -3 * small]]
    x = np.array([*rows, [large, 1, small]], dtype)
    for order in ORDERS:
        exact = np.array([exact_norm(row, order) for row in x])
        result = clpool.vector_norm(place(x), axis=1, ord=order)
        # A subnormal result may be flushed.
        assert_close(result, exact, dtype, np.where(exact < small / 16, np.inf, exact))


def check_integer_means(place):
    for value, count, type, dtype in [
        (1645, 10201, "u2", "i4"),
        (1, 41, "u1", "i4"),
        (200, 41, "u1", "u1"),
        (-(2**31) + 1, 47, "i4", "i4"),
        (2**53 + 1, 3, "i8", "i8"),
        (True, 41, "?", "i2"),
        (1645.75, 10201, "f4", "i4"),
    ]:
        x = place(np.full((2, count), value, type))
        assert_same(clpool.mean(x, 1, dtype=dtype), np.full(2, int(value), dtype))
    assert_same(clpool.mean(place(np.int16([-7, -8])), dtype="i2"), np.int16(-7))

    out = place(np.zeros(2, "i4"))
    for type in ("u2", "f4"):
        assert_same(clpool.mean(place(np.ones((2, 41), type)), 1, out=out), np.int32([1, 1]))
    mask = 3 * (np.arange(50) < np.array([[41], [47]]))
    x = place(np.where(mask, np.float32([[1], [-2.5]]), np.float32(99)))
    assert_same(clpool.mean(x, 1, mask=mask, out=out), np.int32([1, -2]))
    x, out = place(np.full((1, 1, 10201), 1645, "u2")), place(np.zeros((1, 1, 1), "i4"))
    assert_same(clpool.avg_pool(x, 10201, out=out), np.int32([[[1645]]]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("place", PLACES)
def test_norms_of_any_order_and_magnitude(place, dtype):
    check_norms(place, dtype)


@pytest.mark.parametrize("order", [3, -3])
@pytest.mark.parametrize("place", PLACES)
def test_norms_of_zeros_infinities_and_nothing(place, order):
    inf, nan = np.inf, np.nan
    x = np.float32([[0, 0], [0, 2], [-inf, 2], [inf, inf], [nan, 2], [nan, inf], [nan, 0]])
    for each in (x, x[:, :0]):
        with np.errstate(all="ignore"):
            exact = (abs(each.astype("f8")) ** order).sum(1) ** (1 / order)
        assert_close(clpool.vector_norm(place(each), axis=1, ord=order), exact, np.float32, exact)


@pytest.mark.parametrize("place", PLACES)
def test_integer_means_are_exact(place):
    check_integer_means(place)


def test_neither_needs_doubles(tmp_path):
    code = """import test_ranges
for place in test_ranges.PLACES:
    test_ranges.check_norms(place, np.float32)
    test_ranges.check_integer_means(place)
print(clpool.get_device().has_doubles)"""
    assert run_script(code, **without_doubles(tmp_path)) == "False\n"


@pytest.mark.parametrize("place", PLACES)
def test_run_widens_the_sums_of_an_arrays_type(place):
    assert_same(clpool.run("sum", place(np.full(3, 2**30, "i4"))), np.int64(3 * 2**30))
    x = place(np.full(3, 200, "u1"))
    assert_same(clpool.run("sum", x), np.uint64(600))
    assert_same(clpool.run("sum out_type=u8", x), np.uint8(255))
    with pytest.raises(ValueError, match="needs 'out_type'"):
        clpool.run("sum type=u8", x)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("place", PLACES)
def test_all_finds_both_zeros_and_nothing_else(place, dtype):
    tiny = np.finfo(dtype).smallest_subnormal
    x = np.array([[1, 0.0], [-1, -0.0], [tiny, -tiny], [np.nan, -np.inf]], dtype)
    assert_same(clpool.all(place(x), 1), np.array([False, False, True, True]))
