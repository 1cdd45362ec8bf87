"""clpool-layers' command line, and ONNX models."""

import os
import shutil
import sys

import numpy as np
import onnx
import pytest
import tflite_model
from harness import (
    CLPOOL,
    LAYERS,
    captured_log,
    execute,
    parse_model,
    plugin_session,
    problems_in,
    run_layers,
    workload_of,
)

quick = pytest.mark.quick

OPEN = """(float[N,3,H,8] x) => (float[] y) {
    [pool] y = MaxPool <kernel_shape=[2,2], strides=[2,2]> (x) }"""
# What the runtime rewrites, fuses or widens before the plug-in sees it.
REWRITTEN = """(float[N,3,8,8] x, uint8[N,2,4,4] q, float16[N,6] h) => (float[] padded,
    float[] moved, uint8[] contrib, uint8[] fused, float16[] half)
    <int64[8] pads={0,0,1,1,0,0,1,1}, int64[2] axes={1,2}, float s={0.00001}, uint8 z={3},
     float t={0.3}> {
    wider = Pad (x, pads)
    padded = AveragePool <kernel_shape=[3,3]> (wider)
    channels_last = Transpose <perm=[0,2,3,1]> (x)
    moved = ReduceMean <keepdims=0> (channels_last, axes)
    sum = com.microsoft.QLinearAdd (q, s, z, q, s, z, t, z)
    contrib = com.microsoft.QLinearGlobalAveragePool (sum, t, z, s, z)
    real = DequantizeLinear (q, s, z)
    mean = GlobalAveragePool (real)
    fused = QuantizeLinear (mean, t, z)
    half = ReduceMax (h) }"""
EVERY_KEY = """(float[N,2,6,7] x, int32[N,5] n, bool[N,4] b) => (float[] a, float[] c, int64[] i,
    float[] d, float[] e, int64[] f, int32[] g, bool[] h, float[] k) {
    a = AveragePool <kernel_shape=[2,3], strides=[2,2], pads=[0,1,1,1], ceil_mode=1> (x)
    c, i = MaxPool <kernel_shape=[2,2], dilations=[2,1], storage_order=1> (x)
    d, unused = MaxPool <kernel_shape=[2,2], auto_pad="SAME_LOWER"> (x)
    e = GlobalLpPool <p=3> (x)
    f = ArgMin <axis=-2, select_last_index=1, keepdims=0> (x)
    last = Constant <value_ints=[-1]> ()
    g = ReduceMean (n, last)
    h = ReduceMin (b, last)
    k = ReduceSum <noop_with_empty_axes=1> (a) }"""
# With the batch fixed first, the runtime would make a Reshape of this Transpose and leave it be.
OPEN_WHILE_REWRITTEN = """(float[N,1,6,4] x) => (float[] y) <int64[1] axes={2}> {
    moved = Transpose <perm=[1,2,0,3]> (x)
    sizes = Shape (moved)
    same = Reshape (moved, sizes)
    total = ReduceSum (same, axes)
    y = Transpose <perm=[2,0,1,3]> (total) }"""
NEGATIVE_SCALE = """(int8[N,1,2,2] x) => (int8[] y) <float s={-0.5}, int8 z={0}> {
    real = DequantizeLinear (x, s, z)
    most = MaxPool <kernel_shape=[2,2]> (real)
    y = QuantizeLinear (most, s, z) }"""
NORMALIZED = """(float[N,3,4] x, float[N,1,5,5] image, float16[N,4] h) => (float[] a, float[] b,
    float[] c, float[] d, float[] e, float[] f, float[] g, float16[] k)
    <float[4] w={1,2,3,4}, float two={2.0}, float eps={0.001}, int64[1] last={-1}> {
    a = Softmax <axis=1> (x)
    b = LogSoftmax (x)
    c = LayerNormalization (x, w, w)
    d = LpNormalization <axis=1> (x)
    pooled, at = MaxPool <kernel_shape=[3,2], strides=[2,2]> (image)
    sizes = Shape (image)
    e = MaxUnpool <kernel_shape=[3,2], strides=[2,2]> (pooled, at, sizes)
    square = Pow (x, two)
    power = ReduceMean (square, last)
    shifted = Add (power, eps)
    root = Sqrt (shifted)
    unit = Div (x, root)
    f = Mul (unit, w)
    mean = ReduceMean (a, last)
    centered = Sub (a, mean)
    product = Mul (centered, centered)
    variance = ReduceMean (product, last)
    raised = Add (eps, variance)
    deviation = Sqrt (raised)
    g = Div (centered, deviation)
    soft = Softmax (h)
    k = ReduceL2 (soft) }"""
