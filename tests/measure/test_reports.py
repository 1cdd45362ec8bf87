"""The benchmark's verdicts and files, on invented times."""

import contextlib
import io
import json
import tempfile
import unittest
import zlib
from pathlib import Path

from peers.report import Report
from peers.results import BASELINE, Growth, Row, Step
from peers.survey import extras, fusions, selections, survey
from peers.targets import baseline_verdicts, cliff_verdicts, cpu_verdicts, survey_verdicts
from peers.workload import UsageError, read_workload


def row(name, megabytes, ours, peer, type_name="f32", op="mean", fast="oneDNN", **fields):
    """Streaming takes 100 us and an empty launch 10."""
    times = {"clpool": ours, "LiteRT": 1e6, fast: peer, "copy": 150, "sum": 100, "empty": 10}
    size = megabytes * 10**6
    peers, forms = ["LiteRT", fast], {"clpool": "v"}
    return Row(name, "", op, type_name, size, size, 0, peers, forms, times, **fields)


def growth(kind, *times, scratch=0):
    steps = [Step(f"n={at}", "", "v", us, 1, scratch) for at, us in enumerate(times)]
    return Growth(kind, "max", steps)


def find(words, verdicts):
    (found,) = (v for v in verdicts if words in v.target)
    return found.state, found.measured


def verdict(words, rows, growths=()):
    return find(words, cpu_verdicts(rows, growths))


class Targets(unittest.TestCase):
    def test_large_layers_are_held_to_the_best_peer(self):
        rows = [row("a", 4, 100, 10000), row("b", 9, 300, 100, op="softmax"), row("c", 3, 99, 1)]
        self.assertEqual(verdict("ratio under 0.9", rows), ("short", "b 0.33x, a 100.00x"))

    def test_each_way_of_timing_has_its_own_yardstick_and_peers(self):
        cached = {"clpool": 50, "oneDNN": 25, "copy": 10, "sum": 20}
        verdicts = cpu_verdicts([row("a", 9, 125, 250, in_cache_us=cached)], [])
        self.assertEqual(
            [(verdict.state, verdict.measured) for verdict in verdicts[:4]],
            [
                ("met", "a 2.00x"),
                ("no target", "a 0.50x"),
                ("no target", "rotated 80.0%"),
                ("no target", "in cache 20.0%"),
            ],
        )

    def test_small_layers_are_allowed_a_launch_and_a_half(self):
        self.assertEqual(verdict("launches", [row("a", 1, 20, 5)])[0], "met")
        self.assertEqual(verdict("launches", [row("a", 1, 21, 5)])[0], "short")

    def test_growth(self):
        growths = [growth("window", 10, 21, scratch=2.5)]
        self.assertEqual(verdict("31x31", [], growths), ("short", "max 2.10x"))
        self.assertEqual(verdict("Scratch", [], growths)[0], "short")
        self.assertEqual(verdict("Ten times", [], growths)[0], "not measured")

    def test_each_seed_is_allowed_a_few_slow_layers(self):
        def seed(number, slow, beaten):
            times = [(500, 1000)] * slow + [(100, 80)] * beaten + [(130, 130)] * 20
            return [row("s", 9, *us, fast="PyTorch", group=f"seed {number}") for us in times]

        rows = [*seed(1, 3, 2), *seed(2, 4, 1), row("x", 9, 1e4, 1, op="softmax", plan_seconds=5)]
        states = [verdict.state for verdict in survey_verdicts(rows)]
        self.assertEqual(states[:4], ["met", "met", "met", "short"])
        self.assertEqual(states[6:10], ["met", "short", "met", "met"])
        self.assertEqual(find("No plan", survey_verdicts(rows)), ("short", "1 of 51: x 5.0 s"))

    def test_steps_count_in_both_directions(self):
        growths = [growth("cliff", 10, 29), growth("cliff", 5), growth("sweep", 40, 10, 20)]
        verdicts = cliff_verdicts(growths)
        self.assertEqual(find("Each cliff", verdicts), ("met", "max 2.90x"))
        self.assertEqual(find("Sweeps", verdicts), ("short", "max at n=1 4.00x, max at n=2 2.00x"))

    def test_a_baseline_caps_nothing(self):
        rows = [row("a", 1, 100, 800, fast=BASELINE), row("b", 9, 100, 50, fast=BASELINE)]
        verdicts = baseline_verdicts(rows)
        self.assertEqual(find("geometric", verdicts), ("met", "over 2 layers 2.00x"))
        self.assertEqual(find("None under", verdicts), ("short", "b 0.50x, a 8.00x"))


class Survey(unittest.TestCase):
    def test_a_seed_keeps_its_layers(self):
        lines = "".join(f"{name} | {problem}\n" for name, problem in survey(1, 100))
        self.assertEqual(zlib.crc32(lines.encode()), 0xE7F24CE)
        self.assertEqual(extras(1, 4), extras(1, 10)[:4])
        self.assertEqual(fusions(1, 4), fusions(1, 9)[:4])
        self.assertEqual(selections(1, 4), selections(1, 9)[:4])


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_losing_row_stays_and_its_name_stays_text(self):
        report = Report(
            "title", {"device": "R&D"}, ["LiteRT", "oneDNN"], rows=[row("<a|b>", 5, 4, 1)]
        )
        report.rows[0].differences.append("wrong")
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(report.finish(self.folder / "out"), 1)
        self.assertEqual(
            json.loads((self.folder / "out.json").read_text())["rows"][0]["ratio"], 0.25
        )
        self.assertIn("| &lt;a\\|b&gt; | 5.00 | 4.0 |", (self.folder / "out.md").read_text())

    def test_a_workload_as_windows_saves_it(self):
        path = self.folder / "layers.txt"
        path.write_bytes(b"\xef\xbb\xbf# a | b\r\n\r\none\t|\tsum # why\r\nmean\r\n")
        self.assertEqual(read_workload(path), [("one", "sum"), ("mean", "mean")])
        self.assertRaisesRegex(UsageError, "two", read_workload, path, ["two"])


if __name__ == "__main__":
    unittest.main()
