"""The benchmark's verdicts and files, on invented times, and the readers of the GPU checks."""

import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from gpu.listings import KernelCode, global_load_bytes, kernel_code
from gpu.static_checks import SIMULATED_ELEMENTS, shrunken
from peers.report import Report
from peers.results import Growth, Row
from peers.targets import cpu_verdicts
from peers.workload import UsageError, read_workload


def row(name, megabytes, ours, peer, type_name="f32"):
    """Streaming takes 100 us and an empty launch 10."""
    times = {"clpool": ours, "slow": 1e6, "fast": peer, "copy": 150, "sum": 100, "empty": 10}
    size = megabytes * 10**6
    return Row(name, "", "mean", type_name, size, size, 0, ["slow", "fast"], {"clpool": "v"}, times)


def verdict(words, rows, growths=()):
    (found,) = (v for v in cpu_verdicts(rows, growths) if words in v.target)
    return found.state, found.measured


class Targets(unittest.TestCase):
    def test_the_mean_caps_ratios_and_leaves_out_small_and_special_layers(self):
        rows = [row("a", 4, 100, 10000), row("b", 9, 300, 100)]
        rows += [row("small", 3, 1, 100), row("rgb_4k_u8", 25, 100, 399)]
        self.assertEqual(verdict("geometric", rows), ("short", "over 2 layers 1.00x"))
        self.assertEqual(verdict("under 0.9", rows), ("short", "b 0.33x, a 100.00x"))
        self.assertEqual(verdict("no tuned peer", rows), ("short", "rgb_4k_u8 3.99x"))

    def test_shares_are_of_the_faster_yardstick(self):
        rows = [row("a", 50, 126, 1), row("half", 50, 160, 1, "f16"), row("b", 49, 900, 1)]
        self.assertEqual(verdict("50 MB: 80%", rows), ("short", "a 79.4%"))
        self.assertEqual(verdict("f16", rows), ("met", "half 62.5%"))

    def test_small_layers_are_allowed_a_launch_and_a_half(self):
        self.assertEqual(verdict("launches", [row("a", 1, 20, 5)])[0], "met")
        self.assertEqual(verdict("launches", [row("a", 1, 21, 5)])[0], "short")

    def test_growth(self):
        growths = [Growth("window", "max", [], [10, 21], [0, 2.5])]
        self.assertEqual(verdict("31x31", [], growths), ("short", "max 2.10x"))
        self.assertEqual(verdict("Scratch", [], growths)[0], "short")
        self.assertEqual(verdict("Ten times", [], growths)[0], "not measured")


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_losing_row_stays_and_its_name_stays_text(self):
        report = Report("title", {"device": "R&D"}, ["slow", "fast"], rows=[row("<a|b>", 5, 4, 1)])
        report.rows[0].differences.append("wrong")
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(report.finish(self.folder / "out"), 1)
        texts = [node.text for node in ElementTree.parse(self.folder / "out.svg").iter()]
        self.assertLessEqual({"<a|b>", "R&D", "0.25× fast"}, set(texts))
        self.assertEqual(
            json.loads((self.folder / "out.json").read_text())["rows"][0]["ratio"], 0.25
        )
        self.assertIn("| &lt;a\\|b&gt; | 5.00 | 4.0 |", (self.folder / "out.md").read_text())

    def test_a_workload_as_windows_saves_it(self):
        path = self.folder / "layers.txt"
        path.write_bytes(b"\xef\xbb\xbf# a | b\r\n\r\none\t|\tsum # why\r\nmean\r\n")
        self.assertEqual(read_workload(path), [("one", "sum"), ("mean", "mean")])
        self.assertRaisesRegex(UsageError, "two", read_workload, path, ["two"])


ASSEMBLY = """
first:
\tglobal_load_dwordx4 v[0:3], v[0:1], off
.Lfunc_end0:
second:
\tglobal_load_dword v0, v[0:1], off
.Lfunc_end1:
amdhsa.kernels:
""" + "".join(
    f"""  - .args:
      - .name: input
    .name:           {name}
    .private_segment_fixed_size: {scratch}
    .sgpr_spill_count: {spills}
    .vgpr_count:     12
    .vgpr_spill_count: {spills}
"""
    for name, scratch, spills in (("first", 0, 0), ("second", 64, 2))
)

COUNTS = """
    10 - load global (40 bytes)
    10 - load local (4000 bytes)
     3 - call _Z6vload4mPU3AS1Kf()
     3 - call _Z6vload4mPU3AS3Kf()
     2 - call _Z7vload16mPU3AS1Kh()
     5 - call _Z11vload_half8mPU3AS1KDh()
     7 - call _Z10vload_halfmPU3AS1KDh()
"""


class GpuChecks(unittest.TestCase):
    def test_each_kernel_has_its_own_figures(self):
        expected = {"first": KernelCode(12, 0, 0, 1), "second": KernelCode(12, 4, 64, 0)}
        self.assertEqual(kernel_code(ASSEMBLY), expected)

    def test_vector_loads_count_and_local_ones_do_not(self):
        self.assertEqual(global_load_bytes(COUNTS), 40 + 48 + 32 + 80 + 14)

    def test_shrinking_keeps_the_image_where_it_can(self):
        self.assertEqual(shrunken([32, 35, 35, 288], -1), [1, 35, 35, 64])
        self.assertLessEqual(shrunken([10**7], -1)[0], SIMULATED_ELEMENTS)


unittest.main()
