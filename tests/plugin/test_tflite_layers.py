"""clpool-layers on TensorFlow Lite models."""

import struct

import numpy as np
import pytest
import tflite_model
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from harness import CLPOOL, execute, problems_in, workload_of

quick = pytest.mark.quick


class FloatModel(tflite_model.Builder):
    def __init__(self, shape):
        super().__init__()
        self.x = self.real("x", shape)
        self.graph.inputs = [self.x]

    def real(self, name, shape):
        return self.tensor(name, shape, dtype=np.float32)

    def integers(self, name, *values):
        return self.constant(name, np.int32(values))

    def maximum(self, name, source, shape):
        inputs = [source, self.integers(f"{name} axes", 0)]
        return self.operator("REDUCE_MAX", inputs, self.real(name, shape), "ReducerOptions")

    def lines(self, folder, *arguments):
        self.graph.outputs = self.graph.operators[-1].outputs
        (folder / "model.tflite").write_bytes(self.serialize())
        return workload_of(folder / "model.tflite", *arguments).splitlines()[1:]


@pytest.mark.parametrize("batch", [1, pytest.param(3, marks=quick)])
def test_tflite_problems_give_literts_own_results(batch, tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(tflite_model.classifier().serialize())
    interpreter = Interpreter(
        str(path),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    image = np.random.default_rng(0).integers(-128, 128, (batch, 96, 80, 3), np.int8)
    interpreter.resize_tensor_input(0, image.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, image)
    interpreter.invoke()
    values = {
        t["name"]: interpreter.get_tensor(t["index"]) for t in interpreter.get_tensor_details()
    }

    problems = problems_in(workload_of(path, "--batch", batch))
    assert list(problems) == ["stem/max", "block/average", "head/mean", "label"]
    for source, (name, problem) in zip(["features", *problems], problems.items(), strict=False):
        np.save(tmp_path / "in.npy", values[source])
        files = ["-i", tmp_path / "in.npy", "-o", tmp_path / "out.npy"]
        execute(CLPOOL, "run", "--device", "reference", problem, *files, check=True)
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), values[name], strict=True)


@pytest.mark.parametrize("batch", [1, 3])
def test_open_sizes_are_those_of_a_run(batch, tmp_path):
    m = FloatModel([-1, 8, 4])
    rows = m.operator("RESHAPE", [m.x, m.integers("to", -1, 4)], m.real("rows", [-1, 4]))
    sizes = m.tensor("sizes", [2], dtype=np.int32)
    m.operator("SHAPE", [rows], sizes, "ShapeOptions", outType=2)
    doubled = m.tensor("doubled", [2], dtype=np.int32)
    m.operator("MUL", [sizes, m.integers("by", 2, 1)], doubled, "MulOptions")
    filled = m.real("filled", [-1, 4])
    m.operator("FILL", [doubled, m.constant("one", np.array(1, np.float32))], filled)
    m.maximum("reshaped", rows, [4])
    m.maximum("computed", filled, [4])
    assert m.lines(tmp_path, "--batch", batch) == [
        f"reshaped | max type=f32 shape={8 * batch}x4 axes=0",
        f"computed | max type=f32 shape={16 * batch}x4 axes=0",
    ]


@pytest.mark.parametrize("batch", [1, 8])
def test_a_shape_that_depends_on_the_data_is_skipped(batch, tmp_path):
    m = FloatModel([-1])
    places = m.operator("WHERE", [m.x], m.tensor("places", [-1, 1], dtype=np.int64))
    chosen = m.operator("GATHER", [m.x, places], m.real("chosen", [-1, 1]), "GatherOptions")
    m.maximum("all", m.x, [])
    m.maximum("some", chosen, [1])
    assert m.lines(tmp_path, "--batch", batch) == [
        f"all | max type=f32 shape={batch} axes=0",
        "# skipped REDUCE_MAX some: its input's shape is known only at run time",
    ]


def test_a_model_that_fails_on_zeros_keeps_the_shapes_that_are_known(tmp_path):
    m = FloatModel([-1])
    place = m.tensor("place", [1], dtype=np.int32)
    m.operator("SUB", [m.integers("none", 0), m.integers("far", -99)], place, "SubOptions")
    m.operator("GATHER", [m.x, place], m.real("missing", [1]), "GatherOptions")
    m.maximum("given", m.x, [])
    m.maximum("later", m.operator("NEG", [m.x], m.real("negated", [-1])), [])
    assert m.lines(tmp_path, "--batch", 2) == [
        "given | max type=f32 shape=2 axes=0",
        "# skipped REDUCE_MAX later: its input's shape is known only at run time",
    ]


@quick
def test_a_sum_of_codes_stays_in_their_type(tmp_path):
    m = FloatModel([4])
    for name, scale in [("plain", None), ("scaled", 1)]:
        inputs = [m.tensor(f"{name} codes", [4], scale), m.integers(f"{name} axes", 0)]
        m.operator("SUM", inputs, m.tensor(name, [], scale), "ReducerOptions")
    assert m.lines(tmp_path) == [
        "plain | sum type=s8 shape=4 axes=0 out_type=s8",
        "scaled | sum type=s8 shape=4 axes=0 quant=1.0,0",
    ]


