"""An ONNX model as an execution provider is offered it: rewritten, with shapes and constants."""

import copy
import tempfile
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.inliner
from google.protobuf.message import DecodeError

from .layer import BadInput, Skipped, as_text, warn
from .sizes import Dimension, Sizes

# What the onnx package raises for a malformed model: its own errors have no common base.
MODEL_ERRORS = (
    DecodeError,
    onnx.checker.ValidationError,
    onnx.shape_inference.InferenceError,
    RuntimeError,
    ValueError,
)
# ONNX also defines these through other operators, which the runtime puts in their place if its CPU
# provider lacks their type.
FUNCTIONS = {
    *("Softmax", "LogSoftmax", "ReduceL1", "ReduceL2"),
    *("ReduceSumSquare", "ReduceLogSum", "ReduceLogSumExp"),
}


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def operand(node: onnx.NodeProto, position: int) -> str:
    return node.input[position] if position < len(node.input) else ""


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from all_graphs(inner)


def declared_shape(value: onnx.ValueInfoProto) -> list[Dimension] | None:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape"):
        return None
    return [
        dim.dim_value
        if dim.HasField("dim_value") and dim.dim_value >= 0
        else as_text(dim.dim_param)
        for dim in tensor.shape.dim
    ]


def fixed_shape(value: onnx.ValueInfoProto) -> list[int] | None:
    shape = declared_shape(value)
    if shape is None or any(isinstance(size, str) for size in shape):
        return None
    return [int(size) for size in shape]


class Scope:
    """One graph's values, and those of the graphs around it."""

    def __init__(self, graph: onnx.GraphProto, folder: Path, outer: "Scope | None" = None) -> None:
        self.graph = graph
        self.folder = folder
        values = {value.name: value for value in [*graph.input, *graph.output, *graph.value_info]}
        constants = {tensor.name: tensor for tensor in graph.initializer}
        self.producers = {name: node for node in graph.node for name in node.output}
        # None stands for a use from outside the graph's own nodes.
        self.users: dict[str, list[onnx.NodeProto | None]] = defaultdict(list)
        for value in graph.output:
            self.users[value.name].append(None)
        for node in graph.node:
            self._note_uses(node)
            if node.op_type == "Constant" and node.attribute and node.output:
                constants[node.output[0]] = _constant_tensor(node.attribute[0])
        for name, tensor in constants.items():
            values[name] = onnx.helper.make_tensor_value_info("", tensor.data_type, tensor.dims)
        self.values: ChainMap = outer.values.new_child(values) if outer else ChainMap(values)
        self.constants: ChainMap = (
            outer.constants.new_child(constants) if outer else ChainMap(constants)
        )

    def _note_uses(self, node: onnx.NodeProto) -> None:
        for name in node.input:
            self.users[name].append(node)
        for inner in (graph for direct in subgraphs(node) for graph in all_graphs(direct)):
            for name in (name for user in inner.node for name in user.input):
                self.users[name].append(None)

    def nodes(self) -> Iterator[tuple["Scope", onnx.NodeProto]]:
        for node in self.graph.node:
            yield self, node
            for inner in subgraphs(node):
                yield from Scope(inner, self.folder, self).nodes()

    def element_type(self, name: str) -> int:
        return self.values[name].type.tensor_type.elem_type if name in self.values else 0

    def shape(self, name: str) -> list[int]:
        shape = fixed_shape(self.values[name]) if name in self.values else None
        if shape is None:
            raise Skipped("its input's shape is known only at run time")
        return shape

    def constant(self, name: str, meaning: str) -> Any:
        """A flat NumPy array."""
        if name not in self.constants:
            raise Skipped(f"the value of its {meaning} is known only at run time")
        try:
            return onnx.numpy_helper.to_array(self.constants[name], str(self.folder)).ravel()
        except (*MODEL_ERRORS, OSError, TypeError, KeyError) as error:
            raise Skipped(f"cannot read its {meaning}: {error}") from error


def _constant_tensor(attribute: onnx.AttributeProto) -> onnx.TensorProto:
    if attribute.name == "value_ints":
        count = [len(attribute.ints)]
        return onnx.helper.make_tensor("", onnx.TensorProto.INT64, count, attribute.ints)
    if attribute.name == "value_float":
        return onnx.helper.make_tensor("", onnx.TensorProto.FLOAT, [], [attribute.f])
    return attribute.t


