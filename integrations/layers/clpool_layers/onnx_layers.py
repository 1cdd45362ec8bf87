"""ONNX nodes as the problems that the plug-in plans for them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto

from . import onnx_affine, onnx_graph, onnx_norms
from .layer import (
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
from .onnx_graph import Scope, attributes_of, operand
from .sizes import Sizes
from .verdict import refusal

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
NORMALIZATIONS = {
    "Softmax": "softmax",
    "LogSoftmax": "log_softmax",
    "LayerNormalization": "layer_norm",
    "RMSNormalization": "rms_norm",
    "SimplifiedLayerNormalization": "rms_norm",
    "LpNormalization": "l2_normalize",
    "InstanceNormalization": "layer_norm",
    "GroupNormalization": "layer_norm",
}
SKIPPING = {"SkipLayerNormalization": "layer_norm", "SkipSimplifiedLayerNormalization": "rms_norm"}
OTHERS = {"MaxUnpool": "max_unpool", "TopK": "top_k", "CumSum": "cumsum"}
STANDARD = POOLS | REDUCTIONS | NORMALIZATIONS | OTHERS
OPERATORS = STANDARD | SKIPPING
QLINEAR = {"QLinearAveragePool", "QLinearGlobalAveragePool"}
QUANTIZABLE = {"avg_pool", "max_pool", "mean", "sum", "max", "min", "top_k"}
ON_BOOL = {"max": "any", "min": "all"}
TYPES: dict[int, str] = {
    TensorProto.FLOAT: "f32",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.DOUBLE: "f64",
    TensorProto.UINT16: "u16",
    TensorProto.UINT32: "u32",
    TensorProto.UINT64: "u64",
    TensorProto.UINT8: "u8",
    TensorProto.INT8: "s8",
    TensorProto.INT16: "s16",
    TensorProto.INT32: "s32",
    TensorProto.INT64: "s64",
    TensorProto.BOOL: "bool",
}
CODES = {"u8", "s8", "u16", "s16"}
WIDE_INTEGERS = {"u32", "s32", "u64", "s64"}
# How the runtime names a float16 value that it has widened for its CPU provider.
WIDENED = "InsertedPrecisionFreeCast_"
Keys = dict[str, object]


def is_layer(node: NodeProto) -> bool:
    contributed = QLINEAR | set(SKIPPING)
    names = {"": STANDARD, "ai.onnx": STANDARD, "com.microsoft": contributed}.get(node.domain, ())
    return node.op_type in names and bool(node.input and node.output)


def is_used(scope: Scope, node: NodeProto, output: int) -> bool:
    return any(name and scope.users[name] for name in node.output[output : output + 1])


def quantization(scope: Scope, node: NodeProto, position: int) -> str:
    scale = scope.constant(operand(node, position), "scale")
    zero_name = operand(node, position + 1)
    zero_point = scope.constant(zero_name, "zero point") if zero_name else [0]
    if scale.dtype != "float32" or len(scale) != 1 or len(zero_point) != 1:
        raise Skipped("it takes one f32 scale and one zero point")
    return f"{scale[0]!s},{int(zero_point[0])}"


def quantized_keys(op_type: str, before: str, after: str) -> Keys:
    averages = "Average" in op_type or "Mean" in op_type
    return {
        "quant": before,
        "out_quant": after if after != before else "",
        "round": "" if op_type == "TopK" else "even_centered" if averages else "even",
    }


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
        ends = quantization(scope, before, 1), quantization(scope, after, 1)
    except Skipped:
        return alone
    return before.input[0], quantized_keys(node.op_type, *ends)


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


def window_is_the_plane(scope: Scope, node: NodeProto) -> bool:
    attributes, shape = attributes_of(node), scope.shape(node.input[0])
    plane = shape[1:-1] if attributes.get("channels_last") else shape[2:]
    pad = padding(attributes)
    if pad.startswith("same"):
        strides = attributes.get("strides") or [1] * len(plane)
        pad = pad if any(s < size for s, size in zip(strides, plane, strict=True)) else ""
    return attributes.get("kernel_shape") == plane and not pad


def pool_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    keys: Keys = {"layout": "" if attributes.get("channels_last") else "nchw"}
    p = attributes.get("p", 2)
    exponent: Keys = {"p": float(p) if p % 1 else int(p)} if p != 2 else {}
    if "Global" in node.op_type:
        return keys | {"kernel": "global"} | exponent
    kernel = attributes.get("kernel_shape", [])
    dilations = attributes.get("dilations", [])
    pad = padding(attributes)
    indices = is_used(scope, node, 1)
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


def unpool_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    kernel = attributes.get("kernel_shape", [])
    strides = attributes.get("strides") or [1] * len(kernel)
    pads = attributes.get("pads") or [0] * 2 * len(kernel)
    before, after = pads[: len(kernel)], pads[len(kernel) :]
    pooled = scope.shape(node.input[0])
    axes = zip(pooled[2:], kernel, strides, before, after, strict=True)
    shape = pooled[:2] + [(n - 1) * s + k - b - a for n, k, s, b, a in axes]
    if operand(node, 2):
        pool = scope.producers.get(node.input[1])
        if pool is None or pool.op_type != "MaxPool":
            raise Skipped("it has an output_shape, and its indices are not straight from a MaxPool")
        least, shape = shape, list(scope.constant(node.input[2], "output_shape"))
        after = [a + max(0, m - n) for a, m, n in zip(after, least[2:], shape[2:], strict=True)]
    window = {"kernel_shape": kernel, "strides": strides, "pads": before + after}
    keys = pool_keys(scope, node, window)
    return keys | {"shape": shape_text(shape), "index_base": "tensor"}


def top_k_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    k = scope.constant(node.input[1], "k")[0] if operand(node, 1) else attributes.get("k", 0)
    return {
        "axes": str(attributes.get("axis", -1)),
        "k": str(int(k)),
        "smallest": not attributes.get("largest", 1),
        "indices": is_used(scope, node, 1),
    }


def cumsum_keys(scope: Scope, node: NodeProto, attributes: dict[str, Any]) -> Keys:
    return {
        "axes": axes_text(scope.constant(operand(node, 1), "axis")),
        "exclusive": attributes.get("exclusive"),
        "reverse": attributes.get("reverse"),
    }


def normalized_axes(op_type: str, attributes: dict[str, Any], rank: int, opset: int) -> range:
    flattens = op_type.endswith("Softmax") and opset < 13
    axis = attributes.get("axis", 1 if flattens else -1)
    if not -rank <= axis < rank:
        raise Skipped(f"its axis, {axis}, is outside rank {rank}")
    takes_rest = flattens or OPERATORS[op_type] in ("layer_norm", "rms_norm")
    return range(axis % rank, rank if takes_rest else axis % rank + 1)


def epsilon_keys(op_type: str, attributes: dict[str, Any], element: str) -> Keys:
    if op_type.endswith("Softmax"):
        return {}
    if op_type == "LpNormalization":
        if attributes.get("p", 2) != 2:
            raise Skipped(f"LpNormalization's 'p' is {attributes['p']}, not 2")
        return {"eps": 1e-154 if element == "f64" else 1e-19}
    usual = np.float32(1e-12 if op_type in SKIPPING else 1e-5)
    return {"eps": repr(float(attributes.get("epsilon", usual)))}


def type_name(element_type: int) -> str:
    if not element_type:
        raise Skipped("its input's type is unknown")
    if element_type not in TYPES:
        raise Skipped(f"clpool has no type {TensorProto.DataType.Name(element_type).lower()}")
    return TYPES[element_type]


def written_type(scope: Scope, name: str) -> str:
    return "f16" if name.startswith(WIDENED) else type_name(scope.element_type(name))


class Reader:
    def __init__(self, path: Path, sizes: Sizes) -> None:
        model, self.halves = onnx_graph.read_model(path, sizes)
        folder = path.absolute().parent
        self.nodes = [pair for pair in Scope(model.graph, folder).nodes() if pair[1].output]
        self.opset = onnx_graph.opset_of(model)

    def float_type(self, scope: Scope, node: NodeProto, source: str) -> str:
        return "f16" if node.name in self.halves else written_type(scope, source)

    def normalization_keys(self, scope: Scope, node: NodeProto, element: str) -> Keys:
        attributes, shape = attributes_of(node), scope.shape(node.input[0])
        keys = epsilon_keys(node.op_type, attributes, element)
        if node.op_type in ("InstanceNormalization", "GroupNormalization"):
            return onnx_affine.channel_keys(shape, attributes.get("num_groups"), self.opset) | keys
        has_statistics = is_used(scope, node, 1) or is_used(scope, node, 2)
        if has_statistics and node.op_type != "LayerNormalization":
            raise Skipped("its statistics for training are used")
        axes = normalized_axes(node.op_type, attributes, len(shape), self.opset)
        operands = {
            role: onnx_affine.Operand(scope.shape(name), written_type(scope, name))
            for role, name in zip(onnx_affine.roles_of(node.op_type), node.input[1:], strict=False)
            if name
        }
        keys |= onnx_affine.operand_keys(operands, shape, axes, element)
        # An RMSNormalization's result has the type of its scale.
        result: Keys = {"out_type": keys.get("weight_type"), "keep_sum": is_used(scope, node, 3)}
        return {"axes": axes_text(axes)} | keys | result

    def own_keys(self, scope: Scope, node: NodeProto, element: str) -> Keys:
        if node.op_type in NORMALIZATIONS | SKIPPING:
            return self.normalization_keys(scope, node, element)
        others = {"MaxUnpool": unpool_keys, "TopK": top_k_keys, "CumSum": cumsum_keys}
        usual = reduction_keys if node.op_type in REDUCTIONS else pool_keys
        return others.get(node.op_type, usual)(scope, node, attributes_of(node))

    def line(self, scope: Scope, node: NodeProto, source: str, rounding: Keys) -> str:
        operator = OPERATORS[node.op_type.removeprefix("QLinear")]
        if rounding:
            element = type_name(scope.element_type(source))
        else:
            element = self.float_type(scope, node, source)
        if element == "bool":
            operator = ON_BOOL.get(operator, operator)
        if operator == "mean" and element in WIDE_INTEGERS:
            rounding = {"round": "zero"}
        keys = self.own_keys(scope, node, element)
        tensor: Keys = {"type": element, "shape": shape_text(scope.shape(source))}
        return problem_line(operator, tensor | keys | rounding)

    def problem(self, scope: Scope, node: NodeProto) -> str:
        if node.op_type in QLINEAR:
            ends = quantization(scope, node, 1), quantization(scope, node, 3)
            keys = quantized_keys(node.op_type, *ends)
            if "Global" not in node.op_type and not window_is_the_plane(scope, node):
                keys["round"] = "even"
            return self.line(scope, node, node.input[0], keys)
        source, rounding = fused_quantization(scope, node)
        fused = self.line(scope, node, source, rounding)
        # Where clpool refuses the three nodes together, the plug-in takes the middle one.
        return self.line(scope, node, node.input[0], {}) if rounding and refusal(fused) else fused

    def spelled_problem(self, scope: Scope, norm: onnx_norms.SpelledNorm) -> str:
        last_axes, epsilon = onnx_norms.complete(scope, norm)
        element = self.float_type(scope, norm.means[0], norm.source)
        operands = {
            role: onnx_affine.Operand(scope.shape(name), element)
            for role, name in norm.operands.items()
        }
        shape, view = onnx_affine.widened(scope.shape(norm.source), operands.values())
        axes = [axis + len(shape) for axis in last_axes]
        keys: Keys = {"type": element, **view, "axes": axes_text(axes), "eps": repr(epsilon)}
        keys |= onnx_affine.operand_keys(operands, shape, axes, element)
        return problem_line(OPERATORS[norm.op_type], keys)

    def layers(self) -> Iterator[Layer]:
        means = ((scope, node) for scope, node in self.nodes if node.op_type == "ReduceMean")
        norms = [norm for scope, node in means if (norm := onnx_norms.find(scope, node))]
        norm_of = {mean.output[0]: norm for norm in norms for mean in norm.means}
        for scope, node in self.nodes:
            name = as_text(node.name or node.output[0])
            if norm := norm_of.get(node.output[0]):
                if node == norm.means[0]:
                    yield checked(name, norm.op_type, partial(self.spelled_problem, scope, norm))
            elif is_layer(node):
                yield checked(name, node.op_type, partial(self.problem, scope, node))
            elif is_related(as_text(node.op_type)):
                yield lacking_layer(name, as_text(node.op_type))


def checked(name: str, operator: str, describe: Callable[[], str]) -> Layer:
    try:
        return make_layer(name, operator, describe)
    except (TypeError, ValueError) as error:
        return Layer(name, operator, why_skipped=f"an attribute is malformed: {error}")


def read(path: Path, sizes: Sizes) -> list[Layer]:
    return list(Reader(path, sizes).layers())
