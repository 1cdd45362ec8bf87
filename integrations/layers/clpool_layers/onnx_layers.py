"""ONNX nodes as the problems that the plug-in plans for them."""

from functools import partial
from pathlib import Path
from typing import Any

import onnx
from onnx import NodeProto, TensorProto

from . import onnx_graph
from .layer import (
    Layer,
    Skipped,
    as_text,
    axes_text,
    make_layer,
    problem_line,
    shape_text,
    sizes_text,
)
from .onnx_graph import Scope
from .sizes import Sizes

POOLS = {
    "AveragePool": "avg_pool",
    "MaxPool": "max_pool",
    "LpPool": "lp_pool",
    "GlobalAveragePool": "avg_pool",
    "GlobalMaxPool": "max_pool",
    "GlobalLpPool": "lp_pool",
}
REDUCTIONS = {
    "ReduceMean": "mean",
    "ReduceSum": "sum",
    "ReduceMax": "max",
    "ReduceMin": "min",
    "ReduceProd": "prod",
    "ReduceL1": "l1",
    "ReduceL2": "l2",
    "ReduceSumSquare": "sum_square",
    "ReduceLogSum": "log_sum",
    "ReduceLogSumExp": "log_sum_exp",
    "ArgMax": "argmax",
    "ArgMin": "argmin",
}
OPERATORS = POOLS | REDUCTIONS
QLINEAR = {"QLinearAveragePool", "QLinearGlobalAveragePool"}
QUANTIZABLE = {"avg_pool", "max_pool", "mean", "sum", "max", "min"}
ON_BOOL = {"max": "any", "min": "all"}
TYPES: dict[int, str] = {
    TensorProto.FLOAT: "f32",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.UINT8: "u8",
    TensorProto.INT8: "s8",
    TensorProto.INT16: "s16",
    TensorProto.INT32: "s32",
    TensorProto.INT64: "s64",
    TensorProto.BOOL: "bool",
}
CODES = {"u8", "s8", "s16"}
Keys = dict[str, object]


def is_layer(node: NodeProto) -> bool:
    names = {"": OPERATORS, "ai.onnx": OPERATORS, "com.microsoft": QLINEAR}.get(node.domain, ())
    return node.op_type in names and bool(node.input and node.output)


def operand(node: NodeProto, position: int) -> str:
    return node.input[position] if position < len(node.input) else ""


def quantization(scope: Scope, node: NodeProto, position: int) -> str:
    scale = scope.constant(operand(node, position), "scale")
    zero_name = operand(node, position + 1)
    zero_point = scope.constant(zero_name, "zero point") if zero_name else [0]
    if scale.dtype != "float32" or len(scale) != 1 or len(zero_point) != 1:
        raise Skipped("it takes one f32 scale and one zero point")
    return f"{scale[0]!s},{int(zero_point[0])}"


def quantized_keys(before: str, after: str) -> Keys:
    return {"quant": before, "out_quant": after if after != before else "", "round": "even"}


def fused_quantization(scope: Scope, node: NodeProto) -> tuple[str, Keys]:
    """The input and keys of a node, with the quantizing nodes that the plug-in takes with it."""
    alone: tuple[str, Keys] = node.input[0], {}
    before = scope.producers.get(node.input[0])
    users = scope.users[node.output[0]]
    if OPERATORS[node.op_type] not in QUANTIZABLE or len(users) != 1:
        return alone
    after = users[0]
    if before is None or before.op_type != "DequantizeLinear" or not before.input:
        return alone
    if after is None or after.op_type != "QuantizeLinear" or not after.output:
        return alone
    # An initializer that is also an input is only a default.
    if {*before.input[1:], *after.input[1:]} & {value.name for value in scope.graph.input}:
        return alone
    element_type = scope.element_type(before.input[0])
    if TYPES.get(element_type) not in CODES or scope.element_type(after.output[0]) != element_type:
        return alone
    try:
        keys = quantized_keys(quantization(scope, before, 1), quantization(scope, after, 1))
    except Skipped:
        return alone
    return before.input[0], keys


