"""Sessions with and without the plug-in, its log, and the built programs."""

import contextlib
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnx.parser
import onnxruntime as ort

BUILD = Path(__file__).resolve().parents[2] / "build"
PLUGIN = BUILD / "integrations/onnxruntime/libclpool_onnxruntime.so"
LAYERS = BUILD / "integrations/clpool-layers"
CLPOOL = BUILD / "clpool"


@functools.cache
def devices():
    before = len(ort.get_ep_devices())
    ort.register_execution_provider_library(PLUGIN.stem, str(PLUGIN))
    return ort.get_ep_devices()[before:]


def session_options(**settings):
    options = ort.SessionOptions()
    for name, value in settings.items():
        setattr(options, name, value)
    return options


def source_of(model):
    return model.SerializeToString() if isinstance(model, onnx.ModelProto) else model


def plugin_session(model, options=None, *, fallback=False, **provider_options):
    """Without `fallback`, any node left to the CPU provider is an error."""
    options = options or session_options(log_severity_level=1)
    options.add_session_config_entry("session.disable_cpu_ep_fallback", str(int(not fallback)))
    options.add_provider_for_devices(devices(), provider_options)
    session = ort.InferenceSession(source_of(model), options, enable_fallback=False)
    assert session.get_providers()[0] == "clpool"
    return session


def cpu_session(model, options=None):
    return ort.InferenceSession(source_of(model), options, ["CPUExecutionProvider"])


def parse_model(text, opset=21):
    """A graph in ONNX's text form. An output declared as `float[] y` has any shape."""
    heading = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1, "other": 1]>'
    return onnx.parser.parse_model(f"{heading} graph {text}")


class Planned(NamedTuple):
    operator: str
    name: str
    problem: str
    variant: str
    source: str


class Log:
    text = ""

    @property
    def planned(self):
        pattern = r"planned (\w+) '(.*)' as \[(.*)\] on (\S*), from ([\w' ]*)"
        return [Planned(*found) for found in re.findall(pattern, self.text)]

    @property
    def problems(self):
        return [planned.problem for planned in self.planned]

    @property
    def programs(self):
        return max(map(int, re.findall(r"programs so far: (\d+)", self.text)))

    @property
    def declines(self):
        return re.findall(r"\] declined ([^\x1b\n]*)", self.text)


@contextlib.contextmanager
def captured_log():
    """The runtime writes its log to the process's standard error."""
    log = Log()
    saved = os.dup(2)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), 2)
        try:
            yield log
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            file.seek(0)
            log.text = file.read().decode(errors="replace")


def sample(shape, dtype=np.float32):
    generator = np.random.default_rng(1)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return generator.integers(max(limits.min, -30000), min(limits.max, 30000), shape, dtype)
    return generator.standard_normal(shape).astype(dtype)


def compare(model, feed, *, tolerance=0, fallback=False):
    with captured_log() as log:
        results = plugin_session(model, fallback=fallback, verify="1").run(None, feed)
    assert "CPU reference" not in log.text
    as_written = session_options(
        graph_optimization_level=ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    )
    for result, expected in zip(
        results, cpu_session(model, as_written).run(None, feed), strict=True
    ):
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(result.astype(float), expected.astype(float), 0, tolerance)
    return log


def profiling_options(folder):
    prefix = str(folder / "profile")
    return session_options(log_severity_level=1, enable_profiling=True, profile_file_prefix=prefix)


def profiled_nodes(session):
    """The provider, operator and name of each node that has run."""
    return {
        (event["args"]["provider"], event["args"]["op_name"], event["name"])
        for event in json.loads(Path(session.end_profiling()).read_text())
        if event["name"].endswith("_kernel_time")
    }


def execute(*command, **settings):
    return subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, **settings
    )


def run_layers(*arguments, **settings):
    return execute(sys.executable, LAYERS, *arguments, **settings)


def workload_of(model_path, *arguments):
    result = run_layers(model_path, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def problems_in(workload):
    """By name."""
    return dict(line.split(" | ") for line in workload.splitlines() if not line.startswith("#"))


def require(condition, complaint):
    if not condition:
        sys.exit(f"FAILED: {complaint}")
