"""Normalizations beside the CPU provider's, as single nodes and spelled out."""

import re

import numpy as np
import pytest
from harness import (
    captured_log,
    compare,
    cpu_session,
    parse_model,
    plugin_session,
    profiled_nodes,
    profiling_options,
    sample,
)

quick = pytest.mark.quick
FEED = {"x": sample((2, 3, 4))}
CENTER = "mean = ReduceMean <axes=[-1]> (x)  d = Sub (x, mean)"
ROOT = (
    "variance = ReduceMean <axes=[-1]> (square)  raised = Add (variance, eps)  root = Sqrt (raised)"
)
UNIT = f"{CENTER}  square = Pow (d, two)  {ROOT}  unit = Div (d, root)"
LAYER_NORM = f"{UNIT}  scaled = Mul (unit, w)  y = Add (scaled, b)"
RMS_NORM = f"square = Pow (x, two)  {ROOT}  inverse = Div (one, root)  unit = Mul (x, inverse)"


def model_of(body, shape="[N,3,4]", outputs="", opset=11):
    return parse_model(
        f"""(float{shape} x) => (float[] y {outputs})
        <float one={{1.0}}, float two={{2.0}}, float eps={{0.25}}, float[4] w={{1,-2,3,4}},
         float[4] b={{5,6,7,8}}, float[3,1] column={{1,2,3}},
         float[1] single={{3}}> {{ {body} }}""",
        opset,
    )


@pytest.mark.parametrize("opset, axes", [(11, "axes=1,2"), (13, "axes=1")])
@pytest.mark.parametrize("operator", ["Softmax", "LogSoftmax"])
def test_softmax_flattens_before_opset_13(operator, opset, axes):
    model = model_of(f"y = {operator} <axis=1> (x)", opset=opset)
    assert compare(model, FEED, tolerance=1e-6).problems[0].endswith(axes)


@pytest.mark.parametrize("operator", ["Softmax", "LpNormalization"])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_empty_input(operator, shape):
    compare(model_of(f"y = {operator} (x)", "[N,C]", opset=21), {"x": sample(shape)})


def test_lp_normalization_keeps_zeros_and_scales_small_rows():
    x = np.float32([[0, 0], [3e-15, 4e-15]])
    compare(model_of("y = LpNormalization (x)", "[2,2]"), {"x": x}, tolerance=1e-6)


@pytest.mark.parametrize("shape", ["[N,3,4]", "[N,C,W]", "[]"])
def test_layer_normalization_on_open_shapes(shape):
    model = model_of("y = LayerNormalization (x, w)", shape, opset=17)
    compare(model, FEED, tolerance=1e-5)


def test_a_run_whose_input_does_not_fit_the_scale_fails():
    session = plugin_session(model_of("y = LayerNormalization (x, w)", "[N,C]", opset=17))
    with pytest.raises(Exception, match="LayerNormalization 'y': its scale"):
        session.run(None, {"x": sample((2, 400))})


@pytest.mark.parametrize(
    "operands, shape", [("single", "[N,3,4]"), ("single", "[N,C,W]"), ("w, column", "[N,3,4]")]
)
def test_a_scale_or_bias_may_be_broadcast(operands, shape):
    compare(
        model_of(f"y = LayerNormalization (x, {operands})", shape, opset=17), FEED, tolerance=1e-5
    )


def test_a_scale_of_another_type_gives_the_result_its_type():
    graph = "(float16[N,4] x) => (float[] y) <float[4] w={1,2,3,4}> { y = RMSNormalization (x, w) }"
    x = sample((3, 4), np.float16)
    (y,) = plugin_session(parse_model(graph, 23)).run(None, {"x": x})
    wide = x.astype(np.float32)
    wanted = wide / np.sqrt((wide * wide).mean(1, keepdims=True) + 1e-5) * np.float32([1, 2, 3, 4])
    np.testing.assert_allclose(y, wanted, 1e-5, strict=True)


@pytest.mark.parametrize(
    "node, outputs",
    [
        pytest.param(
            'y, "", "", s = {}LayerNormalization (x, skip, w, b, w)', ", float[] s", marks=quick
        ),
        ('y = {}LayerNormalization <epsilon=0.5> (x, skip, w, "", b)', ""),
        ('y, "", "", s = {}SimplifiedLayerNormalization (x, skip, w, b)', ", float[] s"),
    ],
)
def test_skip_normalizations(node, outputs):
    model = model_of(node.format("com.microsoft.Skip"), "[] skip, float[]", outputs, 21)
    for skip in [(2, 3, 4), (1, 3, 4), (3, 4)]:
        compare(model, FEED | {"skip": 3 * sample(skip)[..., ::-1]}, tolerance=1e-5)


def test_statistics_for_training_are_declined():
    body = "y, mean = com.microsoft.SkipLayerNormalization (x, x, w)"
    with captured_log() as log:
        plugin_session(model_of(body, outputs=", float[] mean", opset=21), fallback=True)
    assert "statistics for training" in log.declines[0]


@pytest.mark.parametrize(
    "node", ["InstanceNormalization <epsilon=0.5>", "GroupNormalization <num_groups=2>"]
)
@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 4, 3, 2, 5), (0, 4, 2)])
def test_normalizations_of_channels(node, shape):
    if "Group" in node and 0 in shape:
        shape = (3, 4)
    compare(model_of(f"y = {node} (x, w, b)", "[]", opset=21), {"x": sample(shape)}, tolerance=1e-5)


