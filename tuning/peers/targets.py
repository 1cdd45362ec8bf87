"""The project's speed targets, and how a run stands against each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean, median

from peers.results import BASELINE, Growth, Row
from peers.survey import SELECTING

MB = 1_000_000
LARGE_BYTES = 4 * MB
# A survey judges these apart from its pools and reductions.
NEWER_OPERATORS = (
    *("softmax", "log_softmax", "layer_norm", "rms_norm", "l2_normalize"),
    *("avg_pool_grad", "max_pool_grad", "max_unpool"),
)
LARGEST_STEP = 3
LONGEST_PLAN_SECONDS = 4
NO_TARGET = "no target"

Figures = Sequence[tuple[str, float]]


@dataclass
class Verdict:
    target: str
    state: str  # "met", "short", "not measured" or NO_TARGET
    measured: str
    brief: str = ""  # in place of a long `measured`, for the manual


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
    brief = ""
    if len(shown) > 4:
        name, value = short[0]
        brief = f"{len(short)} of {len(figures)}, the worst {name} {form.format(value)}"
    return Verdict(target, "short" if short else "met", text, brief)


def at_least(target: str, figures: Figures, bound: float, form: str = "{:.2f}x") -> Verdict:
    ordered = sorted(figures, key=lambda figure: figure[1])
    return judge(target, ordered, lambda value: value >= bound, form)


def at_most(target: str, figures: Figures, bound: float, form: str = "{:.2f}x") -> Verdict:
    ordered = sorted(figures, key=lambda figure: -figure[1])
    return judge(target, ordered, lambda value: value <= bound, form)


def ratios(rows: Sequence[Row]) -> Figures:
    return [(row.name, row.ratio) for row in rows if row.ratio]


def ratios_over(rows: Sequence[Row], peers: Sequence[str]) -> Figures:
    return [(row.name, ratio) for row in rows if (ratio := row.ratio_over(peers))]


def large_ratios(rows: Sequence[Row]) -> Figures:
    return ratios([row for row in rows if row.input_bytes >= LARGE_BYTES])


def capped_mean(figures: Figures) -> float:
    return geometric_mean(min(ratio, 3) for _, ratio in figures)


def in_cache(rows: Sequence[Row]) -> list[Row]:
    return [row.in_cache for row in rows]


def untargeted(verdict: Verdict) -> Verdict:
    return verdict if verdict.state == "not measured" else replace(verdict, state=NO_TARGET)


def median_share(title: str, name: str, rows: Sequence[Row], bound: float = 0) -> Verdict:
    middle = [(name, median(row.share for row in rows))] if rows else []
    return at_least(title, middle, bound, "{:.1%}")


def peer_verdicts(rows: Sequence[Row]) -> list[Verdict]:
    large = [row for row in rows if row.input_bytes >= LARGE_BYTES]
    launches = [
        (row.name, (row.us["clpool"] - row.us[row.fastest_peer]) / row.us["empty"])
        for row in rows
        if row.input_bytes < LARGE_BYTES and row.fastest_peer
    ]
    both = (("rotated", large), ("in cache", in_cache(large)))
    title = "From 4 MB: the median share of streaming"
    return [
        at_least("From 4 MB: no ratio under 0.9", ratios(large), 0.9),
        untargeted(at_least("The same, in cache", ratios(in_cache(large)), 0.9)),
        *(untargeted(median_share(title, name, timed)) for name, timed in both),
        at_most(
            "Under 4 MB: fastest peer plus 1.5 empty launches", launches, 1.5, "{:+.2f} launches"
        ),
    ]


def growth_verdicts(rows: Sequence[Row], growths: Sequence[Growth]) -> list[Verdict]:
    def factors(kind: str) -> Figures:
        return [(growth.name, growth.factors[0]) for growth in growths if growth.kind == kind]

    scratch = [(row.name, row.scratch_share) for row in rows]
    scratch += [
        (f"{g.name} ({g.kind})", max(step.scratch_share for step in g.steps)) for g in growths
    ]
    return [
        at_most("A 31x31 window: at most twice the time of 5x5", factors("window"), 2),
        at_most("Ten times the batch: at most twelve times the time", factors("batch"), 12),
        at_most("Scratch: at most twice the input's size as f32", scratch, 2, "{:.3f}x"),
    ]


def cpu_verdicts(rows: Sequence[Row], growths: Sequence[Growth]) -> list[Verdict]:
    return [*peer_verdicts(rows), *growth_verdicts(rows, growths)]


def few_under(target: str, figures: Figures, bound: float, allowed: int, form: str) -> Verdict:
    verdict = at_least(target, figures, bound, form)
    if figures and sum(value < bound for _, value in figures) <= allowed:
        verdict.state = "met"
    return verdict


def plan_verdict(seconds: Figures) -> Verdict:
    target = f"No plan over {LONGEST_PLAN_SECONDS} s, with nothing cached"
    return at_most(target, seconds, LONGEST_PLAN_SECONDS, "{:.1f} s")


def seed_verdicts(seed: str, rows: Sequence[Row]) -> list[Verdict]:
    figures = [(row.name, row.share) for row in rows]
    pytorch, cached = (ratios_over(timed, ["PyTorch"]) for timed in (rows, in_cache(rows)))
    return [
        median_share("Each seed: a median of 75% of streaming", seed, rows, 0.75),
        few_under("Each seed: at most 3 under 25%", figures, 0.25, 3, "{:.1%}"),
        at_least("Each seed: none under 15%", figures, 0.15, "{:.1%}"),
        few_under("Each seed: at most 1 under 0.9 of PyTorch", pytorch, 0.9, 1, "{:.2f}x"),
        untargeted(median_share("In cache: the median share of streaming", seed, in_cache(rows))),
        untargeted(at_least("In cache: those under 0.9 of PyTorch", cached, 0.9)),
    ]


def survey_verdicts(rows: Sequence[Row]) -> list[Verdict]:
    verdicts = []
    apart = (*NEWER_OPERATORS, *SELECTING)
    for seed in dict.fromkeys(row.group for row in rows if row.op not in apart):
        verdicts += seed_verdicts(seed, [row for row in rows if row.group == seed])
    newer = ratios([row for row in rows if row.op in NEWER_OPERATORS])
    selecting = ratios([row for row in rows if row.op in SELECTING])
    return [
        *verdicts,
        untargeted(at_least("Normalizations and gradients under 0.9 of a peer", newer, 0.9)),
        untargeted(at_least("Selections and running sums under 0.9 of a peer", selecting, 0.9)),
        plan_verdict([(row.name, row.plan_seconds) for row in rows]),
    ]


def cliff_verdicts(growths: Sequence[Growth]) -> list[Verdict]:
    cliffs = [(g.name, factor) for g in growths if g.kind == "cliff" for factor in g.factors]
    steps = [
        (f"{growth.name} at {step.label}", max(factor, 1 / factor))
        for growth in growths
        if growth.kind == "sweep"
        for step, factor in zip(growth.steps[1:], growth.factors, strict=True)
    ]
    plans = [(f"{g.name} at {step.label}", step.plan_seconds) for g in growths for step in g.steps]
    return [
        at_most(f"Each cliff: at most {LARGEST_STEP} times its neighbour", cliffs, LARGEST_STEP),
        at_most(f"Sweeps: no step, up or down, over {LARGEST_STEP} times", steps, LARGEST_STEP),
        plan_verdict(plans),
    ]


def baseline_verdicts(rows: Sequence[Row]) -> list[Verdict]:
    speeds = ratios_over(rows, [BASELINE])
    values = [ratio for _, ratio in speeds]
    mean = [(f"over {len(values)} layers", geometric_mean(values))] if values else []
    return [
        at_least("A geometric mean of 0.95 of the baseline's speed", mean, 0.95),
        at_least("None under 0.8 of the baseline's speed", speeds, 0.8),
    ]
