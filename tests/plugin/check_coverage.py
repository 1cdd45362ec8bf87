"""How many of three public models' layers the plug-in takes, and each beside the CPU provider."""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from harness import captured_log, cpu_session, plugin_session, require, session_options

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "integrations/layers"))
from clpool_layers import onnx_norms
from clpool_layers.layer import is_related
from clpool_layers.onnx_graph import Scope

LEAST_SHARE = 0.95
# Of a layer's largest result. Either side may be 1e-5 from the truth.
LAYER_BOUND = 2e-5
TOKENS = np.random.default_rng(1).integers(20, 120, (1, 24))
MODELS = {
    ("sentence-transformers/all-MiniLM-L6-v2", "onnx/model_O2.onnx"): {
        "input_ids": 40 * TOKENS,
        "attention_mask": np.int64(np.arange(24) < 20)[None],
        "token_type_ids": 0 * TOKENS,
    },
    ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"): {
        "input": TOKENS,
        "input_lengths": np.int64([24]),
        "scales": np.float32([0, 1, 0]),  # no noise
    },
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"): {
        "input_ids": TOKENS,
        "style": np.random.default_rng(2).normal(0, 0.1, (1, 256)).astype(np.float32),
        "speed": np.float32([1]),
    },
}


def at_level(name, **settings):
    level = getattr(ort.GraphOptimizationLevel, name)
    return session_options(graph_optimization_level=level, **settings)


def as_offered(path, scratch):
    """The model after the rewrites that come before providers claim their nodes."""
    rewritten = str(scratch / "offered.onnx")
    cpu_session(path, at_level("ORT_ENABLE_BASIC", optimized_model_filepath=rewritten))
    return onnx.load(rewritten)


def layers_of(model):
    """Each layer's nodes, by the name that the plug-in gives it. The last has the result."""
    scope = Scope(model.graph, Path())
    layers = {node.name: [node] for node in model.graph.node if is_related(node.op_type)}
    for name, (mean, *_) in list(layers.items()):
        norm = onnx_norms.find(scope, mean) if mean.op_type == "ReduceMean" else None
        if norm:
            onnx_norms.take_operands(scope, norm)
            layers.pop(norm.means[-1].name)
            layers[name] = norm.nodes
    return layers


def model_of_layer(model, nodes):
    made = {name for node in nodes for name in node.output}
    needed = {name for node in nodes for name in node.input if name} - made
    constants = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    outputs = [onnx.ValueInfoProto(name=name) for name in nodes[-1].output if name]
    graph = onnx.helper.make_graph(nodes, "layer", [], outputs, constants)
    alone = onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=10)
    return alone, sorted(needed - {tensor.name for tensor in constants})


def layer_differences(model, layers, feed):
    """Both providers run each layer alone, on what it reads in a run of the whole."""
    pieces = {name: model_of_layer(model, nodes) for name, nodes in layers.items()}
    read = sorted({name for _, inputs in pieces.values() for name in inputs})
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in read)
    values = dict(
        zip(read, cpu_session(model, at_level("ORT_DISABLE_ALL")).run(read, feed), strict=True)
    )
    for name, (alone, inputs) in pieces.items():
        for each in inputs:
            element = onnx.helper.np_dtype_to_tensor_dtype(values[each].dtype)
            alone.graph.input.append(onnx.helper.make_tensor_value_info(each, element, None))
        given = {each: values[each] for each in inputs}
        ours = plugin_session(alone, at_level("ORT_DISABLE_ALL")).run(None, given)
        theirs = cpu_session(alone, at_level("ORT_DISABLE_ALL")).run(None, given)
        for got, wanted in zip(ours, theirs, strict=True):
            require(got.shape == wanted.shape, f"{name} gives another shape")
            largest = np.abs(wanted).max(initial=1)
            yield np.abs(got - wanted).max(initial=0) / largest, name


def distance(a, b):
    return f"{np.abs(a - b).max():.2g}" if a.shape == b.shape else "another length"


def check_model(path, feed, scratch):
    model = as_offered(path, scratch)
    layers = layers_of(model)
    with captured_log() as log:
        ours = plugin_session(path, fallback=True, verify="1").run(None, feed)[0]
    verified = set(re.findall(r"verified \w+ '(.*)': \d+ results match", log.text))
    kinds = Counter(planned.operator for planned in log.planned)
    total = sum(is_related(node.op_type) for node in model.graph.node)
    taken = sum(is_related(node.op_type) for name in verified for node in layers[name])
    print(f"  on clpool: {taken} of {total} nodes, as {dict(kinds)}")
    require(taken >= LEAST_SHARE * total, f"under {LEAST_SHARE:.0%}: {log.declines}")

    session = cpu_session(path)
    theirs = session.run(None, feed)[0]
    print(f"  the output, of up to {np.abs(theirs).max():.2g}, differs by {distance(ours, theirs)}")
    if "style" in feed:
        nudged = session.run(None, feed | {"style": np.nextafter(feed["style"], 1)})[0]
        print(f"  the CPU provider's own, with the style one bit up, by {distance(nudged, theirs)}")
    differences = sorted(layer_differences(model, {name: layers[name] for name in verified}, feed))
    worst, name = differences[-1]
    print(f"  largest difference in a layer, over its largest result: {worst:.2g}, in {name}")
    require(all(each <= LAYER_BOUND for each, _ in differences), f"over {LAYER_BOUND}")


def check_coverage(download, scratch):
    for (repository, file), feed in MODELS.items():
        print(f"\n{repository}, {file}", flush=True)
        check_model(download(repository, file), feed, scratch)