FUSED = """(float[N,4,3] x, float16[N,4,3] h, int32[N,5] n) => (float[] a, float[] b, float[] total,
    float16[] c, float[] d, float16[] e, float[] f, float[] g, int64[] at, int32[] i, float[] y)
    <float[3] w={1,2,3}, float[4] v={1,2,3,4}, float[4,3] skip={1,2,3,4,5,6,7,8,9,1,2,3},
     float16[3] u={15360,15360,15360}, float16[4] s={15360,15360,15360,15360}, int64[1] k={2},
     float[4,1] column={1,2,3,4}, float[5,1,1,1] wide={1,2,3,4,5}, float eps={0.5}, int32 one={1},
     int64[1] inner={1}> {
    a = com.microsoft.SkipLayerNormalization (x, skip, w, w, w)
    b, "", "", total = com.microsoft.SkipSimplifiedLayerNormalization <epsilon=0.5> (x, a, w)
    c = com.microsoft.SkipLayerNormalization (h, h, u)
    d = GroupNormalization <num_groups=2> (x, v, v)
    e = InstanceNormalization (h, s, s)
    f = LayerNormalization (x, column, w)
    g, at = TopK <axis=1, largest=0> (x, k)
    i = CumSum <reverse=1> (n, one)
    mean = ReduceMean (x, inner)
    centered = Sub (x, mean)
    square = Mul (centered, centered)
    variance = ReduceMean (square, inner)
    raised = Add (variance, eps)
    root = Sqrt (raised)
    unit = Div (centered, root)
    scaled = Mul (unit, column)
    y = Add (scaled, wide) }"""


def saved(model, folder, **settings):
    path = folder / "model.onnx"
    onnx.save(parse_model(model) if isinstance(model, str) else model, path, **settings)
    return path


def canonical(problem):
    result = execute(CLPOOL, "explain", "--device", "reference", problem)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "graph, count",
    [
        pytest.param(REWRITTEN, 5, marks=quick, id="rewritten"),
        pytest.param(EVERY_KEY, 8, id="every key"),
        pytest.param(OPEN_WHILE_REWRITTEN, 1, id="open while rewritten"),
        pytest.param(NEGATIVE_SCALE, 1, id="negative scale"),
        pytest.param(NORMALIZED, 10, id="normalized"),
        pytest.param(FUSED, 9, id="fused"),
    ],
)
def test_lists_the_problems_that_the_plugin_plans(graph, count, tmp_path):
    path = saved(graph, tmp_path)
    feed = {}
    for value in onnx.load(path).graph.input:
        tensor = value.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        feed[value.name] = np.ones([dim.dim_value or 2 for dim in tensor.shape.dim], dtype)
    with captured_log() as log:
        plugin_session(path, fallback=True).run(None, feed)
    listed = problems_in(workload_of(path, "--batch", "2"))
    assert len(listed) == count
    assert {name: canonical(problem) for name, problem in listed.items()} == {
        planned.name: canonical(planned.problem) for planned in log.planned
    }


@pytest.mark.parametrize(
    "arguments, shape",
    [
        pytest.param(["--dim", "H=6"], "1x3x6x8", marks=quick),
        (["--dim", "H=6", "--batch", "4"], "4x3x6x8"),
        (["--dim", "H=6", "--dim", "N=5"], "5x3x6x8"),
        (["--shape", "x=2x3x10x8"], "2x3x10x8"),
    ],
)
def test_open_dimensions(arguments, shape, tmp_path):
    assert problems_in(workload_of(saved(OPEN, tmp_path), *arguments)) == {
        "pool": f"max_pool type=f32 shape={shape} layout=nchw kernel=2x2 stride=2x2"
    }


