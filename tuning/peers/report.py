"""A run's results, for the terminal and as JSON, Markdown and SVG files."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

from peers.chart import chart
from peers.results import BASELINE, Growth, Row
from peers.targets import Verdict


def table(heading: Sequence[str], lines: Sequence[Sequence[str]], numbers: bool = False) -> str:
    rule = ["---", *["---:" if numbers else "---"] * (len(heading) - 1)]
    rows = (
        [escape(cell, False).replace("|", "\\|") for cell in line]
        for line in (heading, rule, *lines)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def processor_seconds() -> tuple[float, float]:
    """The time that all cores have had so far, and how much of it went to other processes."""
    ticks = [int(count) for count in Path("/proc/stat").read_text().split()[1:9]]
    total, idle = (sum(part) / os.sysconf("SC_CLK_TCK") for part in (ticks, ticks[3:5]))
    return total, total - idle - sum(os.times()[:4])


@dataclass
class Report:
    title: str
    setting: dict[str, str]  # command, device, versions
    peers: list[str]
    yardsticks: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    growths: list[Growth] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._start = processor_seconds()

    def heading(self) -> list[str]:
        others = [f"{name} us" for name in (*self.peers, BASELINE, *self.yardsticks)]
        return [
            "layer",
            "input MB",
            "clpool us",
            "GB/s",
            "streaming GB/s",
            "share",
            *others,
            "launch us",
            "ratio",
        ]

    def cells(self, row: Row) -> list[str]:
        others = [
            f"{row.us[name]:.1f}{'*' * ('not XNNPACK' in row.forms.get(name, ''))}"
            if name in row.us
            else "-"
            for name in (*self.peers, BASELINE, *self.yardsticks)
        ]
        return [
            row.name,
            f"{1e-6 * row.input_bytes:.2f}",
            f"{row.us['clpool']:.1f}",
            f"{row.gbps():.1f}",
            f"{row.streaming_gbps:.1f}",
            f"{row.share:.0%}",
            *others,
            f"{row.us['empty']:.1f}",
            f"{row.ratio:.2f}" if row.ratio else "-",
        ]

    def _print_line(self, cells: Sequence[str], last: str) -> None:
        widths = (max(len(title), 6) + 1 for title in self.heading()[1:])
        figures = (cell.rjust(width) for cell, width in zip(cells[1:], widths, strict=True))
        print(f"{cells[0]:<22}", *figures, "", last, flush=True)

    def begin(self) -> None:
        print(self.title)
        for key, value in self.setting.items():
            print(f"  {key}: {value}")
        self._print_line(self.heading(), "variant")

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self._print_line(self.cells(row), row.forms["clpool"])
        for difference in row.differences:
            print(f"  DIFFERS, left out: {difference}")

    def legend(self) -> str:
        text = "The ratio is the fastest peer's time over clpool's. A dash: no such operator."
        if any("not XNNPACK" in form for row in self.rows for form in row.forms.values()):
            text += " An asterisk: XNNPACK did not take the node, so LiteRT's own kernel ran."
        return text

    def finish(self, stem: Path) -> int:
        """Prints the verdicts, writes the three files and returns the exit status."""
        total, others = (
            now - then for now, then in zip(processor_seconds(), self._start, strict=True)
        )
        load = max(others, 0) / max(total, 1)
        self.setting["other work"] = f"{load:.0%} of the machine's processor time"
        print(self.legend())
        print(f"Other work took {self.setting['other work']}.", end=" ")
        print(
            "That distorts these figures, most where a peer's threads spin.\n"
            if load > 0.1
            else "\n"
        )
        for verdict in self.verdicts:
            print(
                f"{verdict.state:<12}  {verdict.target}"
                + f"  [{verdict.measured}]" * bool(verdict.measured)
            )
        self.write(stem)
        return int(any(row.differences for row in self.rows))

    def write(self, stem: Path) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        files = {
            ".json": self._json(),
            ".md": self._markdown(stem.with_suffix(".svg").name),
            ".svg": chart(self.title, self.setting["device"], self.rows),
        }
        for suffix, text in files.items():
            stem.with_suffix(suffix).write_text(text + "\n", encoding="utf-8")
        print(f"wrote {stem}.json, .md and .svg")

    def _json(self) -> str:
        results = asdict(self)
        for row, entry in zip(self.rows, results["rows"], strict=True):
            figures = {
                "gbps": row.gbps(),
                "streaming_gbps": row.streaming_gbps,
                "share": row.share,
                "ratio": row.ratio,
            }
            entry |= {key: value and round(value, 4) for key, value in figures.items()}
            entry["us"] = {name: round(us, 2) for name, us in row.us.items()}
        return json.dumps(results, indent=1)

    def _markdown(self, picture: str) -> str:
        names = ["clpool", *self.peers]
        forms = [[row.name, *(row.forms.get(name, "-") for name in names)] for row in self.rows]
        differences = [f"- {row.name}: {text}" for row in self.rows for text in row.differences]
        parts = [
            f"# {self.title}",
            "\n".join(f"- {key.capitalize()}: {value}" for key, value in self.setting.items()),
            f"![Each layer's ratio to the fastest peer, and its share of bandwidth]({picture})",
            "## Targets",
            table(
                ["target", "state", "measured"],
                [[v.target, v.state, v.measured] for v in self.verdicts],
            ),
            "## Layers",
            self.legend(),
            table(self.heading(), [self.cells(row) for row in self.rows], numbers=True),
            "## What ran",
            table(["layer", *names], forms),
        ]
        if differences:
            parts += ["## Left out for a different result", "\n".join(differences)]
        return "\n\n".join(parts)