def padding(attributes: dict[str, Any]) -> str:
    mode = as_text(attributes.get("auto_pad")) or "NOTSET"
    pads = attributes.get("pads", [])
    if mode not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise Skipped(f"unknown auto_pad '{mode}'")
    if not any(pads):
        return {"SAME_UPPER": "same", "SAME_LOWER": "same_lower"}.get(mode, "")
    if mode != "NOTSET":
        raise Skipped(f"'pads' cannot go with auto_pad {mode}")
    before, after = sizes_text(pads[: len(pads) // 2]), sizes_text(pads[len(pads) // 2 :])
    return before if before == after else f"{before},{after}"


def pool_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    keys: Keys = {"layout": "" if attributes.get("channels_last") else "nchw"}
    p = attributes.get("p", 2)
    exponent: Keys = {"p": float(p) if p % 1 else int(p)} if p != 2 else {}
    if "Global" in node.op_type:
        return keys | {"kernel": "global"} | exponent
    kernel = attributes.get("kernel_shape", [])
    dilations = attributes.get("dilations", [])
    pad = padding(attributes)
    indices = len(node.output) > 1 and node.output[1] and bool(scope.users[node.output[1]])
    window: Keys = {
        "kernel": sizes_text(kernel),
        "stride": sizes_text(attributes.get("strides") or [1] * len(kernel)),
        "dilation": sizes_text(dilations) if set(dilations) != {1} else "",
        "pad": pad,
        "ceil": bool(attributes.get("ceil_mode")) and not pad.startswith("same"),
        "count_pad": bool(attributes.get("count_include_pad")),
        "indices": indices,
        "index_base": "tensor" if indices else "",
    }
    return keys | window | exponent


def reduction_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    axes = attributes.get("axes", [])
    if node.op_type.startswith("Arg"):
        axes = [attributes.get("axis", 0)]
    elif node.op_type.startswith("Reduce") and operand(node, 1):
        axes = scope.constant(node.input[1], "axes")
    return {
        "axes": axes_text(axes) if len(axes) or attributes.get("noop_with_empty_axes") else "",
        "keep_dims": bool(attributes.get("keepdims", 1)),
        "tie": "last" if attributes.get("select_last_index") else "",
    }


def type_name(element_type: int) -> str:
    if not element_type:
        raise Skipped("its input's type is unknown")
    if element_type not in TYPES:
        raise Skipped(f"clpool has no type {TensorProto.DataType.Name(element_type).lower()}")
    return TYPES[element_type]


def problem(scope: Scope, node: NodeProto, was_half: bool) -> str:
    plain_operator = node.op_type.removeprefix("QLinear")
    operator = OPERATORS[plain_operator]
    if node.op_type in QLINEAR:
        source = node.input[0]
        rounding = quantized_keys(quantization(scope, node, 1), quantization(scope, node, 3))
    else:
        source, rounding = fused_quantization(scope, node)
    element = "f16" if was_half and not rounding else type_name(scope.element_type(source))
    if element == "bool":
        operator = ON_BOOL.get(operator, operator)
    if operator == "mean" and element in ("s32", "s64"):
        rounding = {"round": "zero"}
    own_keys = pool_keys if plain_operator in POOLS else reduction_keys
    try:
        attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
        keys = own_keys(scope, node, attributes)
    except (TypeError, ValueError) as error:
        raise Skipped(f"an attribute is malformed: {error}") from error
    tensor: Keys = {"type": element, "shape": shape_text(scope.shape(source))}
    return problem_line(operator, tensor | keys | rounding)


def layer_nodes(model: onnx.ModelProto, folder: Path) -> list[tuple[Scope, NodeProto]]:
    return [(scope, node) for scope, node in Scope(model.graph, folder).nodes() if is_layer(node)]


def read(path: Path, sizes: Sizes) -> list[Layer]:
    model = onnx_graph.load(path, sizes)
    folder = path.absolute().parent
    # The runtime widens these for its CPU provider, but only after the plug-in has claimed them.
    halves = {
        node.name
        for scope, node in layer_nodes(model, folder)
        if scope.element_type(node.input[0]) == TensorProto.FLOAT16
    }
    return [
        make_layer(
            as_text(node.name or node.output[0]),
            node.op_type,
            partial(problem, scope, node, node.name in halves),
        )
        for scope, node in layer_nodes(onnx_graph.as_the_runtime_rewrites(model, folder), folder)
    ]
