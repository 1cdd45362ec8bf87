"""Trained models through the plug-in: results, coverage, whole-model time, and tuning."""

import argparse
import json
import logging
import tempfile
from pathlib import Path

import numpy as np
import skimage
import tflite_model
from check_coverage import check_coverage
from check_minilm import check_minilm
from harness import (
    CLPOOL,
    captured_log,
    cpu_session,
    execute,
    plugin_session,
    problems_in,
    profiled_nodes,
    profiling_options,
    require,
    workload_of,
)
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from time_models import print_times

PHOTOGRAPHS = ("chelsea", "coffee", "astronaut", "rocket")
LOGIT_BOUND = 1e-4


def photographs():
    """Those that scikit-image ships, cut square and normalised as for ImageNet."""
    images = []
    for name in PHOTOGRAPHS:
        image = getattr(skimage.data, name)()
        side = min(image.shape[:2])
        top, left = ((size - side) // 2 for size in image.shape[:2])
        square = skimage.transform.resize(image[top : top + side, left : left + side], (224, 224))
        images.append((square - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225))
    return np.ascontiguousarray(np.stack(images).transpose(0, 3, 1, 2), np.float32)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, images):
        self.feeds = iter([{"image": images}])

    def get_next(self):
        return next(self.feeds, None)


def quantize(model, images):
    """Every layer's activations become u8 codes, the mean's included; weights become s8."""
    target = model.with_stem(f"{model.stem}_int8")
    logging.disable(logging.WARNING)
    quantization.quantize_static(
        model,
        target,
        Calibration(images),
        op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool", "ReduceMean", "Reshape", "Gemm"],
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # or x86 processors without VNNI saturate
    )
    return target


def top_five(logits):
    return np.argsort(-logits, axis=1, kind="stable")[:, :5]


def check_results(model, images, element, scratch):
    feed = {"image": images}
    with captured_log() as log:
        session = plugin_session(model, profiling_options(scratch), fallback=True, verify="1")
        (logits,) = session.run(None, feed)
        nodes = profiled_nodes(session)
    (expected,) = cpu_session(model).run(None, feed)

    claimed = [name for provider, _, name in nodes if provider == "clpool"]
    left = [op for _, op, _ in nodes if "Pool" in op or "Reduce" in op]
    difference = np.abs(logits - expected).max()
    print(f"\n{model.name}")
    print(f"  profile: {len(claimed)} nodes on clpool, {len(left)} pooling nodes on the CPU")
    for planned in log.planned:
        print(f"  {planned.operator}: {planned.problem} on {planned.variant}")
    for name, ours, theirs in zip(PHOTOGRAPHS, top_five(logits), top_five(expected), strict=True):
        print(f"  top five of {name}: {ours.tolist()}; the CPU provider's: {theirs.tolist()}")
    print(f"  largest difference in a logit: {difference:.2g}")
    require(len(claimed) == 2 and not left, "both pooling layers must run on clpool")
    require(all(f"type={element}" in problem for problem in log.problems), f"not on {element}")
    require(np.array_equal(top_five(logits), top_five(expected)), "the top five differ")
    require(element != "f32" or difference <= LOGIT_BOUND, f"logits differ by over {LOGIT_BOUND}")


def tune(model, batch, database, budget):
    """Returns each layer's problem and the variant that the tuner kept for it, by name."""
    workload = model.with_suffix(".txt")
    workload.write_text(workload_of(model, "--batch", batch))
    print(f"\n{workload.read_text()}", end="", flush=True)
    result = execute(CLPOOL, "tune", "--json", "--budget", budget, "--db", database, "-f", workload)
    require(result.returncode == 0, result.stderr)
    kept = {row["name"]: row["variant"] for row in map(json.loads, result.stdout.splitlines())}
    problems = problems_in(workload.read_text())
    require(problems and kept.keys() == problems.keys(), "not every layer was tuned")
    return {name: (problems[name], kept[name]) for name in problems}


def check_onnx_tuning(model, images, database, budget):
    tuned = tune(model, len(images), database, budget)
    with captured_log() as log:
        session = plugin_session(model, fallback=True, tuning_file=str(database), verify="1")
        session.run(None, {"image": images})
    for planned in log.planned:
        print(f"  next run: {planned.name} on {planned.variant}, from {planned.source}")
    used = {planned.name: (planned.variant, planned.source) for planned in log.planned}
    wanted = {name: (variant, "the user's tuning file") for name, (_, variant) in tuned.items()}
    require(used == wanted, f"the plug-in did not use the tuner's result, {wanted}")


def check_tflite_tuning(model, database, budget):
    """The plug-in runs no .tflite file, so the command shows what a plan would use."""
    model.write_bytes(tflite_model.classifier().serialize())
    for name, (problem, variant) in tune(model, 1, database, budget).items():
        plan = execute(CLPOOL, "explain", "--db", database, problem, check=True).stdout
        require(variant in plan and str(database) in plan, f"{name} is planned untuned:\n{plan}")
        print(f"  next plan: {name} on {variant}, from the user's tuning file")


def main():
    parser = argparse.ArgumentParser(prog="./dev model", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--budget", default="3", help="the tuner's seconds for each layer")
    arguments = parser.parse_args()
    images = photographs()
    real = arguments.folder / "resnet18.onnx"
    quantized = quantize(real, images)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        check_results(real, images, "f32", scratch)
        check_results(quantized, images, "u8", scratch)
        check_minilm(scratch)
        check_coverage(hf_hub_download, scratch)
        print_times([real, quantized], images)
        database = scratch / "tuning.json"
        for model in (real, quantized):
            check_onnx_tuning(model, images, database, arguments.budget)
        check_tflite_tuning(arguments.folder / "classifier.tflite", database, arguments.budget)
    print("\nAll checks passed.")


if __name__ == "__main__":
    main()
