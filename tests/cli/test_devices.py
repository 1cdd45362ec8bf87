"""Choosing a device, running on it, and explaining its plan."""

import os
import re
from pathlib import Path

import numpy as np
from command import CommandTest

VALUES = np.random.default_rng(2).standard_normal((2, 4, 6, 3)).astype("f4")
MAXIMA = VALUES.reshape(2, 2, 2, 3, 2, 3).max(axis=(2, 4))
POOL = "max_pool type=f32 shape=2x4x6x3 kernel=2x2 stride=2x2"


class DeviceTest(CommandTest):
    def explain(self, *words, problem=POOL, **options):
        text = self.clpool("explain", problem, *words, **options).stdout.decode()
        return dict(re.findall(r"^(\w+): +(.*)$", text, re.MULTILINE))


class WithDriver(DeviceTest):
    def test_every_way_to_name_the_best_device(self):
        listing = self.clpool("devices").stdout.decode()
        index, name = re.search(r"^(\d+): (.*) \(default\)$", listing, re.MULTILINE).groups()
        for device in ["auto", "opencl", index, name[1:].swapcase()]:
            self.assertEqual(self.explain("--device", device)["device"], name)
        self.explain("--device", "abacus", status=2, says="abacus")
        self.explain("--device", "999", status=2, says="999")

    def test_run_and_verify(self):
        result = self.compute(POOL, VALUES, "--verify", device="opencl", says="verified: 36")
        self.assert_same(result, MAXIMA)

    def test_files_are_dense_whatever_the_pitch(self):
        problem = POOL + " in_pitch=7 out_pitch=5 indices=1 index_type=s32 index_base=tensor"
        for device in ["reference", "opencl"]:
            result = self.compute(problem, VALUES, "--indices", "idx.npy", device=device)
            self.assert_same(result, MAXIMA)
            self.assertEqual(np.load("idx.npy").dtype, "i4")
            self.assert_same(VALUES.ravel()[np.load("idx.npy")], MAXIMA)

    def test_an_empty_batch_launches_nothing(self):
        self.assert_same(self.compute("max_pool kernel=2", VALUES[:0], device="opencl"), MAXIMA[:0])
        self.assertEqual(self.explain(problem=POOL.replace("=2x4", "=0x4"))["launch"], "none")

    def test_explain_shows_the_plan_and_its_kernel_can_be_forced(self):
        plan = self.explain("--variant", "gpu")
        self.assertEqual(plan["problem"], POOL)
        self.assertEqual(plan["output"], "2x2x3x3 f32, 144 bytes")
        self.assertRegex(plan["kernel"], "^gpu_")
        self.assertRegex(plan["launch"], r"\d")
        self.assertTrue(plan["why"])
        forced = self.explain("--variant", plan["kernel"])
        self.assertEqual((forced["kernel"], forced["launch"]), (plan["kernel"], plan["launch"]))
        self.assertIn("forced", forced["choice"])
        name = plan["kernel"].partition(":")[0]
        self.explain("--variant", name, problem="sum type=f32 shape=9", status=1, says=name)
        self.explain("--variant", name, "--device", "reference", status=2, says="OpenCL")

    def test_explain_says_whether_the_cache_hit(self):
        self.assertIn("cache off", self.explain("--cache-dir", "cache", "--no-cache")["program"])
        self.assertFalse(os.path.exists("cache"))
        self.assertIn("cache miss", self.explain("--cache-dir", "cache")["program"])
        self.assertIn("cache hit", self.explain("--cache-dir", "cache")["program"])

    def test_explain_says_which_tuning_applied(self):
        untuned = self.explain("--db", "db.json", says="without the tuning file db.json")
        self.assertEqual(untuned["choice"], "heuristic")
        self.clpool("tune", POOL, "--db", "db.json", "--budget", "0.01")
        self.assertEqual(self.explain("--db", "db.json")["choice"], "user tuning")
        self.assertEqual(self.explain("--db", "db.json", "--no-tuning")["choice"], "heuristic")
        Path("db.json").write_text("{")
        self.assertEqual(self.explain("--db", "db.json", says="damaged")["choice"], "heuristic")


class WithoutDriver(DeviceTest):
    def test_auto_takes_the_reference_and_says_so(self):
        options = {"device": "auto", "says": "using the CPU reference"}
        self.assert_same(self.compute(POOL, VALUES, env=self.without_driver(), **options), MAXIMA)

    def test_opencl_is_an_error(self):
        np.save("in.npy", VALUES)
        self.run_file(POOL, device="opencl", env=self.without_driver(), status=1, says="OpenCL")
        self.assertFalse(os.path.exists("out.npy"))

    def test_devices_and_explain_still_answer(self):
        listing = self.clpool("devices", env=self.without_driver(), says="no OpenCL device").stdout
        self.assertRegex(listing.decode(), r"^reference: .* \(default\)\n$")
        self.assertRegex(self.explain(env=self.without_driver())["output"], "^2x2x3x3 ")