@pytest.mark.parametrize(
    "arguments, message",
    [
        pytest.param([], "give --dim H=SIZE or --shape x=SIZES", marks=quick),
        (["--dim", "W=3"], "no named dimension 'W': it has 'H', 'N'"),
        (["--shape", "image=1"], "no input 'image': it has 'x'"),
        (["--shape", "x=1x4x6x8"], "does not fit input 'x', Nx3xHx8"),
        (["--batch", "0"], "'0' is not a size"),
        (["--dim", "H"], "'H' has no name"),
    ],
)
def test_bad_sizes(arguments, message, tmp_path):
    result = run_layers(saved(OPEN, tmp_path), *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("missing.onnx", None, "No such file"),
        ("empty.onnx", b"", "holds no graph"),
        pytest.param(
            "cut.onnx", parse_model(OPEN).SerializeToString()[:60], "not a valid", marks=quick
        ),
        ("lfs.onnx", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("text.tflite", b"hello", "TFL3"),
        ("cut.tflite", tflite_model.classifier().serialize()[:300], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file(name, content, message, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = run_layers(tmp_path / name)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and name in result.stderr and "Traceback" not in result.stderr


@quick
def test_skipped_layers_and_hostile_names_leave_a_valid_workload(tmp_path):
    model = parse_model("""(float[2,3] x, float[2] d, int32[2] n, int64[1] axes)
        => (float[] a, float[] b, float[] c, int32[] e, float[] f) {
        a = ReduceMax (x)
        b = ReduceMin (x)
        c = Hardmax (d)
        e = ReduceL2 (n)
        f = ReduceSum (x, axes) }""")
    for node, mark in zip(model.graph.node, "#|\n\r\x1b", strict=True):
        node.name = f"池{mark}\nsum type=f32 shape=9 $(id)"
    result = run_layers(saved(model, tmp_path))
    name = "池_sum_type_f32_shape_9_id_"
    assert {listed.split(".")[0] for listed in problems_in(result.stdout)} == {name}
    assert len(problems_in(result.stdout)) == 2
    assert len(result.stdout.splitlines()) == 6
    for reason in [
        "no such operator",
        "l2 does not take type s32",
        "axes is known only at run time",
    ]:
        assert reason in result.stdout and reason in result.stderr


def test_a_line_for_each_related_operator_that_is_skipped(tmp_path):
    model = """(float[1,2,4] x) => (float[] a, float[] b, float[] d)
        <float[2] w={1,2}> {
        a = Hardmax (x)
        b = LpNormalization <p=1> (x)
        d = BatchNormalization (x, w, w, w, w) }"""
    assert sorted(workload_of(saved(model, tmp_path)).splitlines()[1:]) == [
        "# skipped Hardmax a: clpool has no such operator",
        "# skipped LpNormalization b: LpNormalization's 'p' is 1, not 2",
    ]


def test_external_data_functions_and_branches(tmp_path):
    model = parse_model("""(bool c, float[2,3] x) => (float[] y) {
        shifted = Add (x, bias)
        total = other.Total (shifted, axes)
        y = If (c) <then_branch = a () => (float[] most) { most = ReduceMax (total) },
                    else_branch = b () => (float[] same) { same = Neg (total) }> }
        <domain: "other", opset_import: ["": 21]>
        Total (values, along) => (result) { result = ReduceSum (values, along) }""")
    for name, values in [("bias", np.ones((500, 2, 3), np.float32)), ("axes", np.array([1]))]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    result = run_layers(saved(model, tmp_path, save_as_external_data=True))
    assert result.stderr == ""
    assert list(problems_in(result.stdout).values()) == [
        "sum type=f32 shape=500x2x3 axes=1 keep_dims=1",
        "max type=f32 shape=500x1x3 keep_dims=1",
    ]


def test_model_that_the_runtime_cannot_load(tmp_path):
    model = """(float[2,3] x) => (float[] y) {
        most = ReduceMax (x)
        y = other.MaxPool (most) }"""
    result = run_layers(saved(model, tmp_path))
    assert "listing the layers as written" in result.stderr
    assert problems_in(result.stdout) == {"most": "max type=f32 shape=2x3 keep_dims=1"}


def test_runs_away_from_the_source_tree(tmp_path):
    for program in (LAYERS, CLPOOL):
        shutil.copy(program, tmp_path)
    command = [tmp_path / LAYERS.name, saved(OPEN, tmp_path), "--dim", "H=4"]
    result = execute(*command, cwd="/", env={"PATH": os.path.dirname(sys.executable)})
    assert list(problems_in(result.stdout)) == ["pool"]
