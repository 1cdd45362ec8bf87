"""Declines, options, the log and the library file."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import (
    CLPOOL,
    PLUGIN,
    captured_log,
    execute,
    parse_model,
    plugin_session,
    profiled_nodes,
    profiling_options,
    session_options,
)

quick = pytest.mark.quick

POOL = """(float[1,3,8,8] x) => (float[] y) {
    [pool] y = MaxPool <kernel_shape=[2,2], strides=[2,2]> (x) }"""
FEED = {"x": np.ones((1, 3, 8, 8), np.float32)}


def run_pool(**provider_options):
    with captured_log() as log:
        plugin_session(parse_model(POOL), **provider_options).run(None, FEED)
    return log


def run_in_new_process(code, **environment):
    program = f"from harness import *; import numpy as np\n{code}"
    folder = Path(__file__).parent
    return execute(sys.executable, "-c", program, cwd=folder, env=os.environ | environment)


@quick
def test_exports_two_symbols_and_links_no_runtime():
    symbols = execute("nm", "-D", "--defined-only", "--format=just-symbols", PLUGIN).stdout
    assert symbols.split() == ["CreateEpFactories", "ReleaseEpFactory"]
    libraries = execute("readelf", "-d", PLUGIN).stdout
    assert "[libc." in libraries
    assert "[libonnxruntime" not in libraries and "[libclpool.so" not in libraries


@pytest.mark.parametrize(
    "tensor, node, reason",
    [
        ("float[4,4]", "LpNormalization <p=1>", "'p' is 1"),
        ("int32[4,4]", "ReduceL2", "l2 does not take type s32"),
        ("float[2,2,2,2,2,2,2,2,2]", "ReduceMax <axes=[0,2,4,6,8]>", "do not merge"),
        ("float[N,1,2,2,2,2]", "AveragePool <kernel_shape=[1,1,1,1]>", "rank"),
        ("float[1,1,1]", "MaxPool <kernel_shape=[2], dilations=[2], pads=[1,1]>", "no element"),
        ("float[1,4398046511104]", "Softmax", "cannot be cut"),
    ],
)
@quick
def test_declined_with_a_reason(tensor, node, reason):
    model = parse_model(f"({tensor} x) => ({tensor.split('[')[0]}[] y) {{ y = {node} (x) }}", 17)
    with captured_log() as log:
        plugin_session(model, session_options(), fallback=True)
    assert log.declines[0].startswith(f"{node.split()[0]} 'y': ")
    assert reason in log.declines[0]


@quick
def test_a_declined_layer_runs_on_the_cpu_beside_a_claimed_one(tmp_path):
    model = parse_model("""(float[1,3,8,8] x) => (int32[] y) {
        pooled = MaxPool <kernel_shape=[2,2], strides=[2,2]> (x)
        whole = Cast <to=6> (pooled)
        y = ReduceL2 (whole) }""")
    session = plugin_session(model, profiling_options(tmp_path), fallback=True)
    assert session.run(None, FEED)[0].item() == 6
    nodes = profiled_nodes(session)
    assert {op for provider, op, _ in nodes if provider != "clpool"} == {"Cast", "ReduceL2"}
    assert len(nodes) == 3


@quick
def test_log_names_the_problem_variant_and_source():
    (planned,) = run_pool().planned
    assert planned.name == "pool"
    assert planned.source in ("the heuristic", "the shipped database")
    assert planned.variant in execute(CLPOOL, "explain", planned.problem).stdout


@quick
def test_a_name_cannot_forge_a_log_line():
    model = parse_model(POOL)
    model.graph.node[0].name = "a%s%n\nforged\x1b[2J"
    with captured_log() as log:
        plugin_session(model)
    assert log.planned[0].name == "a%s%n forged [2J"


@pytest.mark.parametrize("device", ["0", "opencl"])
@quick
def test_device_option(device):
    assert "running on " in run_pool(device=device).text


@pytest.mark.parametrize(
    "operators, claimed",
    [
        ("", True),
        ("Softmax, maxpool", True),
        ("Softmax", False),
        ("-Softmax", True),
        ("-MaxPool", False),
    ],
)
@quick
def test_operators_option(operators, claimed):
    with captured_log() as log:
        plugin_session(parse_model(POOL), fallback=True, operators=operators)
    assert (len(log.planned), log.declines) == (claimed, [])


@pytest.mark.parametrize(
    "option, message",
    [
        ({"device": "no such thing"}, "no such thing"),
        ({"verify": "perhaps"}, "'verify' is 'perhaps'"),
        ({"operators": "MaxPool,Conv"}, "'operators' has 'Conv'"),
        ({"operators": "Max"}, "'operators' has 'Max'"),
        ({"tuning": "x"}, "no option 'tuning'"),
    ],
)
@quick
def test_bad_option(option, message):
    with pytest.raises(Exception, match=message):
        run_pool(**option)


@quick
def test_missing_and_damaged_tuning_files_are_reported(tmp_path):
    path = tmp_path / "tuning.json"
    assert f"there is no tuning file '{path}'" in run_pool(tuning_file=str(path)).text
    path.write_text("{")
    assert str(path) in run_pool(tuning_file=str(path)).text


@quick
def test_verify_checks_every_run_and_only_on_request():
    assert "verified MaxPool 'pool': 48 results" in run_pool(verify="1").text
    assert "verified" not in run_pool().text


def test_verify_warns_of_flushed_subnormal_inputs(tmp_path):
    code = """model = parse_model("(float[2] x) => (float[] y) { y = ReduceProd (x) }")
