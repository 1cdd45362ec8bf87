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
    make_layer,
    problem_line,
    shape_text,
    sizes_text,
)
from .sizes import Dimension, Sizes


def names_in(enumeration: type) -> dict[int, str]:
    return {code: name for name, code in vars(enumeration).items() if name.isupper()}


OPERATOR_NAMES = names_in(schema.BuiltinOperator)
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
}
TYPES = {
    "FLOAT32": "f32",
    "FLOAT16": "f16",
    "BFLOAT16": "bf16",
    "UINT8": "u8",
    "INT8": "s8",
    "INT16": "s16",
    "INT32": "s32",
    "INT64": "s64",
    "BOOL": "bool",
}
ACTIVATIONS = {"NONE": "", "RELU": "relu", "RELU_N1_TO_1": "relu1", "RELU6": "relu6"}
CODES = {"u8", "s8", "s16"}
# What reading a cut or scrambled flatbuffer raises.
DAMAGE = (struct.error, IndexError, TypeError, ValueError, AttributeError, OverflowError)
Keys = dict[str, object]


def type_name(tensor: Any) -> str:
    name = TYPE_NAMES.get(tensor.Type(), str(tensor.Type()))
    if name not in TYPES:
        raise Skipped(f"clpool has no type {name.lower()}")
    return TYPES[name]


def stored_shape(tensor: Any) -> list[int]:
    return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]


def declared_shape(tensor: Any) -> list[Dimension]:
    signature = [tensor.ShapeSignature(axis) for axis in range(tensor.ShapeSignatureLength())]
    return ["" if size < 0 else size for size in signature or stored_shape(tensor)]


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


def pool_keys(operator: Any, source: Any) -> Keys:
    options = options_of(operator, schema.Pool2DOptions)
    activation = ACTIVATION_NAMES.get(options.FusedActivationFunction(), "unknown")
    if activation not in ACTIVATIONS:
        raise Skipped(f"clpool has no fused activation {activation.lower()}")
    return {
        "kernel": sizes_text([options.FilterHeight(), options.FilterWidth()]),
        "stride": sizes_text([options.StrideH(), options.StrideW()]),
        "pad": "same" if options.Padding() == schema.Padding.SAME else "",
        "act": ACTIVATIONS[activation],
        "quant": quantization(source),
    }


class Subgraph:
    def __init__(self, content: bytes, index: int, shapes: dict[int, list[int]]) -> None:
        """`shapes` has those tensors whose open sizes have been worked out."""
        self.content = content
        self.model = schema.Model.GetRootAs(content)
        self.graph = self.model.Subgraphs(index)
        self.shapes = shapes

    def shape(self, index: int) -> list[int]:
        tensor = self.graph.Tensors(index)
        if index not in self.shapes and "" in declared_shape(tensor):
            raise Skipped("its input's shape is known only at run time")
        return self.shapes.get(index, stored_shape(tensor))

    def axes(self, operator: Any) -> str:
        tensor = self.graph.Tensors(operator.Inputs(1))
        buffer = self.model.Buffers(tensor.Buffer())
        # A model past 2 GB keeps its constants after the flatbuffer.
        data = self.content[buffer.Offset() : buffer.Offset() + buffer.Size()]
        if buffer.DataLength():
            data = buffer.DataAsNumpy().tobytes()
        if not data and 0 not in stored_shape(tensor):
            raise Skipped("the value of its axes is known only at run time")
        return axes_text(np.frombuffer(data, "<i8" if type_name(tensor) == "s64" else "<i4"))

    def reduction_keys(self, name: str, operator: Any, source: Any) -> Keys:
        result = self.graph.Tensors(operator.Outputs(0))
        keys: Keys = {"axes": self.axes(operator)}
        before, after = quantization(source), quantization(result)
        if name.startswith("arg"):
            return keys | {"index_type": "s32" if type_name(result) == "s32" else ""}
        options = options_of(operator, schema.ReducerOptions)
        keys["keep_dims"] = options is not None and bool(options.KeepDims())
        keys |= {"quant": before, "out_quant": after if after != before else ""}
        if name == "mean" and type_name(source) in CODES | {"s32", "s64"}:
            keys["round"] = "litert" if type_name(source) in CODES else "zero"
        return keys

    def problem(self, name: str, operator: Any) -> str:
        source = self.graph.Tensors(operator.Inputs(0))
        keys: Keys = {
            "type": type_name(source),
            "shape": shape_text(self.shape(operator.Inputs(0))),
        }
        if name.endswith("_pool"):
            return problem_line(name, keys | pool_keys(operator, source))
        return problem_line(name, keys | self.reduction_keys(name, operator, source))

    def layers(self) -> list[Layer]:
        layers = []
        for index in range(self.graph.OperatorsLength()):
            operator = self.graph.Operators(index)
            code = self.model.OperatorCodes(operator.OpcodeIndex())
            # Older files have only the first of the two fields.
            kind = OPERATOR_NAMES.get(max(code.DeprecatedBuiltinCode(), code.BuiltinCode()), "")
            if kind in OPERATORS:
                name = as_text(self.graph.Tensors(operator.Outputs(0)).Name()) or kind.lower()
                describe = partial(self.problem, OPERATORS[kind], operator)
                layers.append(make_layer(name, kind, describe))
        return layers


def resized_shapes(content: bytes, sizes: Sizes) -> dict[int, list[int]]:
    """The main graph's shapes, once its open inputs have their sizes."""
    graph = schema.Model.GetRootAs(content).Subgraphs(0)
    indices = [graph.Inputs(position) for position in range(graph.InputsLength())]
    inputs = {as_text(graph.Tensors(index).Name()) or str(index): index for index in indices}
    tensors = {name: graph.Tensors(index) for name, index in inputs.items()}
    shapes = sizes.resolve({name: declared_shape(tensor) for name, tensor in tensors.items()})
    if all(shapes[name] == stored_shape(tensor) for name, tensor in tensors.items()):
        if all("" not in declared_shape(tensor) for tensor in tensors.values()):
            return {}
        return {index: stored_shape(graph.Tensors(index)) for index in range(graph.TensorsLength())}

    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    try:
        interpreter = Interpreter(model_content=content, experimental_op_resolver_type=resolver)
        for name, index in inputs.items():
            interpreter.resize_tensor_input(index, shapes[name])
        interpreter.allocate_tensors()
        return {found["index"]: list(found["shape"]) for found in interpreter.get_tensor_details()}
    except (RuntimeError, ValueError) as error:
        raise BadInput(f"LiteRT cannot give the model these sizes: {error}") from error


def read(path: Path, sizes: Sizes) -> list[Layer]:
    content = path.read_bytes()
    try:
        layers = Subgraph(content, 0, resized_shapes(content, sizes)).layers()
        for index in range(1, schema.Model.GetRootAs(content).SubgraphsLength()):
            layers += Subgraph(content, index, {}).layers()
    except DAMAGE as error:
        raise BadInput(f"the TensorFlow Lite model is cut short or damaged: {error}") from error
    return layers
