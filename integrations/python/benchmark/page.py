"""The speed targets, and the page that reports them."""

from collections.abc import Iterable
from typing import Any

MOST_OVERHEAD_US = 30
# The target, its peer, how its reductions' names start, and the least ratio.
RATIOS = [
    ("No ratio to NumPy under 0.9", "NumPy", "", 0.9),
    ("The `nan` functions: three times as fast as NumPy", "NumPy", "nan", 3),
    ("The same: no slower than Bottleneck", "Bottleneck", "nan", 1),
    ("Moving 15x15 windows: five times as fast as SciPy", "SciPy", "moving", 5),
    *(
        (f"At least twice as fast as {peer}", peer, "", 2)
        for peer in ("PyOpenCL", "OpenCV", "pyclesperanto")
    ),
]


def _line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _cell(timing: dict[str, Any] | None) -> str:
    if timing is None:
        return "-"
    mark = "" if timing["peer_agrees"] else "\\*"
    return f"{timing['peer_us']:.0f} / {timing['clpool_us']:.0f} = {timing['ratio']:.2f}x{mark}"


def row(reduction: dict[str, Any], peers: Iterable[str]) -> str:
    cells = [_cell(reduction["peers"].get(peer)) for peer in peers]
    return _line([reduction["name"], reduction["input_mb"], *cells])


def targets(report: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each target, whether it is met or short, and what was measured."""
    rows = []
    for target, peer, start, least in RATIOS:
        named = [each for each in report["reductions"] if each["name"].startswith(start)]
        timed = [each for each in named if peer in each["peers"]]
        ratios = sorted((each["peers"][peer]["ratio"], each["name"]) for each in timed)
        if not ratios:
            continue
        short = [pair for pair in ratios if pair[0] < least]
        count = f"{len(short)} of {len(ratios)}" if short else f"worst of {len(ratios)}"
        listed = "; ".join(f"{name} {ratio:.2f}x" for ratio, name in short or ratios[:1])
        rows.append((target, "short" if short else "met", f"{count}: {listed}"))
    overheads = report["overhead_us"]
    state = "met" if max(overheads.values()) < MOST_OVERHEAD_US else "short"
    listed = ", ".join(f"{peer} {us} us" for peer, us in overheads.items())
    return [*rows, (f"A repeated call adds under {MOST_OVERHEAD_US} us", state, listed)]


def setting(report: dict[str, Any]) -> dict[str, str]:
    peers = ", ".join(f"{name} {version}" for name, version in report["peers"].items())
    return {"command": report["command"], "device": report["device"], "peers": peers}


def page(report: dict[str, Any]) -> str:
    peers = report["peers"]
    lines = [
        "# The Python package beside its peers",
        "",
        *(f"- {key.capitalize()}: {value}" for key, value in setting(report).items()),
        "",
        "## Targets",
        "",
        _line(["target", "state", "measured"]),
        _line(["---"] * 3),
        *map(_line, targets(report)),
        "",
        "What a call adds is its median time, on each peer's kind of array, outside the C calls "
        "that launch the plan and wait for it. It includes making the result's array.",
        "",
        "## Reductions",
        "",
        "Each cell is the peer's time over clpool's, in microseconds. The two take turns on the "
        "peer's own array, make a new result, and wait for it. NumPy, Bottleneck and SciPy use one "
        "core; the others are given the same OpenCL device as clpool. `bin` is the mean of each "
        "4 x 4 block. A dash: no such function. An asterisk: the peer's result is more than 0.1% "
        "from NumPy's in float64. clpool's never is.",
        "",
        "OpenCV's `std` and `vector_norm` are given a mask of ones. Without one, OpenCV 5.1 fails "
        "to launch their kernels and does the work on the host.",
        "",
        _line(["reduction", "input MB", *peers]),
        _line(["---", *["---:"] * (1 + len(peers))]),
        *(row(reduction, peers) for reduction in report["reductions"]),
    ]
    return "\n".join(lines) + "\n"