def _inputs(graph: onnx.GraphProto) -> dict[str, onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in graph.initializer}
    return {as_text(value.name): value for value in graph.input if value.name not in weights}


def _forget_stale_shapes(graph: onnx.GraphProto) -> None:
    """Making a model dynamic often leaves inner shapes at the size that it was exported with."""
    if all(fixed_shape(value) is not None for value in _inputs(graph).values()):
        return
    for value in [*graph.value_info, *graph.output]:
        if fixed_shape(value) is not None:
            value.type.tensor_type.ClearField("shape")


def _set_sizes(graph: onnx.GraphProto, shapes: dict[str, list[int]], named: dict[str, int]) -> None:
    for name, value in _inputs(graph).items():
        if name in shapes:
            element_type = value.type.tensor_type.elem_type
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element_type, shapes[name]))
    for value in [*graph.value_info, *graph.output]:
        for dim in value.type.tensor_type.shape.dim:
            if dim.dim_param in named:
                dim.dim_value = named[dim.dim_param]


def _name_nodes(model: onnx.ModelProto) -> None:
    """After its output, as the plug-in's log does. A name follows its node through rewriting."""
    nodes = [node for graph in all_graphs(model.graph) for node in graph.node]
    taken = {node.name for node in nodes}
    for node in nodes:
        if not node.name and node.output:
            name = as_text(node.output[0])
            while name in taken:
                name += "_"
            node.name = name
            taken.add(name)


def _load(path: Path) -> onnx.ModelProto:
    model = onnx.load(path, format="protobuf", load_external_data=False)
    if not model.graph.node and not model.graph.input:
        raise BadInput("not an ONNX or TensorFlow Lite model: it holds no graph")
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    _forget_stale_shapes(model.graph)
    _name_nodes(model)
    return model


def _half_nodes(model: onnx.ModelProto, folder: Path) -> set[str]:
    return {
        node.name
        for scope, node in Scope(model.graph, folder).nodes()
        if scope.element_type(operand(node, 0)) == onnx.TensorProto.FLOAT16
    }


def _keep_functions_whole(graph: onnx.GraphProto, halves: set[str]) -> None:
    """Puts those on float16 between casts, so that they survive as they do with the plug-in."""
    for position in reversed(range(len(graph.node))):
        node = graph.node[position]
        for inner in subgraphs(node):
            _keep_functions_whole(inner, halves)
        if node.op_type not in FUNCTIONS or node.name not in halves or not node.output:
            continue
        source, result = node.input[0], node.output[0]
        node.input[0], node.output[0] = f"{result}/wide input", f"{result}/wide output"
        cast = partial(onnx.helper.make_node, "Cast")
        before = cast([source], node.input[:1], to=onnx.TensorProto.FLOAT)
        after = cast(node.output[:1], [result], to=onnx.TensorProto.FLOAT16)
        graph.node.insert(position + 1, after)
        graph.node.insert(position, before)


def _disguise_group_norms(model: onnx.ModelProto) -> dict[str, list[onnx.AttributeProto]]:
    """As instance norms, which the runtime does not spell out. Returns their own attributes."""
    found = {}
    for node in (node for graph in all_graphs(model.graph) for node in graph.node):
        if node.op_type == "GroupNormalization":
            found[node.name] = copy.deepcopy(list(node.attribute))
            node.op_type = "InstanceNormalization"
            del node.attribute[:]
    return found


def _restore_group_norms(
    model: onnx.ModelProto, attributes: dict[str, list[onnx.AttributeProto]]
) -> None:
    for node in (node for graph in all_graphs(model.graph) for node in graph.node):
        if node.op_type == "InstanceNormalization" and node.name in attributes:
            node.op_type = "GroupNormalization"
            del node.attribute[:]
            node.attribute.extend(attributes[node.name])


