"""Normalizations, against their formulas in wider arithmetic."""

import clpool
import ml_dtypes
import numpy as np
import pytest
from arrays import FLOATS, KINDS, assert_close, assert_same, draw_view, pick, values

NAMES = ["softmax", "log_softmax", "layer_norm", "rms_norm", "l2_normalize"]


def formula(name, x, axis, eps=None, weight=1, bias=0):
    x, over = x.astype(np.longdouble), {"axis": axis, "keepdims": True}
    if name.endswith("softmax"):
        logarithm = x - np.logaddexp.reduce(x.astype(np.longdouble), **over)
        return np.exp(logarithm) if name == "softmax" else logarithm
    if name == "l2_normalize":
        return x / np.maximum(np.sqrt((x * x).sum(**over)), eps or 1e-12)
    x = x - x.mean(**over) if name == "layer_norm" else x
    return x / np.sqrt((x * x).mean(**over) + (eps or 1e-5)) * weight + bias


def test_agrees_with_the_formula(normalization_seed):
    rng = np.random.default_rng([2, normalization_seed])
    name, dtype = NAMES[normalization_seed % 5], pick(rng, [*FLOATS, ml_dtypes.bfloat16])
    shape = tuple(pick(rng, [1, 2, 7, 16, 33]) for _ in range(rng.integers(1, 4)))
    axis = int(rng.integers(len(shape)))
    axes = (axis,) if name.endswith("softmax") else tuple(range(axis, len(shape)))
    x = draw_view(rng, shape)(values(rng, shape, dtype))
    settings = {} if name.endswith("softmax") or rng.integers(2) else {"eps": 0.25}
    taken = {"layer_norm": ["weight", "bias"], "rms_norm": ["weight"]}.get(name, [])
    operands = {key: values(rng, shape[axis:], dtype) for key in taken if rng.random() < 0.8}
    print(f"{name} of {x.dtype} {shape}, strides {x.strides}, over {axes}, {list(operands)}")
    wide = {key: value.astype(np.float64) for key, value in operands.items()}
    exact = formula(name, x.astype(np.float64), axes, **settings, **wide)
    for place in KINDS:
        placed = {key: pick(rng, [place, np.asarray])(value) for key, value in operands.items()}
        result = getattr(clpool, name)(place(x), axes, **settings, **placed)
        assert_close(result, exact, dtype, np.maximum(abs(exact), 1))


@pytest.mark.parametrize("place", KINDS)
def test_works_in_place_and_on_integers(place):
    x = np.arange(24).reshape(3, 8) % 5
    exact, array = formula("softmax", x, -1), place(x.astype(np.float64))
    assert clpool.softmax(array, out=array) is array
    assert_close(array, exact, np.float64, exact)
    assert_close(clpool.softmax(place(x)), exact, np.float64, exact)


@pytest.mark.parametrize("place", KINDS)
def test_an_empty_input_gives_an_empty_result(place):
    for shape in [(0, 4), (4, 0)]:
        assert_same(clpool.layer_norm(place(np.ones(shape, "f4"))), np.ones(shape, "f4"))


def assert_normalized(result, exact, dtype):
    assert_close(result, exact, dtype, np.maximum(abs(exact), 1))


@pytest.mark.parametrize("place", KINDS)
def test_weights_keep_their_own_type(place):
    rng = np.random.default_rng(3)
    x = values(rng, (5, 256), np.float16)
    weight, bias = (rng.normal(0, 4, 256).astype(dtype) for dtype in ("f4", "f8"))
    exact = formula("layer_norm", x, -1, weight=weight, bias=bias)
    assert_normalized(clpool.layer_norm(place(x), weight=weight, bias=place(bias)), exact, "f2")
    result = clpool.run("layer_norm axes=1 weight=1 bias=1", place(x), weight=weight, bias=bias)
    assert_normalized(result, exact, "f2")
    # float16 holds the results, but not this weight.
    small, large = np.float16([2**-20, 1]), np.array([2**20, 1])
    exact = formula("rms_norm", small, -1, weight=large)
    assert_normalized(clpool.rms_norm(place(small), weight=large), exact, "f2")


@pytest.mark.parametrize("shape", [(), (7,), (3, 1), (2, 1, 1), (2, 3, 7)])
@pytest.mark.parametrize("place", KINDS)
def test_a_weight_broadcasts(place, shape):
    rng = np.random.default_rng(4)
    x, weight, bias = (values(rng, each, np.float32) for each in ((2, 3, 7), shape, (3,)))
    # The bias has the sizes of the axes, which comes before broadcasting.
    exact = formula("layer_norm", x, 1, weight=weight, bias=bias[:, None])
    assert_normalized(clpool.layer_norm(place(x), 1, weight=weight, bias=bias), exact, "f4")
    result = clpool.run("layer_norm axes=1 weight=1 bias=1", place(x), weight=weight, bias=bias)
    assert_normalized(result, exact, "f4")


