"""The four benchmarks of ./dev bench. Each takes its options and returns a report to finish."""

import os
from argparse import Namespace
from collections.abc import Sequence

from peers import command, targets
from peers import survey as drawn
from peers.bridge import Clpool, OtherBuild
from peers.compare import Comparison
from peers.report import Report
from peers.results import BASELINE
from peers.runner import Peer
from peers.scaling import SWEEPS, batch_growth, cliff_pairs, growth, window_growth
from peers.workload import MODELS, UsageError, chosen, read_workload

PEERS = ("oneDNN", "LiteRT", "PyTorch")
GROWTHS = {"window_growth": window_growth, "batch_growth": batch_growth}
CLIFFS = MODELS.with_name("cliffs.txt")
SURVEYED, EXTRAS, FUSIONS, SELECTIONS = 100, 10, 6, 9


def open_peer(name: str, options: Namespace, rotate_bytes: int) -> Peer:
    """Each loads only when it is wanted, and after the thread counts are set."""
    if name == "oneDNN":
        from peers.onednn import OneDnn

        return OneDnn(options.onednn, rotate_bytes)
    if name == "LiteRT":
        from peers.litert import LiteRt

        return LiteRt(options.cores, rotate_bytes)
    from peers.pytorch import PyTorch, TorchDevice

    return PyTorch(TorchDevice("cpu", rotate_bytes))


def compare(
    options: Namespace, usual_peers: Sequence[str], rounds: int, cold: bool = False
) -> Comparison:
    """`cold` turns off every cache of programs on disk, so that plans take their full time."""
    if cold:
        os.environ["POCL_KERNEL_CACHE"] = "0"
    clpool = Clpool(options.build, options.device, cold=cold)
    names = usual_peers if options.peers is None else options.peers
    if names and clpool.device["is_gpu"]:
        raise UsageError("the peers run on the CPU: name a CPU with --device, or use ./dev gpu")
    rotate_bytes = 2 * clpool.device["cache_bytes"] + 1
    if clpool.device["is_gpu"]:
        rotate_bytes = clpool.device["past_cache_bytes"]
    peers = [open_peer(name, options, rotate_bytes) for name in names]
    rounds = options.rounds or rounds
    return Comparison(clpool, peers, rounds, options.variant, rotate_bytes, also_in_cache=True)


def make_quick(comparison: Comparison) -> Comparison:
    comparison.turn_seconds, comparison.with_clblast = 0.01, False
    return comparison


def begin(title: str, words: str, comparison: Comparison, options: Namespace) -> Report:
    pinned = os.environ.get("POCL_AFFINITY", "0")
    versions = [f"{peer.name} {peer.version}" for peer in comparison.peers]
    setting = {
        "command": f"`{f'./dev bench {words}'.strip()}`, {comparison.rounds} rounds, no tuning, "
        f"POCL_AFFINITY={pinned}",
        "device": command.device_words(comparison.clpool),
    }
    if words != "--cliffs":
        setting["inputs"] = f"rotated through more than {comparison.rotate_bytes >> 20} MiB"
    if versions:
        setting["peers"] = ", ".join(versions) + f", {options.cores} cores"
    names = [peer.name for peer in comparison.peers] + [BASELINE] * bool(comparison.other_build)
    return Report(title, setting, names, with_clblast=comparison.with_clblast)


def listed(options: Namespace) -> Report:
    names = [name for name in options.only if name not in GROWTHS]
    items = read_workload(options.workload, names) if names or not options.only else []
    growths = options.only or (GROWTHS if options.workload == MODELS else [])
    comparison = compare(options, ["oneDNN", "LiteRT"], rounds=5)
    layers = [comparison.clpool.layer(*item) for item in items]
    report = begin("clpool beside its peers on a CPU", "", comparison, options)
    report.begin()
    for layer in layers:
        report.add(comparison.row(layer))
    for name, measure in GROWTHS.items():
        for measured in measure(comparison) if name in growths else ():
            report.add_growth(measured)
    report.verdicts = targets.cpu_verdicts(report.rows, report.growths)
    return report


def survey(options: Namespace) -> Report:
    drawings = {
        seed: chosen(
            drawn.survey(seed, SURVEYED)
            + drawn.extras(seed, EXTRAS)
            + drawn.fusions(seed, FUSIONS)
            + drawn.selections(seed, SELECTIONS),
            options.only,
        )
        for seed in options.survey
    }
    comparison = make_quick(compare(options, ["PyTorch", "oneDNN"], rounds=3, cold=True))
    peers = comparison.peers
    # oneDNN's plain C code takes seconds for many of the pools and reductions.
    quick_peers = [peer for peer in peers if options.peers or peer.name != "oneDNN"]
    words = f"--survey {' '.join(map(str, drawings))}"
    report = begin("clpool on layers drawn at random", words, comparison, options)
    report.begin()
    for seed, items in drawings.items():
        for name, problem in items:
            layer = comparison.clpool.layer(f"{seed}/{name}", problem)
            is_extra = layer.op in targets.NEWER_OPERATORS
            comparison.peers = peers if is_extra else quick_peers
            row = comparison.row(layer)
            row.group = "normalizations and gradients" if is_extra else f"seed {seed}"
            if layer.op in drawn.SELECTING:
                row.group = "selections and running sums"
            report.add(row)
    report.verdicts = targets.survey_verdicts(report.rows)
    return report


def cliffs(options: Namespace) -> Report:
    is_usual = options.workload == MODELS
    pairs = cliff_pairs(read_workload(CLIFFS if is_usual else options.workload))
    series = chosen([*pairs.items(), *(SWEEPS.items() if is_usual else ())], options.only)
    comparison = make_quick(compare(options, [], rounds=3, cold=True))
    report = begin("clpool on neighbouring layers", "--cliffs", comparison, options)
    report.begin(with_heading=False)
    for name, problems in series:
        report.add_growth(growth(comparison, "cliff" if name in pairs else "sweep", name, problems))
    report.verdicts = targets.cliff_verdicts(report.growths)
    return report


def beside_baseline(options: Namespace) -> Report:
    items = read_workload(options.workload, options.only)
    comparison = make_quick(compare(options, [], rounds=5))
    comparison.other_build = other = OtherBuild(comparison.clpool, options.baseline)
    layers = [comparison.clpool.layer(*item) for item in items]
    report = begin(
        "clpool beside another build of itself", "--baseline FOLDER", comparison, options
    )
    report.setting[BASELINE] = f"a build of clpool {other.version}"
    report.begin()
    for layer in layers:
        if other.knows(layer):
            report.add(comparison.row(layer))
        else:
            print(f"{layer.name}: left out, as the baseline refuses its problem")
    report.verdicts = targets.baseline_verdicts(report.rows)
    return report