@pytest.mark.parametrize(
    "body, problem, others",
    [
        pytest.param(LAYER_NORM, "layer_norm eps=0.25 weight=1 bias=1", 0, marks=quick),
        (LAYER_NORM.replace("Pow (d, two)", "Mul (d, d)"), "layer_norm weight=1 bias=1", 0),
        (LAYER_NORM.replace("[-1]", "[2]"), "layer_norm axes=2 weight=1 bias=1", 0),
        (LAYER_NORM.replace("[-1]", "[2,-2]"), "layer_norm axes=1,2 weight=1 bias_shape=1x1x4", 0),
        (LAYER_NORM.replace("[-1]", "[1]"), "layer_norm axes=1 weight=1 bias=1", 0),
        (LAYER_NORM.replace("[-1]", "[0,2]"), "layer_norm axes=0,2 weight=1 bias=1", 0),
        (LAYER_NORM.replace("<axes=[-1]>", ""), "layer_norm weight=1 bias=1", 0),
        (f"{UNIT}  y = Mul (w, unit)", "layer_norm weight=1", 0),
        (f"{UNIT}  y = Mul (unit, column)", "layer_norm weight_shape=1x3x1", 0),
        (f"{UNIT}  scaled = Mul (unit, w)  y = Add (scaled, x)", "layer_norm weight=1", 1),
        (f"{UNIT}  scaled = Mul (unit, w)  y = Add (scaled, unit)", "layer_norm", 2),
        (f"{RMS_NORM}  y = Mul (w, unit)", "rms_norm eps=0.25 weight=1", 0),
        (f"{RMS_NORM}  y = Add (unit, b)".replace("Div (one,", "Reciprocal ("), "rms_norm", 1),
    ],
    ids=range(13),
)
def test_spelled_out_norm_is_one_layer(body, problem, others, tmp_path):
    with captured_log() as log:
        session = plugin_session(model_of(body), profiling_options(tmp_path), fallback=True)
        (y,) = session.run(None, FEED)
    (planned,) = log.problems
    assert set(problem.split()) <= set(planned.split())
    assert all((key in planned) == (key in problem) for key in ("weight", "bias"))
    assert len(profiled_nodes(session)) == 1 + others
    np.testing.assert_allclose(y, cpu_session(model_of(body)).run(None, FEED)[0], atol=1e-5)


def test_spelled_out_norms_in_a_row():
    first = re.sub(r"\b(mean|d|square|variance|raised|root|unit|scaled|y)\b", r"\g<1>1", LAYER_NORM)
    body = f"{first}  {RMS_NORM}  y = Softmax <axis=2> (unit)".replace("Pow (x,", "Pow (y1,")
    log = compare(model_of(body.replace("Mul (x,", "Mul (y1,")), FEED, tolerance=1e-5)
    operators = [planned.operator for planned in log.planned]
    assert operators == ["LayerNormalization", "RMSNormalization", "Softmax"]


@pytest.mark.parametrize("shape", ["[N,C,W]", "[]"])
def test_spelled_out_norm_on_open_shapes(shape):
    compare(model_of(LAYER_NORM, shape), FEED, tolerance=1e-5)


@pytest.mark.parametrize("shape", [(2, 3, 4), (2, 1, 1), (5, 1, 3, 4), (1,), (2, 0, 3, 4)])
def test_a_weight_or_bias_may_widen_an_input_of_unknown_rank(shape):
    body = LAYER_NORM.replace("[-1]", "[0]").replace("(unit, w)", "(unit, column)")
    compare(model_of(body, "[]"), {"x": sample(shape)}, tolerance=1e-5)


@pytest.mark.parametrize(
    "body, outputs",
    [
        pytest.param(LAYER_NORM, ", float[] mean", marks=quick),
        (LAYER_NORM.replace("(scaled, b)", "(scaled, root)"), ""),
        (LAYER_NORM.replace("[-1]", "[1]", 1), ""),
        (LAYER_NORM.replace("Div (d,", "Div (x,"), ""),
        (LAYER_NORM.replace("(variance, eps)", "(variance, column)"), ""),
        (
            """wide = Cast <to=11> (x)  square = Mul (wide, wide)
            power = ReduceMean <axes=[-1]> (square)  narrow = Cast <to=1> (power)
            raised = Add (narrow, eps)  root = Sqrt (raised)  y = Div (x, root)""",
            "",
        ),
    ],
    ids=["returned", "shared", "two axes", "other numerator", "tensor eps", "cast"],
)
def test_spelled_out_norm_that_cannot_be_one_layer_is_left_alone(body, outputs):
    log = compare(model_of(body, outputs=outputs), FEED, tolerance=1e-5, fallback=True)
    assert not log.planned
    assert "spelled out" in log.declines[0]


@quick
def test_a_norm_that_the_option_excludes_keeps_its_means():
    with captured_log() as log:
        plugin_session(model_of(LAYER_NORM, "[2,3,4]"), fallback=True, operators="ReduceMean")
    assert (log.planned, log.declines) == ([], [])


def test_a_plain_variance_is_two_layers():
    body = f"{CENTER}  square = Pow (d, two)  y = ReduceMean <axes=[-1]> (square)"
    assert len(compare(model_of(body), FEED, tolerance=1e-6, fallback=True).planned) == 2
