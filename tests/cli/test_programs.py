"""Seeing a plan's program, with or without its device, and compiling programs ahead."""

import json
import os
import re
import struct
from pathlib import Path

import numpy as np
from command import CommandTest

POOL = "max_pool type=f32 shape=8x56x56x64 kernel=3 stride=2 pad=same"
LONG_SUM = "sum type=f32 shape=4000000"
SMALL_POOL = "max_pool type=u8 shape={}x{}x{}x64 kernel=2"


class Explain(CommandTest):
    def plan(self, problem, *words, **options):
        return json.loads(self.clpool("explain", "--json", problem, *words, **options).stdout)

    def test_an_absent_device_needs_no_driver(self):
        # The dynamic linker names each library that it is asked for, found or not.
        vendors = self.without_driver()
        Path("vendors/absent.icd").write_text("libabsent_driver.so\n")
        traced = vendors | {"LD_DEBUG": "libs"}
        self.clpool("devices", env=traced, says="libabsent_driver")
        for name in ["h100", "rdna2", "arc", "adreno", "mali"]:
            done = self.clpool("explain", "--json", "--for", name, POOL, env=traced)
            self.assertNotIn("libabsent_driver", done.stderr)
            plan = json.loads(done.stdout)
            self.assertRegex(plan["variant"], "^gpu_")
            self.assertIn("-cl-std=", plan["options"])
            self.assertEqual((plan["input_bytes"], plan["output_bytes"]), (6422528, 1605632))
            for launch in plan["launches"]:
                self.assertEqual(launch["global"] % launch["local"], 0)
                offsets = struct.unpack_from("4q", bytes.fromhex(launch["arguments"]))
                self.assertEqual(offsets, (0, 0, 0, 0))

    def test_the_three_forms_agree(self):
        plan = self.plan(POOL, "--for", "h100")
        lines = self.clpool("explain", "--for", "h100", POOL).stdout.decode()
        source = self.clpool("explain", "--for", "h100", "--source", POOL).stdout.decode()
        self.assertEqual(source, plan["source"])
        self.assertGreater(len(re.findall(r'^#line 1 ".*\.cl"$', source, re.MULTILINE)), 3)
        self.assertIn(f"kernel:   {plan['variant']}\n", lines)
        launch = plan["launches"][0]
        self.assertIn(f"global {launch['global']}, local {launch['local']}", lines)
        self.assertIn(launch["kernel"], lines)

    def test_a_larger_device_gets_more_pieces(self):
        small, large = (self.plan(LONG_SUM, "--for", f"h100:units={n}") for n in (2, 100))
        self.assertLess(small["launches"][0]["global"], large["launches"][0]["global"])
        self.assertLess(small["scratch_bytes"], large["scratch_bytes"])

    def test_fixed_sizes(self):
        self.assertIn("fixed_sizes=1", self.plan(POOL, "--for", "arc", "--fixed-sizes")["variant"])
        self.assertNotIn("fixed_sizes", self.plan(POOL, "--for", "arc")["variant"])

    def test_a_real_device_shows_its_source(self):
        problem = SMALL_POOL.format(1, 8, 8)
        source = self.clpool("explain", "--source", problem).stdout.decode()
        self.assertTrue(source.startswith("#line 1 "))
        self.assertEqual(self.plan(problem)["source"], source)

    def test_an_empty_output_has_no_program(self):
        plan = self.plan(SMALL_POOL.format(0, 8, 8), "--for", "mali")
        self.assertEqual((plan["launches"], plan["source"]), ([], ""))

    def test_refusals(self):
        for words, cause in [
            (["--for", "abacus"], "h100"),
            (["--for", "h100:units=0"], "units=N"),
            (["--for", "h100", "--device", "0"], "--device"),
            (["--source", "--device", "reference"], "--for"),
        ]:
            self.assertEqual(self.clpool("explain", POOL, *words, status=2, says=cause).stdout, b"")


class Compile(CommandTest):
    def test_a_compiled_workload_never_compiles_again(self):
        shipped = ["--cache-dir", "programs"]
        first = SMALL_POOL.format(1, 8, 8)
        self.clpool("explain", first, *shipped, "--no-compile", status=1, says="compile")
        Path("layers").write_text(f"pool | {first}\n")
        listing = self.clpool("compile", "-f", "layers", *shipped).stdout.decode()
        count, new = re.search(r"pool: (\d+) programs?, (\d+) new", listing).groups()
        self.assertEqual(count, new)
        for sizes in [(1, 2, 2), (3, 37, 5), (64, 224, 224), (2, 1081, 1999), (1, 3, 70001)]:
            self.clpool("explain", SMALL_POOL.format(*sizes), *shipped, "--no-compile")
        self.clpool("explain", POOL, *shipped, "--no-compile", status=1)

    def test_a_view_gets_the_program_for_its_packed_copies(self):
        copying = {"program": os.path.abspath(os.environ["CLPOOL_WITH_OWN_MEMORY"])}
        view = "max_pool type=u8 shape={}x64 kernel=2 in_pitch=80"
        for variant in [[], ["--variant", "cpu_direct:lanes=16", "--fixed-sizes"]]:
            shipped = ["--cache-dir", "programs", *variant]
            self.clpool("compile", view.format("2x8x8"), *shipped, **copying)
            problem = view.format("2x8x8" if variant else "3x10x14")
            np.save("in.npy", np.zeros((2, 8, 8, 64) if variant else (3, 10, 14, 64), np.uint8))
            done = self.run_file(problem, *shipped, "--no-compile", device="opencl", **copying)
            self.assertNotIn("include the gaps", done.stderr)
        # PoCL's own device works in place, so it gets no such program.
        shipped = ["--cache-dir", "in_place", "--fixed-sizes"]
        self.clpool("compile", problem, *shipped)
        words = [*shipped, "--no-compile"]
        self.run_file(problem, *words, device="opencl", says="include the gaps", **copying)

    def test_too_many_programs_are_refused_before_any_is_built(self):
        # The batch is innermost, so it is compiled in as channels are.
        problem = "max_pool type=f32 shape=14x8x8x3 kernel=2 in_strides=1,112,14,896"
        self.clpool("compile", problem, "--cache-dir", "programs", status=1, says="more than 1000")
        [verdict] = [path for path in Path().rglob("*") if path.is_file()]
        self.assertLess(verdict.stat().st_size, 100)

    def test_a_folder_that_keeps_nothing_is_a_failure(self):
        Path("file").touch()
        words = ["compile", "--fixed-sizes", SMALL_POOL.format(1, 8, 8)]
        self.clpool(*words, "--cache-dir", "file/programs", status=1, says="did not keep")
        self.clpool(*words, "--device", "reference", status=2, says="nothing to compile")
        self.assertEqual(os.listdir(), ["file"])