plugin_session(model, device="pthread", verify="1").run(None, {"x": np.float32([1e-40, 1e30])})"""
    flags = "-cl-denorms-are-zero"
    result = run_in_new_process(code, POCL_EXTRA_BUILD_FLAGS=flags, XDG_CACHE_HOME=str(tmp_path))
    assert result.returncode == 0, result.stderr
    assert "ReduceProd 'y': 1 results differ" in result.stderr and "verified" not in result.stderr


def test_verify_stops_a_run_on_a_faulty_device(tmp_path):
    """PoCL is made to compile log as log2. Only doubles use the driver's."""
    code = """model = parse_model("(double[4] x) => (double[] y) { y = ReduceLogSum (x) }")
plugin_session(model, device="pthread", verify="1").run(None, {"x": np.ones(4)})"""
    flags = "-D_cl_log=_cl_log2"
    result = run_in_new_process(code, POCL_EXTRA_BUILD_FLAGS=flags, XDG_CACHE_HOME=str(tmp_path))
    assert result.returncode == 1
    assert "ReduceLogSum 'y': " in result.stderr.splitlines()[-1]


def test_without_a_driver_the_session_fails_with_the_cause(tmp_path):
    code = f"plugin_session(parse_model({POOL!r}))"
    result = run_in_new_process(code, OCL_ICD_VENDORS=str(tmp_path))
    assert result.returncode == 1
    assert "clpool cannot open a device" in result.stderr


@pytest.mark.parametrize("shape", ["[4]", "[N]"])
def test_f64_is_declined_on_a_device_without_doubles(shape, tmp_path):
    wrapper, source = tmp_path / "hide_doubles.so", Path(__file__).with_name("hide_doubles.c")
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wl,--no-as-needed", "-lOpenCL", "-ldl"]
    execute("cc", source, "-o", wrapper, *flags, check=True)
    code = f"""model = parse_model("(double{shape} x) => (double[] y) {{ y = ReduceSum (x) }}")
print(plugin_session(model, fallback=True).run(None, {{"x": np.ones(4)}})[0])"""
    result = run_in_new_process(code, LD_PRELOAD=str(wrapper))
    assert result.stdout == "[4.]\n"
    assert "declined ReduceSum 'y': the device has no double precision" in result.stderr


def test_registers_again_after_being_unregistered():
    code = f"""for _ in range(2):
    plugin_session(parse_model({POOL!r})).run(None, {{"x": np.ones((1, 3, 8, 8), np.float32)}})
    devices.cache_clear()
    ort.unregister_execution_provider_library(PLUGIN.stem)"""
    result = run_in_new_process(code)
    assert result.returncode == 0, result.stderr
