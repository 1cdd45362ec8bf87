"""A layer that was claimed with its sizes open takes whatever the CPU provider would."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import captured_log, compare, execute, parse_model, plugin_session, sample

MANY_AXES = (2, 1, 3, 2, 1, 2, 2, 1, 3, 4)


def model_of(body, outputs="float[] y"):
    constants = """float[4] w={1,-2,3,4}, float[1] one={2}, int64[1] k={2}, int32 axis={-4},
        int64[3] odd={2,5,-1}, int64[5] even={0,2,4,6,-2}, int64[1] last={-1}"""
    return parse_model(f"(float[] x) => ({outputs}) <{constants}> {{ {body} }}")


@pytest.mark.parametrize(
    "body, outputs",
    [
        pytest.param("y = ReduceSum <keepdims=0> (x, odd)", "float[] y", marks=pytest.mark.quick),
        ("y = ReduceMax (x, even)", "float[] y"),
        ("y = ReduceMean <keepdims=0> (x)", "float[] y"),
        ("y = ReduceSum <keepdims=0, noop_with_empty_axes=1> (x)", "float[] y"),
        ("y = ArgMax <axis=3, keepdims=0> (x)", "int64[] y"),
        ("y = ArgMin (x)", "int64[] y"),
        ("y = Softmax <axis=5> (x)", "float[] y"),
        ("y, mean = LayerNormalization (x, w)", "float[] y, float[] mean"),
        ("y = InstanceNormalization (x, one, one)", "float[] y"),
        ("y, at = TopK <axis=2> (x, k)", "float[] y, int64[] at"),
        ("y = CumSum <exclusive=1> (x, axis)", "float[] y"),
    ],
)
def test_more_axes_than_a_problem_has(body, outputs):
    compare(model_of(body, outputs), {"x": sample(MANY_AXES)}, tolerance=1e-5)


def test_a_global_pool_of_many_axes():
    x = sample(MANY_AXES[:6])
    (y,) = plugin_session(model_of("y = GlobalMaxPool (x)")).run(None, {"x": x})
    np.testing.assert_array_equal(y, x.max((2, 3, 4, 5), keepdims=True), strict=True)


@pytest.mark.parametrize(
    "body, outputs",
    [("y = ReduceSumSquare (x, last)", "float[] y"), ("y = ArgMax (x)", "int64[] y")],
)
def test_the_axes_of_a_scalar_are_ignored(body, outputs):
    compare(model_of(body, outputs), {"x": np.array(3, np.float32)})


@pytest.mark.parametrize("node", ["GlobalMaxPool", "LpPool <kernel_shape=[2], strides=[2]>"])
@pytest.mark.parametrize("shape", [(0, 0, 4), (0, 3, 0)])
def test_a_pool_of_no_images_may_have_other_empty_axes(node, shape):
    compare(model_of(f"y = {node} (x)"), {"x": sample(shape)})


@pytest.mark.parametrize(("node", "is_cut"), [("ReduceMax", True), ("LogSoftmax", False)])
def test_an_input_past_the_devices_limit_runs_in_slabs_or_on_the_reference(node, is_cut):
    script = f"""import numpy as np, harness
model = harness.parse_model("(double[N] x) => (double[] y) {{ y = {node} (x) }}")
x = np.zeros(2**25 + 1)
x[-1] = 700
print(harness.plugin_session(model).run(None, {{"x": x}})[0][0].round(6))"""
    limited = os.environ | {"POCL_MEMORY_LIMIT": "1"}  # and a quarter of that for one buffer
    result = execute(sys.executable, "-c", script, cwd=Path(__file__).parent, env=limited)
    assert result.stdout == ("700.0\n" if is_cut else "-700.0\n"), result.stderr
    assert ("runs on the slow CPU reference" in result.stderr) != is_cut


@pytest.mark.parametrize("shape", [(3, 2), (0, 5), (40,)])
def test_top_k_and_cumsum(shape):
    model = model_of("most, at = TopK (x, k)  y = CumSum (most, last)", "float[] y, int64[] at")
    compare(model, {"x": sample(shape)}, tolerance=1e-6)


def test_k_may_arrive_with_the_run():
    graph = "(int64[N] x, int64[1] k) => (int64[] at) { unused, at = TopK <largest=0> (x, k) }"
    session = plugin_session(parse_model(graph))
    x = np.int64([5, -1, 7, -1])
    for k in range(5):
        assert list(session.run(None, {"x": x, "k": np.int64([k])})[0]) == [1, 3, 0, 2][:k]
    with pytest.raises(Exception, match="'k' is 5"):
        session.run(None, {"x": x, "k": np.int64([5])})


def test_a_window_that_could_hold_only_padding_is_declined():
    model = model_of("y = MaxPool <kernel_shape=[2], dilations=[3], pads=[1,1]> (x)")
    with captured_log() as log:
        plugin_session(model, fallback=True).run(None, {"x": sample((1, 1, 2))})
    assert "only padding" in log.declines[0]
