"""TensorFlow Lite operators as problems."""

import struct
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .layer import (
    BadInput,
    Layer,
    Skipped,
    as_text,
    axes_text,
    is_related,
    lacking_layer,
    make_layer,
    problem_line,
    shape_text,
    sizes_text,
)
from .sizes import Sizes
from .tflite_shapes import builtin_name, is_open, names_in, resized_shapes, stored_shape

TYPE_NAMES = names_in(schema.TensorType)
ACTIVATION_NAMES = names_in(schema.ActivationFunctionType)
OPERATORS = {
    "AVERAGE_POOL_2D": "avg_pool",
    "MAX_POOL_2D": "max_pool",
    "L2_POOL_2D": "l2_pool",
    "MEAN": "mean",
    "SUM": "sum",
    "REDUCE_MAX": "max",
    "REDUCE_MIN": "min",
    "REDUCE_PROD": "prod",
    "REDUCE_ANY": "any",
    "REDUCE_ALL": "all",
    "ARG_MAX": "argmax",
    "ARG_MIN": "argmin",
    "SOFTMAX": "softmax",
    "LOG_SOFTMAX": "log_softmax",
    "L2_NORMALIZATION": "l2_normalize",
    "TOPK_V2": "top_k",
    "CUMSUM": "cumsum",
    # MediaPipe's custom operators
    "MaxPoolingWithArgmax2D": "max_pool",
    "MaxUnpooling2D": "max_unpool",
}
NORMALIZATIONS = {"softmax", "log_softmax", "l2_normalize"}
TYPES = {
    "FLOAT32": "f32",
    "FLOAT16": "f16",
    "BFLOAT16": "bf16",
    "FLOAT64": "f64",
    "UINT16": "u16",
    "UINT32": "u32",
    "UINT64": "u64",
    "UINT8": "u8",
    "INT8": "s8",
    "INT16": "s16",
    "INT32": "s32",
    "INT64": "s64",
    "BOOL": "bool",
}
ACTIVATIONS = {"NONE": "", "RELU": "relu", "RELU_N1_TO_1": "relu1", "RELU6": "relu6"}
CODES = {"u8", "s8", "u16", "s16"}
# The start of C's TfLitePoolParams, which is all that MediaPipe's operators store.
POOL_PARAMS = struct.Struct("<6i")
POOL_PARAMS_SAME = 1
# What reading a cut or scrambled flatbuffer raises.
DAMAGE = (struct.error, IndexError, TypeError, ValueError, AttributeError, OverflowError)
Keys = dict[str, object]


def type_name(tensor: Any) -> str:
    name = TYPE_NAMES.get(tensor.Type(), str(tensor.Type()))
    if name not in TYPES:
        raise Skipped(f"clpool has no type {name.lower()}")
    return TYPES[name]


def quantization(tensor: Any) -> str:
    found = tensor.Quantization()
    if type_name(tensor) not in CODES or found is None or found.ScaleLength() == 0:
        return ""
    if found.ScaleLength() > 1:
        raise Skipped("it has a scale for each channel")
    zero_point = found.ZeroPoint(0) if found.ZeroPointLength() else 0
    return f"{np.float32(found.Scale(0))!s},{zero_point}" if found.Scale(0) else ""


def options_of(operator: Any, kind: type) -> Any:
    table = operator.BuiltinOptions()
    if table is None:
        return None
    options = kind()
    options.Init(table.Bytes, table.Pos)
    return options


def activation_name(code: int) -> str:
    activation = ACTIVATION_NAMES.get(code, "unknown")
    if activation not in ACTIVATIONS:
        raise Skipped(f"clpool has no fused activation {activation.lower()}")
    return ACTIVATIONS[activation]


def pool_keys(operator: Any, source: Any) -> Keys:
    options = options_of(operator, schema.Pool2DOptions)
    return {
        "kernel": sizes_text([options.FilterHeight(), options.FilterWidth()]),
        "stride": sizes_text([options.StrideH(), options.StrideW()]),
        "pad": "same" if options.Padding() == schema.Padding.SAME else "",
        "act": activation_name(options.FusedActivationFunction()),
        "quant": quantization(source),
    }


def mediapipe_keys(name: str, operator: Any) -> Keys:
    if operator.CustomOptionsLength() < POOL_PARAMS.size:
        raise Skipped("the model does not give its window")
    options = POOL_PARAMS.unpack_from(operator.CustomOptionsAsNumpy().tobytes())
    padding, stride_width, stride_height, width, height, activation = options
    keys: Keys = {
        "kernel": sizes_text([height, width]),
        "stride": sizes_text([stride_height, stride_width]),
        "pad": "same" if padding == POOL_PARAMS_SAME else "",
        "index_type": "s32",
    }
    if name == "max_unpool":
        return keys
    return keys | {"indices": True, "act": activation_name(activation)}


def softmax_keys(operator: Any, source: Any, result: Any) -> Keys:
    options = options_of(operator, schema.SoftmaxOptions)
    beta = options.Beta() if options else 0
    if result.Type() != source.Type():
        raise Skipped("its output has another type than its input")
    usual = {"u8": "0.00390625,0", "s8": "0.00390625,-128"}.get(type_name(source))
    return {
        "beta": repr(float(beta)) if beta != 1 else "",
        "quant": quantization(source),
        "out_quant": quantization(result) if quantization(result) != usual else "",
    }


