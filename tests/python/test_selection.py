"""topk, median, quantile and cumsum, against NumPy."""

import clpool
import numpy as np
import pytest
from arrays import KINDS, assert_close, assert_same, on_host

rng = np.random.default_rng(0)
TIES = rng.integers(-3, 4, (5, 40, 3)).astype(np.float32)
STACK = rng.integers(0, 65536, (10, 6, 9), np.uint16)
MANY_AXES = (2, 1, 1, 1, 1, 1, 1, 5, 3)


@pytest.mark.parametrize("place", KINDS)
def test_topk_is_a_stable_sort_cut_short(place):
    for x in (TIES, TIES[::-1, :, ::2]):
        order = np.argsort(-x, 1, stable=True)[:, :7]
        best = clpool.topk(place(x), 7, 1)
        assert_same(best.indices, order)
        assert_same(best.values, np.take_along_axis(x, order, 1))
    values, indices = clpool.topk(place(TIES), 0, dim=1, largest=False)
    assert on_host(values).shape == on_host(indices).shape == (5, 0, 3)


def test_topk_puts_nan_above_all_and_takes_any_rank():
    x = np.float32([1, np.nan, np.inf, -0.0, 0])
    assert clpool.topk(x, 5).indices.tolist() == [1, 2, 0, 3, 4]
    assert clpool.topk(x, 5, largest=False).indices.tolist() == [3, 4, 0, 2, 1]
    deep = TIES.ravel()[:30].reshape(MANY_AXES)
    assert_same(clpool.topk(deep, 2, -2).indices, np.argsort(-deep, -2, stable=True)[..., :2, :])


@pytest.mark.parametrize("place", KINDS)
def test_medians_and_quantiles_are_numpys(place):
    assert_same(clpool.median(place(STACK), 0), np.median(STACK, 0))
    assert_same(
        clpool.median(place(TIES), (0, 2), keepdims=True), np.median(TIES, (0, 2), keepdims=True)
    )
    for q in (0.3, [[0.0, 0.3], [0.99, 1.0]], []):
        exact = np.quantile(STACK, q, 0)
        assert_close(clpool.quantile(place(STACK), q, 0), exact, np.float64, 65536)


def test_a_quantile_has_numpys_type_and_writes_into_any_view():
    for q in (0.5, np.float64(0.5), np.float32([0.5]), [0, 1]):
        assert_same(clpool.quantile(TIES, q), np.quantile(TIES, q))
    out = np.zeros((6, 9, 2), ">f8").transpose(2, 0, 1)[::-1]
    assert clpool.quantile(STACK, [0, 0.5], 0, out=out) is out
    assert np.array_equal(out, np.quantile(STACK, [0, 0.5], 0))


def test_a_median_of_what_is_present():
    x = np.float32([[4, 9, 1], [2, np.nan, 3], [1, 1, 1]])
    assert_same(clpool.median(x, 1), np.float32([4, np.nan, 1]))
    mask = [[1, 0, 1], [1, 0, 1], [0, 0, 0]]
    assert_same(clpool.median(x, 1, mask=np.array(mask)), np.float32([2.5, 2.5, np.nan]))
    with pytest.warns(RuntimeWarning, match="empty"):
        assert np.isnan(clpool.median(x[:0]))


@pytest.mark.parametrize("place", KINDS)
def test_running_sums_are_numpys(place):
    assert_same(clpool.cumsum(place(STACK), 1), np.cumsum(STACK, 1))
    assert_same(clpool.cumsum(place(TIES.T)), np.cumsum(TIES.T))
    assert_same(clpool.cumsum(place(STACK), -1, dtype="i1"), np.cumsum(STACK, -1, dtype="i1"))
    array = place(TIES.copy())
    assert clpool.cumsum(array, 1, out=array, exclusive=True, reverse=True) is array
    assert_same(array, np.cumsum(TIES[:, ::-1], 1)[:, ::-1] - TIES)


def test_running_sums_of_odd_shapes_and_types():
    deep = TIES.ravel()[:30].reshape(MANY_AXES)
    for x, axis in [
        (deep, -2),
        (deep, 1),
        (np.float32(3), None),
        (np.float32(3), 0),
        (TIES[:0], None),
    ]:
        assert_same(clpool.cumsum(x, axis), np.cumsum(x, axis))
    assert_same(clpool.cumsum(TIES, 1, dtype=bool), np.cumsum(TIES, 1, dtype=bool))


@pytest.mark.parametrize(
    ("fault", "words", "call"),
    [
        (ValueError, "k must be from 0 to 3", lambda: clpool.topk(TIES, 4)),
        (ValueError, "not -1", lambda: clpool.topk(TIES, -1)),
        (TypeError, "integer", lambda: clpool.topk(TIES, 1.0)),
        (TypeError, "bool", lambda: clpool.topk(TIES > 0, 1)),
        (ValueError, "only one", lambda: clpool.topk(TIES, 1, 0, dim=0)),
        (np.exceptions.AxisError, "axis 3", lambda: clpool.topk(TIES, 1, 3)),
        (np.exceptions.AxisError, "axis -4", lambda: clpool.cumsum(TIES, -4)),
        (ValueError, "q must be from 0 to 1, not 50", lambda: clpool.quantile(TIES, 50)),
        (ValueError, "not nan", lambda: clpool.quantile(TIES, [0.5, np.nan])),
        (TypeError, "q must be a number", lambda: clpool.quantile(TIES, "0.5")),
        (ValueError, "method", lambda: clpool.quantile(TIES, 0.5, method="lower")),
        (TypeError, "dtype", lambda: clpool.median(STACK, dtype=int)),
    ],
)
def test_a_bad_argument_is_named(fault, words, call):
    with pytest.raises(fault, match=words):
        call()
