"""The project's speed targets, and how a run stands against each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from peers.results import Growth, Row

MB = 1_000_000
NO_TUNED_PEER = ("resnet_stem_b32_nchw", "densenet_b32_s16", "facenet_l2_b32", "rgb_4k_u8")
HEADLINE = ("resnet_stem_b32", "vgg_b8_s8", "inception_b32", "resnet_head_b256")

Figures = Sequence[tuple[str, float]]


@dataclass
class Verdict:
    target: str
    state: str  # "met", "short" or "not measured"
    measured: str


def judge(target: str, figures: Figures, holds: Callable[[float], bool], form: str) -> Verdict:
    """`figures` come worst first. Shows those that fall short, all of a few, or else the worst."""
    if not figures:
        return Verdict(target, "not measured", "")
    short = [figure for figure in figures if not holds(figure[1])]
    shown = figures if len(figures) <= 4 else short or figures[:1]
    text = ", ".join(f"{name} {form.format(value)}" for name, value in shown)
    if len(shown) < len(figures):
        text = (
            f"{len(short)} of {len(figures)}: {text}"
            if short
            else f"worst of {len(figures)}: {text}"
        )
    return Verdict(target, "short" if short else "met", text)


def at_least(target: str, figures: Figures, bound: float, form: str = "{:.2f}x") -> Verdict:
    ordered = sorted(figures, key=lambda figure: figure[1])
    return judge(target, ordered, lambda value: value >= bound, form)


def at_most(target: str, figures: Figures, bound: float, form: str = "{:.2f}x") -> Verdict:
    ordered = sorted(figures, key=lambda figure: -figure[1])
    return judge(target, ordered, lambda value: value <= bound, form)


def ratios(rows: Sequence[Row]) -> Figures:
    return [(row.name, row.ratio) for row in rows if row.ratio]


def peer_verdicts(rows: Sequence[Row]) -> list[Verdict]:
    large = ratios([r for r in rows if r.input_bytes >= 4 * MB and r.name not in NO_TUNED_PEER])
    capped = [min(ratio, 3) for _, ratio in large]
    alone = ", ".join(row.name for row in rows if not row.peers)
    scope = f"over {len(large)} layers" + (f" (no peer runs {alone})" if alone else "")
    mean = [(scope, geometric_mean(capped))] if large else []
    launches = [
        (row.name, (row.us["clpool"] - row.us[row.fastest_peer]) / row.us["empty"])
        for row in rows
        if row.input_bytes < 4 * MB and row.fastest_peer
    ]
    untuned = ratios([row for row in rows if row.name in NO_TUNED_PEER])
    return [
        at_least("From 4 MB: geometric mean of ratios, each capped at 3, at least 1.4", mean, 1.4),
        at_least("From 4 MB: no ratio under 0.9", large, 0.9),
        at_least("Layers with no tuned peer path: ratio at least 4", untuned, 4),
        at_most(
            "Under 4 MB: fastest peer plus 1.5 empty launches", launches, 1.5, "{:+.2f} launches"
        ),
    ]


def bandwidth_verdicts(rows: Sequence[Row]) -> list[Verdict]:
    def shares(target: str, chosen: Sequence[Row], bound: float) -> Verdict:
        figures = [(row.name, row.share) for row in chosen]
        return at_least(f"{target}: {bound:.0%} of streaming bandwidth", figures, bound, "{:.1%}")

    large = [row for row in rows if row.input_bytes >= 50 * MB]
    eased = [row for row in large if row.type == "f16" or row.op == "argmax"]
    return [
        shares("From 50 MB", [row for row in large if row not in eased], 0.8),
        shares("From 50 MB, f16 and argmax", eased, 0.6),
        shares("Four common layers", [row for row in rows if row.name in HEADLINE], 0.6),
    ]


def growth_verdicts(rows: Sequence[Row], growths: Sequence[Growth]) -> list[Verdict]:
    def factors(kind: str) -> Figures:
        return [(growth.name, growth.factor) for growth in growths if growth.kind == kind]

    scratch = [(row.name, row.scratch_share) for row in rows]
    scratch += [(f"{g.name} ({g.kind})", max(g.scratch_shares)) for g in growths]
    return [
        at_most("A 31x31 window: at most twice the time of 5x5", factors("window"), 2),
        at_most("Ten times the batch: at most twelve times the time", factors("batch"), 12),
        at_most("Scratch: at most twice the input's size as f32", scratch, 2, "{:.3f}x"),
    ]


def cpu_verdicts(rows: Sequence[Row], growths: Sequence[Growth]) -> list[Verdict]:
    return peer_verdicts(rows) + bandwidth_verdicts(rows) + growth_verdicts(rows, growths)
