"""What the drawn blocks and moving windows do not reach."""

import clpool
import numpy as np
import pytest
from arrays import KINDS, assert_same

LINE = np.float32([1, 2, 6, 3, 8])


def test_where_a_window_lies():
    assert_same(clpool.window_reduce(LINE, 3, "sum"), np.float32([3, 9, 11, 17, 11]))
    assert_same(clpool.window_reduce(LINE, 2, "mean"), np.float32([1, 1.5, 4, 4.5, 5.5]))
    assert_same(clpool.window_reduce(LINE, 3, np.max, center=False), np.float32([1, 2, 6, 6, 8]))
    assert_same(clpool.window_reduce(LINE, 10**15, "min"), np.float32([1] * 5))


def test_sizes_follow_the_order_of_their_axes():
    x = np.random.default_rng(0).integers(0, 99, (4, 5, 6), np.uint8)
    expected = clpool.window_reduce(x, (2, 1, 3), "max")
    assert_same(clpool.window_reduce(x, (3, 2), "max", axis=(-1, 0)), expected)


def test_a_window_may_write_over_its_input():
    x = LINE.copy()
    assert_same(clpool.window_reduce(x, 3, "sum", out=x), np.float32([3, 9, 11, 17, 11]))


def test_empty_arrays_and_scalars():
    assert_same(clpool.window_reduce(np.ones((0, 3), "u1"), 3, "max"), np.ones((0, 3), "u1"))
    assert_same(clpool.block_reduce(np.ones((0, 3), "u1"), 2, "max"), np.ones((0, 2), "u1"))
    assert_same(clpool.window_reduce(np.float32(7), 3, "mean"), np.float32(7))


@pytest.mark.parametrize("place", KINDS[:2])
def test_a_mean_of_many_axes_is_rounded_once(place):
    x = np.random.default_rng(0).integers(-9, 9, (6, 4, 4, 4), np.int8)
    exact = x.reshape(3, 2, 2, 2, 2, 2, 2, 2).mean((1, 3, 5, 7))
    nearest = np.trunc(exact + np.copysign(0.5, exact)).astype(np.int8)
    assert_same(clpool.block_reduce(place(x), 2, "mean", dtype=np.int8), nearest)
    out = place(np.zeros(exact.shape, np.int8))
    assert_same(clpool.block_reduce(place(x), 2, "mean", out=out), exact.astype(np.int8))


def test_many_axes_go_into_a_strided_out():
    x = np.random.default_rng(0).random((2, 3, 2, 3, 2, 4, 4)) < 0.2
    out = np.zeros((2, 3, 2, 3, 2, 2, 2), bool, order="F")
    clpool.block_reduce(x, (1, 1, 1, 1, 1, 2, 2), "max", out=out)
    assert_same(out, x.reshape(2, 3, 2, 3, 2, 2, 2, 2, 2).max((6, 8)))
