"""An ONNX model as an execution provider is offered it: rewritten, with shapes and constants."""

import tempfile
from collections import ChainMap, defaultdict
from collections.abc import Iterator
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


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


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


def _set_sizes(graph: onnx.GraphProto, sizes: Sizes) -> None:
    weights = {tensor.name for tensor in graph.initializer}
    inputs = {as_text(value.name): value for value in graph.input if value.name not in weights}
    was_open = any(fixed_shape(value) is None for value in inputs.values())
    shapes = sizes.resolve({name: declared_shape(value) for name, value in inputs.items()})
    for name, shape in shapes.items():
        tensor = inputs[name].type.tensor_type
        inputs[name].type.CopyFrom(onnx.helper.make_tensor_type_proto(tensor.elem_type, shape))
    for value in [*graph.value_info, *graph.output]:
        # Making a model dynamic often leaves these at the size that it was exported with.
        if was_open and fixed_shape(value) is not None:
            value.type.tensor_type.ClearField("shape")
        for dim in value.type.tensor_type.shape.dim:
            if dim.dim_param in sizes.named:
                dim.dim_value = sizes.named[dim.dim_param]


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


def load(path: Path, sizes: Sizes) -> onnx.ModelProto:
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
        if not model.graph.node and not model.graph.input:
            raise BadInput("not an ONNX or TensorFlow Lite model: it holds no graph")
        if model.functions:
            model = onnx.inliner.inline_local_functions(model)
        _set_sizes(model.graph, sizes)
        _name_nodes(model)
        return onnx.shape_inference.infer_shapes(model, data_prop=True)
    except MODEL_ERRORS as error:
        raise BadInput(f"not a valid ONNX or TensorFlow Lite model: {error}") from error


def _open_session(model: onnx.ModelProto, folder: Path, save_rewritten: Path | None = None) -> Any:
    import onnxruntime

    levels = onnxruntime.GraphOptimizationLevel
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = levels.ORT_DISABLE_ALL
    if save_rewritten:
        # The higher levels come after providers have claimed their nodes.
        options.graph_optimization_level = levels.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(save_rewritten)
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
    )


def _has_doubtful_shapes(model: onnx.ModelProto) -> bool:
    """Before opset 22, inference counts a last ceil_mode window that a run then drops."""
    is_old = any(not opset.domain and opset.version < 22 for opset in model.opset_import)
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


def _add_runtime_shapes(model: onnx.ModelProto, folder: Path) -> None:
    """The onnx package cannot see through the runtime's own operators, such as QLinearAdd."""
    graph = model.graph
    output_count = len(graph.output)
    outputs = {value.name for value in graph.output}
    for name in (name for node in graph.node for name in node.output):
        if name and name not in outputs:
            graph.output.add(name=name)
    session = _open_session(model, folder)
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


def as_the_runtime_rewrites(model: onnx.ModelProto, folder: Path) -> onnx.ModelProto:
    """The runtime folds a Pad into its pool and moves a Transpose past a reduction, for example."""
    try:
        with tempfile.TemporaryDirectory() as temporary:
            saved = Path(temporary) / "model.onnx"
            _open_session(model, folder, saved)
            rewritten = onnx.load(saved, load_external_data=False)
        _add_runtime_shapes(rewritten, folder)
        return onnx.shape_inference.infer_shapes(rewritten, data_prop=True)
    except Exception as error:  # the runtime's exceptions have no narrower base
        warn(f"listing the layers as written, not as ONNX Runtime would rewrite them: {error}")
        return model
