"""Time clpool, untuned, beside oneDNN and LiteRT on the same cores, and check the speed targets."""

import argparse
import os
from pathlib import Path

from peers import command
from peers.bridge import Clpool
from peers.compare import Comparison
from peers.litert import LiteRt
from peers.onednn import OneDnn
from peers.report import Report
from peers.runner import Peer
from peers.scaling import batch_growth, window_growth
from peers.targets import cpu_verdicts
from peers.workload import UsageError, read_workload

GROWTHS = {"window_growth": window_growth, "batch_growth": batch_growth}


def share_cores() -> int:
    """Gives every library as many threads as this process has cores. Call before they load."""
    cores = len(os.sched_getaffinity(0))
    for name in ("OMP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"):
        os.environ[name] = str(cores)
    # The peers' threads spin, and so stay apart. PoCL's sleep, and may all wake on one core.
    if cores == os.cpu_count():
        os.environ.setdefault("POCL_AFFINITY", "1")
    return cores


def main() -> int:
    parser = command.make_parser("./dev bench", __doc__)
    parser.epilog = f"--only also takes {' and '.join(GROWTHS)}."
    parser.add_argument("--onednn", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    command.check_publishable(options)
    names = [name for name in options.only if name not in GROWTHS]
    items = read_workload(options.workload, names) if names or not options.only else []
    growths = options.only or (GROWTHS if options.workload == command.MODELS else [])

    cores = share_cores()
    clpool = Clpool(options.build, options.device)
    if clpool.device["is_gpu"]:
        raise UsageError("the peers run on the CPU: name a CPU with --device, or use ./dev gpu")
    layers = [clpool.layer(*item) for item in items]
    peers: list[Peer] = [OneDnn(options.onednn), LiteRt(cores)]
    comparison = Comparison(clpool, peers, options.rounds, options.variant)
    pinned = os.environ.get("POCL_AFFINITY", "0")
    setting = {
        "command": f"`./dev bench`, {options.rounds} rounds, no tuning, POCL_AFFINITY={pinned}",
        "device": command.device_words(clpool),
        "peers": ", ".join(f"{peer.name} {peer.version}" for peer in peers) + f", {cores} cores",
    }
    report = Report("clpool beside oneDNN and LiteRT on a CPU", setting, [p.name for p in peers])

    report.begin()
    for layer in layers:
        report.add(comparison.row(layer))
    for name, measure in GROWTHS.items():
        if name in growths:
            report.growths += measure(comparison)
    report.verdicts = cpu_verdicts(report.rows, report.growths)
    status = report.finish(options.build / "benchmark")
    if options.publish and status == 0:
        report.write(command.DOCS / "benchmark")
    return status


command.exit_with(main)