def test_a_weight_broadcasts_over_more_axes_than_the_library_has():
    rng = np.random.default_rng(5)
    x = values(rng, (2,) * 10, np.float32)
    for axes, shape in [((8, 9), (2,) * 3 + (1,) * 7), ((1, 3, 5, 7, 9), (2, 1, 1, 2))]:
        weight = values(rng, shape, np.float16)
        exact = formula("rms_norm", x, axes, weight=weight)
        assert_normalized(clpool.rms_norm(x, axes, weight=weight), exact, "f4")


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@pytest.mark.parametrize("place", KINDS)
def test_a_softmax_takes_a_scale_and_a_bias(place, name):
    rng = np.random.default_rng(9)
    x, bias = values(rng, (2, 3, 40), np.float16), values(rng, (2, 1, 40), np.float32)
    exact = formula(name, -0.7 * x.astype(np.float64) + bias, -1)
    result = getattr(clpool, name)(place(x), beta=-0.7, bias=place(bias))
    assert_normalized(result, exact, "f2")
    with pytest.raises(ValueError, match="'beta' is inf"):
        getattr(clpool, name)(place(x), beta=np.inf)


@pytest.mark.parametrize("name", ["layer_norm", "rms_norm"])
@pytest.mark.parametrize("place", KINDS)
def test_a_norm_takes_a_residual_and_keeps_the_sum(place, name):
    rng = np.random.default_rng(10)
    x, residual, shift = (values(rng, each, np.float32) for each in ((5, 33), (33, 5), 33))
    total = x + residual.T + shift
    array = place(x.copy())
    result, kept = getattr(clpool, name)(
        array, residual=residual.T, shift=shift, keep_sum=True, out=array
    )
    assert result is array
    assert_same(kept, total)
    assert_normalized(result, formula(name, total, -1), "f4")


@pytest.mark.parametrize("axes", [(0, 1), (1, 3, 5, 7, 9)])
def test_a_sum_of_more_axes_than_the_library_has(axes):
    rng = np.random.default_rng(11)
    x, residual = values(rng, (2,) * 10, np.float32).T, values(rng, (2, 2), np.float32)
    result, kept = clpool.rms_norm(x, axes, residual=residual, keep_sum=True)
    assert_same(kept, x + residual)
    assert_normalized(result, formula("rms_norm", x + residual, axes), "f4")


def test_a_problem_with_a_shift_and_a_weight_that_broadcasts():
    x, weight, shift = np.ones((2, 3), "f4"), np.float32([[2], [3]]), np.float32([1, 2, 3])
    problem = "rms_norm axes=1 weight=1 shift=1 keep_sum=1"
    result, kept = clpool.run(problem, x, weight=weight, shift=shift)
    assert_same(kept, x + shift)
    assert_normalized(result, formula("rms_norm", x + shift, 1, weight=weight), "f4")


def grouped(x, groups, weight=1, bias=0):
    rows = formula("layer_norm", x.reshape(len(x), groups, -1), -1)
    return rows.reshape(x.shape) * weight + bias


@pytest.mark.parametrize("groups", [1, 3, 12])
@pytest.mark.parametrize("place", KINDS)
def test_group_norm_in_either_layout(place, groups):
    rng = np.random.default_rng(6)
    x, weight, bias = (values(rng, each, np.float32) for each in ((2, 12, 5, 7), 12, 12))
    exact = grouped(x, groups, weight[:, None, None], bias[:, None, None])
    assert_normalized(clpool.group_norm(place(x), groups, weight, bias), exact, "f4")
    last = place(np.ascontiguousarray(np.moveaxis(x, 1, -1)))
    result = clpool.group_norm(last, groups, weight, bias, layout="nhwc")
    assert_normalized(result, np.moveaxis(exact, 1, -1), "f4")


def test_group_norm_in_place_without_pixels_and_with_a_weight_for_each_image():
    rng = np.random.default_rng(7)
    x, weight, bias = (values(rng, each, np.float32) for each in ((3, 8), (3, 8), (3, 1)))
    exact = grouped(x, 2, weight, bias)
    assert clpool.group_norm(x, 2, weight, bias, out=x) is x
    assert_normalized(x, exact, "f4")


@pytest.mark.parametrize("place", KINDS)
def test_instance_norm(place):
    rng = np.random.default_rng(8)
    x, weight = values(rng, (2, 5, 33), np.float16), values(rng, 5, np.float32)
    exact = grouped(x, 5, weight[:, None])
    assert_normalized(clpool.instance_norm(place(x), weight=weight), exact, "f2")
    result = clpool.instance_norm(place(x.swapaxes(1, 2)), weight=weight, layout="nhwc")
    assert_normalized(result, exact.swapaxes(1, 2), "f2")