def _rewrite(model: onnx.ModelProto, folder: Path) -> tuple[Any, onnx.ModelProto]:
    """A session, and the model after the rewrites that come before providers claim their nodes."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    with tempfile.TemporaryDirectory() as temporary:
        options.optimized_model_filepath = str(Path(temporary) / "model.onnx")
        session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
        )
        return session, onnx.load(options.optimized_model_filepath, load_external_data=False)


def opset_of(model: onnx.ModelProto) -> int:
    standard = (opset for opset in model.opset_import if opset.domain in ("", "ai.onnx"))
    return max((opset.version for opset in standard), default=onnx.defs.onnx_opset_version())


def _has_doubtful_shapes(model: onnx.ModelProto) -> bool:
    """Before opset 22, inference counts a last ceil_mode window that a run then drops."""
    is_old = opset_of(model) < 22
    attributes = (attribute for node in model.graph.node for attribute in node.attribute)
    return is_old and any(attribute.name == "ceil_mode" and attribute.i for attribute in attributes)


def _shapes_in_a_run(session: Any, graph: onnx.GraphProto) -> dict[str, list[int]]:
    needed = {value.name for value in session.get_inputs()}
    feed = {
        value.name: np.zeros(
            fixed_shape(value) or [],
            onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type),
        )
        for value in graph.input
        if value.name in needed
    }
    names = [
        found.name
        for found in session.get_outputs()
        if found.shape and all(isinstance(size, int) for size in found.shape)
    ]
    results = session.run(names, feed) if names else []
    return {name: list(result.shape) for name, result in zip(names, results, strict=True)}


def _with_runtime_facts(model: onnx.ModelProto, folder: Path) -> onnx.ModelProto:
    """Adds the shapes and constants that the runtime works out and the onnx package cannot.

    Every value is made an output meanwhile, so that no rewrite changes what a name stands for.
    """
    graph = model.graph
    output_count = len(graph.output)
    outputs = {value.name for value in graph.output}
    for name in (name for node in graph.node for name in node.output):
        if name and name not in outputs:
            graph.output.add(name=name)
    session, folded = _rewrite(model, folder)
    measured = _shapes_in_a_run(session, graph) if _has_doubtful_shapes(model) else {}
    del graph.output[output_count:]
    declared = {value.name: value for value in [*graph.value_info, *graph.output]}
    for found in session.get_outputs():
        # The runtime reports a scalar and an unknown rank alike.
        shape = measured.get(found.name, found.shape) or None
        if found.type.startswith("tensor(") and (shape or found.name not in declared):
            element_type = onnx.TensorProto.DataType.Value(found.type[7:-1].upper())
            value = declared.get(found.name) or graph.value_info.add(name=found.name)
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element_type, shape))
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    computed = {name for node in graph.node for name in node.output}
    model.graph.initializer.extend(t for t in folded.graph.initializer if t.name in computed)
    return model


def read_model(path: Path, sizes: Sizes) -> tuple[onnx.ModelProto, set[str]]:
    """The model as the runtime rewrites it, with the user's sizes, and its nodes on float16.

    The runtime folds a Pad into its pool and moves a Transpose past a reduction, for example. It
    does so while sizes are open, and would decide otherwise if they were set first. It widens
    float16 for its CPU provider, but only after the plug-in has claimed its nodes.
    """
    folder = path.absolute().parent
    try:
        model = _load(path)
        inputs = _inputs(model.graph)
        shapes = sizes.resolve({name: declared_shape(value) for name, value in inputs.items()})
        written = copy.deepcopy(model)
        _set_sizes(written.graph, shapes, sizes.named)
        written = onnx.shape_inference.infer_shapes(written, data_prop=True)
    except MODEL_ERRORS as error:
        raise BadInput(f"not a valid ONNX or TensorFlow Lite model: {error}") from error
    halves = _half_nodes(written, folder)
    _keep_functions_whole(model.graph, halves)
    group_norms = _disguise_group_norms(model)
    try:
        _, rewritten = _rewrite(model, folder)
        _set_sizes(rewritten.graph, shapes, sizes.named)
        rewritten = _with_runtime_facts(rewritten, folder)
        _restore_group_norms(rewritten, group_norms)
        return rewritten, halves
    except Exception as error:  # the runtime's exceptions have no narrower base
        warn(f"listing the layers as written, not as ONNX Runtime would rewrite them: {error}")
        return written, halves