@quick
def test_normalizations_and_custom_operators(tmp_path):
    shape, pooled_shape = [1, 8, 6, 4], [1, 4, 2, 4]
    m = FloatModel(shape)
    pooled, at = m.real("pooled", pooled_shape), m.real("at", pooled_shape)
    # Same padding, then the width and height of the stride and of the window.
    window = struct.pack("<10i", 1, 3, 2, 3, 2, 0, 0, 0, 0, 0)
    m.custom("MaxPoolingWithArgmax2D", [m.x], [pooled, at], window)
    m.custom("MaxUnpooling2D", [pooled, at], [m.real("unpooled", shape)], window)
    m.custom("MaxPoolingWithArgmax2D", [m.x], [m.real("bare", pooled_shape)])
    m.custom("FlexMaxPool3D", [m.x], [m.real("flex", shape)])
    m.custom("Convolution2DTransposeBias", [m.x], [m.real("unrelated", shape)])
    m.operator("SOFTMAX", [m.x], m.real("soft", shape), "SoftmaxOptions", beta=1)
    m.operator("SOFTMAX", [m.x], m.real("sharp", shape), "SoftmaxOptions", beta=2)
    m.operator("L2_NORMALIZATION", [m.x], m.real("unit", shape), "L2NormOptions")
    m.operator("LOG_SOFTMAX", [m.tensor("codes", shape, 0.5)], m.tensor("log", shape, 0.5))
    logits = m.tensor("logits", shape, 0.5)
    m.operator("SOFTMAX", [logits], m.tensor("chances", shape, 0.25), "SoftmaxOptions", beta=1)
    keys = "type=f32 shape=1x8x6x4"
    window_keys = f"{keys} kernel=2x3 stride=2x3 pad=same index_type=s32"
    assert m.lines(tmp_path) == [
        f"pooled | max_pool {window_keys} indices=1",
        f"unpooled | max_unpool {window_keys}",
        "# skipped MaxPoolingWithArgmax2D bare: the model does not give its window",
        "# skipped FlexMaxPool3D flex: clpool has no such operator",
        f"soft | softmax {keys} axes=-1",
        f"sharp | softmax {keys} axes=-1 beta=2.0",
        f"unit | l2_normalize {keys} axes=-1 eps=1e-06",
        "# skipped LOG_SOFTMAX log: clpool has no quantized log_softmax",
        "chances | softmax type=s8 shape=1x8x6x4 axes=-1 quant=0.5,0 out_quant=0.25,0",
    ]


@quick
def test_top_k_and_cumsum_give_literts_own_results(tmp_path):
    m = FloatModel([3, 7])
    best, places = m.real("best", [3, 4]), m.tensor("places", [3, 4], dtype=np.int32)
    k, axis = m.constant("k", np.array(4, np.int32)), m.constant("axis", np.array(-2, np.int32))
    m.append(tflite_model.schema.BuiltinOperator.TOPK_V2, [m.x, k], [best, places])
    m.operator("CUMSUM", [m.x, axis], m.real("sums", [3, 7]), "CumsumOptions", reverse=True)
    problems = problems_in("\n".join(m.lines(tmp_path)))
    interpreter = Interpreter(
        str(tmp_path / "model.tflite"),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    ties = np.random.default_rng(0).integers(-2, 3, (3, 7)).astype(np.float32)
    interpreter.set_tensor(m.x, ties)
    interpreter.invoke()

    np.save(tmp_path / "x.npy", ties)
    run = [CLPOOL, "run", "--device", "reference", "-i", tmp_path / "x.npy", "-o"]
    indices = ["--indices", tmp_path / "places.npy"]
    execute(*run, tmp_path / "best.npy", *indices, problems["best"], check=True)
    execute(*run, tmp_path / "sums.npy", problems["sums"], check=True)
    for name, tensor in {"best": best, "places": places, "sums": m.graph.outputs[0]}.items():
        got = np.load(tmp_path / f"{name}.npy")
        np.testing.assert_array_equal(got, interpreter.get_tensor(tensor), strict=True)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_a_quantized_softmax_is_within_a_code_of_literts(dtype, tmp_path):
    m, limits = FloatModel([1]), np.iinfo(dtype)
    logits = m.tensor("logits", [200, 10], 0.05, limits.min + 100, dtype)
    chances = m.tensor("chances", [200, 10], 1 / 256, limits.min, dtype)
    m.graph.inputs = [logits]
    m.operator("SOFTMAX", [logits], chances, "SoftmaxOptions", beta=0.75)
    (problem,) = problems_in("\n".join(m.lines(tmp_path))).values()
    codes = np.random.default_rng(0).integers(limits.min, limits.max, (200, 10), dtype)
    np.save(tmp_path / "x.npy", codes)
    files = ["-i", tmp_path / "x.npy", "-o", tmp_path / "y.npy"]
    execute(CLPOOL, "run", "--device", "reference", *files, problem, check=True)
    for kernels in (OpResolverType.BUILTIN_REF, OpResolverType.AUTO):
        interpreter = Interpreter(
            str(tmp_path / "model.tflite"), experimental_op_resolver_type=kernels
        )
        interpreter.allocate_tensors()
        interpreter.set_tensor(logits, codes)
        interpreter.invoke()
        theirs = interpreter.get_tensor(chances).astype(int)
        assert np.abs(np.load(tmp_path / "y.npy") - theirs).max() <= 1