def normalization_keys(name: str, operator: Any, source: Any, result: Any) -> Keys:
    if name == "softmax":
        return {"axes": "-1"} | softmax_keys(operator, source, result)
    if type_name(source) in CODES:
        raise Skipped(f"clpool has no quantized {name}")
    return {"axes": "-1", "eps": 1e-6 if name == "l2_normalize" else ""}


class Subgraph:
    def __init__(self, content: bytes, index: int, shapes: dict[int, list[int]]) -> None:
        """`shapes` has those tensors whose open sizes have been worked out."""
        self.content = content
        self.model = schema.Model.GetRootAs(content)
        self.graph = self.model.Subgraphs(index)
        self.shapes = shapes

    def shape(self, index: int) -> list[int]:
        tensor = self.graph.Tensors(index)
        if index not in self.shapes and is_open(tensor):
            raise Skipped("its input's shape is known only at run time")
        return self.shapes.get(index, stored_shape(tensor))

    def second_input(self, operator: Any, meaning: str) -> list[int]:
        tensor = self.graph.Tensors(operator.Inputs(1))
        buffer = self.model.Buffers(tensor.Buffer())
        # A model past 2 GB keeps its constants after the flatbuffer.
        data = self.content[buffer.Offset() : buffer.Offset() + buffer.Size()]
        if buffer.DataLength():
            data = buffer.DataAsNumpy().tobytes()
        if not data and 0 not in stored_shape(tensor):
            raise Skipped(f"the value of its {meaning} is known only at run time")
        width = {"s64": "<i8", "s16": "<i2"}.get(type_name(tensor), "<i4")
        return [int(value) for value in np.frombuffer(data, width)]

    def axes(self, operator: Any) -> str:
        return axes_text(self.second_input(operator, "axes"))

    def top_k_keys(self, operator: Any, source: Any) -> Keys:
        if type_name(self.graph.Tensors(operator.Outputs(1))) != "s32":
            raise Skipped("its indices are not s32")
        k = self.second_input(operator, "k")[0]
        keys: Keys = {"axes": "-1", "k": str(k), "indices": True, "index_type": "s32"}
        return keys | {"quant": quantization(source)}

    def cumsum_keys(self, operator: Any, source: Any) -> Keys:
        if type_name(source) in CODES:
            raise Skipped("clpool has no quantized cumsum")
        options = options_of(operator, schema.CumsumOptions)
        return {
            "axes": self.axes(operator),
            "exclusive": options is not None and bool(options.Exclusive()),
            "reverse": options is not None and bool(options.Reverse()),
        }

    def reduction_keys(self, name: str, operator: Any, source: Any) -> Keys:
        result = self.graph.Tensors(operator.Outputs(0))
        keys: Keys = {"axes": self.axes(operator)}
        before, after = quantization(source), quantization(result)
        if name.startswith("arg"):
            return keys | {"index_type": "s32" if type_name(result) == "s32" else ""}
        options = options_of(operator, schema.ReducerOptions)
        keys["keep_dims"] = options is not None and bool(options.KeepDims())
        keys |= {"quant": before, "out_quant": after if after != before else ""}
        if name == "sum" and type_name(source) in CODES and not (before or after):
            keys["out_type"] = type_name(source)
        if name == "mean" and type_name(source) in CODES | {"s32", "s64"}:
            keys["round"] = "litert" if type_name(source) in CODES else "zero"
        return keys

    def problem(self, kind: str, operator: Any) -> str:
        name = OPERATORS[kind]
        source = self.graph.Tensors(operator.Inputs(0))
        shaped = operator.Outputs(0) if name == "max_unpool" else operator.Inputs(0)
        keys: Keys = {"type": type_name(source), "shape": shape_text(self.shape(shaped))}
        if not kind.isupper():
            keys |= mediapipe_keys(name, operator)
        elif name in NORMALIZATIONS:
            result = self.graph.Tensors(operator.Outputs(0))
            keys |= normalization_keys(name, operator, source, result)
        elif name.endswith("_pool"):
            keys |= pool_keys(operator, source)
        elif name == "top_k":
            keys |= self.top_k_keys(operator, source)
        elif name == "cumsum":
            keys |= self.cumsum_keys(operator, source)
        else:
            keys |= self.reduction_keys(name, operator, source)
        return problem_line(name, keys)

    def layers(self) -> list[Layer]:
        layers = []
        for index in range(self.graph.OperatorsLength()):
            operator = self.graph.Operators(index)
            code = self.model.OperatorCodes(operator.OpcodeIndex())
            kind = builtin_name(code)
            if kind == "CUSTOM":
                kind = as_text(code.CustomCode())
            if not is_related(kind) and kind not in OPERATORS:
                continue
            name = as_text(self.graph.Tensors(operator.Outputs(0)).Name()) or kind.lower()
            if kind in OPERATORS:
                layers.append(make_layer(name, kind, partial(self.problem, kind, operator)))
            else:
                layers.append(lacking_layer(name, kind))
        return layers


def read(path: Path, sizes: Sizes) -> list[Layer]:
    content = path.read_bytes()
    try:
        layers = Subgraph(content, 0, resized_shapes(content, sizes)).layers()
        for index in range(1, schema.Model.GetRootAs(content).SubgraphsLength()):
            layers += Subgraph(content, index, {}).layers()
    except DAMAGE as error:
        raise BadInput(f"the TensorFlow Lite model is cut short or damaged: {error}") from error
    return layers
