"""ONNX's own node tests, with the CPU provider turned off."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import captured_log, plugin_session

NODE_TESTS = Path(onnx.__file__).parent / "backend/test/data/node"
PREFIXES = """averagepool maxpool lppool global maxunpool reduce_ argmax argmin softmax logsoftmax
    layer_normalization rms_normalization l1normalization l2normalization lpnormalization
    group_normalization instancenorm top_k cumsum"""
DECLINED = {
    "l1normalization_axis_0": "'p' is 1",
    "l1normalization_axis_1": "'p' is 1",
    "l1normalization_axis_last": "'p' is 1",
    "maxunpool_export_with_output_shape": "not straight from a MaxPool",
}
QUICK = {
    "averagepool_2d_ceil",
    "cumsum_2d_int32",
    "group_normalization_example",
    "maxunpool_export_without_output_shape",
    "reduce_log_sum_exp_keepdims_example",
    "reduce_max_bool_inputs",
    "reduce_sum_empty_axes_input_noop",
    "reduce_sum_empty_set_non_reduced_axis_zero",
}
# An expanded case spells the operator out in other operators.
CASES = sorted(
    folder.name.removeprefix("test_")
    for prefix in PREFIXES.split()
    for folder in NODE_TESTS.glob(f"test_{prefix}*")
    if "_expanded" not in folder.name
)


def tensors(folder, kind):
    paths = sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


@pytest.mark.quick
def test_every_case_is_found():
    assert len(CASES) == 253
    assert set(CASES) >= QUICK


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.quick] * (case in QUICK)) for case in CASES]
)
def test_case(case):
    folder = NODE_TESTS / f"test_{case}"
    model = onnx.load(folder / "model.onnx")
    inputs = tensors(folder, "input")
    if case in DECLINED:
        with captured_log() as log:
            plugin_session(model, fallback=True)
        assert DECLINED[case] in log.declines[0]
        return
    names = [value.name for value in model.graph.input]
    results = plugin_session(model, verify="1").run(None, dict(zip(names, inputs, strict=True)))
    for result, expected in zip(results, tensors(folder, "output"), strict=True):
        # The tolerance is that of ONNX's own test runner.
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-7, strict=True)
