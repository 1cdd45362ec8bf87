"""How clpool's time grows with the window and with the batch."""

from collections.abc import Iterator
from contextlib import ExitStack
from math import ceil

from peers.bridge import Rig
from peers.compare import Comparison
from peers.results import Growth
from peers.runner import alternate

WINDOW = "{} type=f32 shape=4x128x128x32 kernel={} stride=1 pad=same"
BATCHED = (
    "max_pool type=f32 shape={}x112x112x64 kernel=3 stride=2 pad=same",
    "mean type=f32 shape={}x7x7x2048 axes=1,2",
)


def growth(comparison: Comparison, kind: str, name: str, problems: list[str]) -> Growth:
    with ExitStack() as cleanup:
        runs, scratch_shares = {}, []
        for problem in problems:
            layer = comparison.clpool.layer(name, problem)
            runner, scratch_share = Rig(comparison.clpool, layer, cleanup).plan(comparison.variant)
            runs[problem] = runner.run
            scratch_shares.append(scratch_share)
        times = alternate(runs, comparison.rounds, comparison.turn_seconds)
    return Growth(kind, name, problems, list(times.values()), scratch_shares)


def window_growth(comparison: Comparison) -> Iterator[Growth]:
    for op in ("max_pool", "avg_pool"):
        yield growth(comparison, "window", op, [WINDOW.format(op, size) for size in (5, 31)])


def batch_growth(comparison: Comparison) -> Iterator[Growth]:
    """From twice the cache. Nothing, if the device cannot hold ten times that."""
    device = comparison.clpool.device
    for problem in BATCHED:
        image = comparison.clpool.layer("one image", problem.format(1))
        batch = ceil(max(2 * device["cache_bytes"], 50e6) / image.input_bytes)
        if 10 * batch * image.input_bytes <= device["max_allocation_bytes"]:
            problems = [problem.format(batch), problem.format(10 * batch)]
            yield growth(comparison, "batch", f"{image.op} from batch {batch}", problems)
