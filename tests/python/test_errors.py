"""Bad input raises what NumPy raises, and says why."""

import inspect

import clpool
import numpy as np
import pytest
from arrays import assert_same, on_pyopencl

X = np.ones((2, 3), np.float32)
IMAGES = np.ones((1, 2, 4, 4), np.float32)
MASKED = np.ma.array(X, mask=[[1, 0, 0]] * 2)
NORM = "rms_norm axes=1 weight=1"
READ_ONLY = np.broadcast_to(np.float32(0), 3)


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("sum", X, {"axis": 2}),
        ("sum", X, {"axis": -3}),
        ("sum", X, {"axis": (0, -2)}),
        ("sum", X, {"axis": 1.0}),
        ("sum", X, {"axis": True}),
        ("sum", X, {"axis": [0]}),
        ("sum", X, {"axis": "0"}),
        ("sum", X, {"dtype": "no such type"}),
        ("sum", X, {"axis": 0, "out": np.ones(2, "f4")}),
        ("sum", X, {"axis": 0, "out": READ_ONLY}),
        ("sum", X, {"axis": 0, "out": [0, 0, 0]}),
        ("sum", np.array(["a"]), {}),
        ("sum", [[1], [1, 2]], {}),
        ("mean", np.float32(1), {"axis": 0}),
        ("max", X[:0], {}),
        ("min", X[:0], {"axis": 0}),
        ("argmax", X[:0], {"axis": 0}),
        ("argmax", X, {"axis": (0, 1)}),
        ("argmin", X, {"axis": 0, "out": np.ones(3, "f4")}),
        ("var", X, {"ddof": 1, "correction": 1}),
        ("std", X, {"ddof": "1"}),
        ("any", X, {"axis": 5}),
        ("nanmax", X[:0], {}),
        ("nanargmax", X * np.nan, {}),
        ("nanargmin", X * [[1], [np.nan]], {"axis": 1}),
        ("nanmean", X, {"dtype": int}),
        ("nanvar", X, {"axis": 0, "out": np.ones(3, int)}),
    ],
)
def test_raises_what_numpy_raises(name, x, arguments):
    with pytest.raises((TypeError, ValueError)) as numpys:
        getattr(np, name)(x, **arguments)
    public = next(each for each in numpys.type.__mro__ if not each.__module__.startswith("numpy._"))
    with pytest.raises(public):
        getattr(clpool, name)(x, **arguments)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: clpool.sum(X.astype(complex)), TypeError, "complex128"),
        (lambda: clpool.topk(MASKED, 1), TypeError, "cannot leave masked elements out"),
        (lambda: clpool.layer_norm(MASKED), TypeError, "cannot leave masked elements out"),
        (lambda: clpool.run("mean", MASKED), TypeError, "mask=~x.mask"),
        (lambda: clpool.rms_norm(X, weight=MASKED), TypeError, "weight has masked elements"),
        (lambda: clpool.sum(MASKED, 0, out=X[0].copy()), TypeError, "out must be a masked array"),
        (lambda: clpool.sum(MASKED, mask=X), TypeError, "bools or integers"),
        (lambda: clpool.sum(MASKED, mask=[1, 0]), ValueError, "does not broadcast"),
        (lambda: clpool.window_reduce(X, 0, "max"), ValueError, "size must be at least 1"),
        (lambda: clpool.window_reduce(X, (3,), "max"), ValueError, "1 sizes, but there are 2"),
        (lambda: clpool.window_reduce(X, 3, np.median), ValueError, "median"),
        (lambda: clpool.sum(on_pyopencl(X), 0, out=X[0]), TypeError, "PyOpenCL"),
        (lambda: clpool.sum(on_pyopencl(X).with_queue(None)), ValueError, "no queue"),
        (lambda: clpool.mean(X, mask=np.ones(2, bool)), ValueError, "does not broadcast"),
        (lambda: clpool.mean(X, mask=X), TypeError, "bools or integers, not float32"),
        (lambda: clpool.sum(on_pyopencl(X), mask=[0, -np.inf, 0]), TypeError, "not float64"),
        (lambda: clpool.max(X, mask=X.astype("f2")), TypeError, "not float16"),
        (lambda: clpool.run("mean mask=2x3", X, mask=X), TypeError, "bools or integers"),
        (lambda: clpool.vector_norm(X, 1), TypeError, "positional"),
        (lambda: clpool.vector_norm(X, ord=np.nan), ValueError, "order nan"),
        (lambda: clpool.block_reduce(X, 2), TypeError, "func"),
        (lambda: clpool.avg_pool(IMAGES, 2, dtype=int), TypeError, "cannot be s64"),
        (
            lambda: clpool.layer_norm(X, weight=X.T),
            ValueError,
            r"weight.*\(3, 2\).*\(3,\).*\(2, 3\)",
        ),
        (
            lambda: clpool.max_pool(IMAGES, 2, mask=[1, 0]),
            ValueError,
            r"mask.*\(2,\).*\(1, 2, 4, 4\)",
        ),
        (lambda: clpool.softmax(X, mask=X), TypeError, "bools or integers, not float32"),
        (lambda: clpool.group_norm(IMAGES, 3), ValueError, "divide the 2 channels, and is 3"),
        (lambda: clpool.group_norm(IMAGES, 0), ValueError, "num_groups"),
        (lambda: clpool.group_norm(IMAGES, 2, bias=X[0]), ValueError, r"bias.*\(3,\).*\(2,\)"),
        (lambda: clpool.group_norm(IMAGES, 2, layout="chw"), ValueError, "layout"),
        (lambda: clpool.instance_norm(X), ValueError, "3 axes or more"),
        (
            lambda: clpool.run(f"{NORM} weight_type=f16", X, weight=X),
            TypeError,
            "weight holds float32.*float16",
        ),
        (
            lambda: clpool.run(f"{NORM} weight_shape=2x1", X, weight=X),
            ValueError,
            r"\(2, 3\).*\(2, 1\)",
        ),
        (lambda: clpool.run(NORM, X, weight=X.T), ValueError, "does not broadcast"),
        (lambda: clpool.rms_norm(X, eps=-1), ValueError, "eps"),
        (lambda: clpool.softmax(X, dtype=int), TypeError, "floats"),
        (lambda: clpool.max_pool(X, 2), ValueError, "block_reduce"),
        (lambda: clpool.max_pool(IMAGES, 0), ValueError, "kernel_size"),
        (lambda: clpool.max_pool(IMAGES, 5), ValueError, "spans 5"),
        (lambda: clpool.max_pool(IMAGES, (2, 2, 2, 2)), ValueError, "spatial axes"),
        (lambda: clpool.max_pool(IMAGES, 2, padding=2), ValueError, "half the kernel"),
        (lambda: clpool.max_pool(IMAGES, 2, layout="nchw act=relu"), ValueError, "layout"),
        (lambda: clpool.max_pool(IMAGES, 2, padding="same act=relu"), ValueError, "padding"),
        (lambda: clpool.max_pool(IMAGES, 2.0), TypeError, "integer"),
        (lambda: clpool.avg_pool(IMAGES, 2, divisor_override=0), ValueError, "divisor"),
        (lambda: clpool.avg_pool_grad(IMAGES, (1, 2, 4, 4), 2), ValueError, "turns the shape"),
        (lambda: clpool.max_unpool(IMAGES, IMAGES, 2), TypeError, "indices.*integers, not float32"),
        (lambda: clpool.block_reduce(X, 2, "median"), ValueError, "median"),
        (lambda: clpool.block_reduce(X, (2, 2, 2), "sum"), ValueError, "block_size"),
        (lambda: clpool.run("maen", X), ValueError, "mean"),
        (lambda: clpool.run("mean shape=9x9", X), ValueError, "shape"),
        (lambda: clpool.run("mean type=f64", X), ValueError, "type"),
        (lambda: clpool.run("mean in_strides=900,1", X), ValueError, "in_strides"),
        (lambda: clpool.run("mean mask=2x3", X), ValueError, "needs the operand mask"),
        (lambda: clpool.run("mean", X, gamma=X), TypeError, "no operand 'gamma'"),
        (lambda: clpool.run("mean\0", X), ValueError, "null"),
        (lambda: clpool.set_device("no such device"), RuntimeError, "no such device"),
    ],
)
def test_names_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_arguments_after_axis_are_keywords():
    functions = [each for each in vars(clpool).values() if inspect.isfunction(each)]
    with_axis = [
        each for each in functions if list(inspect.signature(each).parameters)[1:2] == ["axis"]
    ]
    assert len(with_axis) == 30
    for function in with_axis:
        with pytest.raises(TypeError, match="positional"):
            function(X, 0, True)


def test_warns_as_numpy_does_on_every_call():
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
            assert_same(clpool.mean(X[:0]), np.float32("nan"))
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert_same(clpool.mean(X[:0], dtype="i4"), np.int32(0))
