"""Time the Python package beside NumPy and five other libraries, each on its own arrays."""

import argparse
import json
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import clpool
import numpy as np
from libraries import Library, open_libraries
from page import page, row, setting, targets
from peers import manual
from reductions import REDUCTIONS, Reduction

TURN_SECONDS = 0.04


def seconds(work: Callable[[], object]) -> float:
    """The median of the calls in one turn."""
    times: list[float] = []
    while sum(times) < TURN_SECONDS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare(reduction: Reduction, libraries: list[Library], rounds: int) -> dict[str, Any]:
    x = reduction.input()
    exact = reduction.exact(x)
    measured = {}
    for library in libraries:
        theirs = library.way_to(reduction)
        if theirs is None:
            continue
        array = library.put(x)
        ours, others = (library.waited(call, array) for call in (reduction.by_clpool, theirs))
        if not reduction.agrees(library.get(ours()), exact):
            sys.exit(f"clpool is wrong on {library.name}'s array: {reduction.name}")
        is_right = reduction.agrees(library.get(others()), exact)
        turns = [(seconds(ours), seconds(others)) for _ in range(rounds)]
        clpool_us, peer_us = (1e6 * statistics.median(side) for side in zip(*turns, strict=True))
        measured[library.name] = {
            "clpool_us": round(clpool_us, 1),
            "peer_us": round(peer_us, 1),
            "ratio": round(peer_us / clpool_us, 2),
            "peer_agrees": is_right,
        }
    return {"name": reduction.name, "input_mb": round(x.nbytes / 1e6, 1), "peers": measured}


def overhead_us(library: Library) -> float:
    """A repeated call's time outside the functions that launch its plan and wait for it."""
    inside = 0.0

    def timed(function: Callable[..., object]) -> Callable[..., object]:
        def wrapper(*arguments: object) -> object:
            nonlocal inside
            start = time.perf_counter()
            result = function(*arguments)
            inside += time.perf_counter() - start
            return result

        return wrapper

    array, times = library.put(np.ones((16, 16), np.float32)), []
    core = sys.modules["clpool._core"]
    wrappers: dict[str, Any] = {n: timed(getattr(core, n)) for n in ("run", "enqueue", "finish")}
    with mock.patch.multiple(core, **wrappers):
        for _ in range(2000):
            inside, start = 0.0, time.perf_counter()
            clpool.mean(array, axis=1)
            times.append(time.perf_counter() - start - inside)
            library.finish()
    return round(1e6 * statistics.median(times), 1)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench --python", description=__doc__)
    parser.add_argument("--only", metavar="REGEX", default="", help="the reductions to time")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", default=3)
    parser.add_argument("--publish", action="store_true", help="rewrite the manual's summary")
    options = parser.parse_args()
    if options.publish and options.only:
        parser.error("--publish takes every reduction: no --only")
    try:
        options.reductions = [each for each in REDUCTIONS if re.search(options.only, each.name)]
    except re.error as error:
        parser.error(f"--only: {error}")
    if not options.reductions:
        parser.error(f"no reduction's name matches '{options.only}'")
    return options


def main() -> None:
    options = read_options()
    cores = len(os.sched_getaffinity(0))
    if cores == os.cpu_count():  # else PoCL would pin its workers to cores that are not ours
        os.environ.setdefault("POCL_AFFINITY", "1")
    device = clpool.get_device()
    libraries = open_libraries(device)
    pinned = os.environ.get("POCL_AFFINITY", "0")
    report: dict[str, Any] = {
        "command": f"`./dev bench --python`, {options.rounds} rounds, no tuning, "
        f"POCL_AFFINITY={pinned}",
        "device": f"{device.name}, a {device.kind.upper()}, {device.platform}; {cores} host cores",
        "peers": {library.name: library.version for library in libraries},
        "reductions": [],
    }
    print("The peer's time over clpool's, for", ", ".join(report["peers"]))
    for reduction in options.reductions:
        report["reductions"].append(compare(reduction, libraries, options.rounds))
        print(row(report["reductions"][-1], report["peers"]), flush=True)
    with_arrays = [library for library in libraries if library.has_arrays]
    report["overhead_us"] = {library.name: overhead_us(library) for library in with_arrays}
    for target, state, measured in targets(report):
        print(f"{state}: {target}: {measured}")
    stem = manual.ROOT / "build-python" / "benchmark-python"
    stem.with_suffix(".md").write_text(page(report))
    stem.with_suffix(".json").write_text(json.dumps(report, indent=1) + "\n")
    print("Wrote", stem.with_suffix(".md").relative_to(manual.ROOT))
    if options.publish:
        manual.publish(manual.ROOT, "python", setting(report), targets(report))


if __name__ == "__main__":
    main()
