"""Drivers that are missing, that reject a fragment, or that miscompile a primitive."""

import getpass
import json
import os
import shutil
import socket
from pathlib import Path

import numpy as np
from command import CommandTest

STAND_IN = os.environ["STAND_IN_DRIVER"]
RANDOM = np.random.default_rng(1)
BYTES = RANDOM.integers(0, 256, (2, 9, 11, 32), dtype="u1")
FLOATS = RANDOM.normal(size=(2, 9, 11, 32)).astype("f4")
HALVES = (FLOATS * 10.0 ** RANDOM.integers(-7, 5, FLOATS.shape)).astype("f2")
POOL = "kernel=3 stride=2 pad=same"
MEAN = "mean type=f32 shape=5x64 axes=1"

# For each primitive: a line of the source, its faulty form, and a run that the fault would spoil.
FAULTS = {
    "half conversion": (
        "/* binary16.",
        # PoCL's own name for it.
        "#define _cl_vload_half8(i, at) vload_half4(2 * (i), at).s01230123\n/*",
        ("gpu", f"avg_pool {POOL}", HALVES),
    ),
    "shuffles": (
        "#define SUB_GROUP 1\n",
        "#define SUB_GROUP 4\n#define EXCHANGED(word, distance) (word)\n",
        ("gpu_rows", "sum axes=1,2,3", FLOATS),
    ),
    "lane permutes": (
        "#define ODD_LANE(lane) (2 * (lane) + 1)",
        "#define ODD_LANE(lane) (2 * (lane))",
        ("cpu_rows", "sum axes=2,3", FLOATS),
    ),
    "byte permutes": (
        "/* What a compiler's own fragment may replace",
        "#define SIGNS_OF_BYTES(word) (word)\n#define SIGNS_OF_HALVES(word) (word)\n/*",
        ("gpu", f"max_pool {POOL}", BYTES),
    ),
    "packed arithmetic": (
        "& 0xfefefefeU) >> 1",
        "& 0xfefefefeU) >> 2",
        ("gpu", f"max_pool {POOL}", BYTES),
    ),
    "division": ("mul_hi((uint)n, (uint)packed)", "0", ("gpu", f"max_pool {POOL}", FLOATS)),
    "exponentials": (
        "#if REAL_BYTES == 4 && TRUSTS_NATIVE_EXP2",
        "#ifndef DISTRUSTS_EXPONENTIALS\n#undef M_LOG2E_F\n#define M_LOG2E_F 1.44f",
        ("gpu", "softmax axes=3", FLOATS),
    ),
}


def driver(finds=None, puts=None):
    fault = {"STAND_IN_FINDS": finds, "STAND_IN_PUTS": puts} if finds else {}
    return {"LD_PRELOAD": STAND_IN, **fault}


def builds(done):
    return done.stderr.count("stand-in: compiling")


class DriverTest(CommandTest):
    def on(self, env, *words, cache="programs", **options):
        return self.clpool(*words, "--device", "opencl", "--cache-dir", cache, env=env, **options)

    def verify(self, env, variant, problem, array, **options):
        np.save("in.npy", array)
        files = ["-i", "in.npy", "-o", "out.npy"]
        return self.on(env, "run", problem, "--variant", variant, "--verify", *files, **options)

    def reason(self, env, problem, *words):
        done = self.on(env, "explain", "--json", problem, *words)
        return json.loads(done.stdout)["why"], builds(done)

    def assert_is_worked_around(self, primitive):
        *fault, run = FAULTS[primitive]
        self.verify(driver(*fault), *run, says=f"miscompiles: {primitive}\n")
        why, count = self.reason(driver(*fault), MEAN)
        self.assertTrue(why.endswith(f"miscompiles: {primitive}"), why)
        self.assertEqual(count, 1, "the verdict was not kept")


class NoOpenCl(CommandTest):
    def setUp(self):
        super().setUp()
        for name in "libOpenCL.so.1", "libOpenCL.so":
            Path(name).write_text("This is found first, and is no library.\n" * 9)
        self.env = {"LD_LIBRARY_PATH": os.getcwd()}

    def test_the_error_says_what_to_install(self):
        for words in ["explain", MEAN, "--device", "opencl"], ["check"]:
            done = self.clpool(*words, env=self.env, status=1, says="there is no OpenCL library")
            self.assertIn("install an ICD loader", done.stderr)

    def test_the_reference_works(self):
        got = self.compute("max axes=3", BYTES, env=self.env, device="auto", says="CPU reference")
        self.assert_same(got, BYTES.max(axis=3))
        self.assertIn(b"reference", self.clpool("devices", env=self.env).stdout)


class Faults(DriverTest):
    def test_a_fragment_that_one_program_cannot_have(self):
        env = driver("#define FIRST_LANE(v) ((v)[0])", "#define FIRST_LANE(v) __builtin_none(v)")
        self.verify(env, "cpu", "mean axes=3", FLOATS, says="built again without")
        for words in [], ["--no-compile"]:
            why, count = self.reason(env, "mean type=f32 shape=2x9x11x32 axes=3", *words)
            self.assertIn("rejects or miscompiles: vendor fragments", why)
            self.assertEqual(count, 0, "the rejection was not kept")

    def test_a_wrong_primitive(self):
        self.assert_is_worked_around("half conversion")


class EveryPrimitive(DriverTest):
    def test_each_fault_spoils_a_result_unless_it_is_found(self):
        self.assertNotIn("portable", self.reason(driver(), MEAN)[0])
        os.rename("programs", "trusting")
        for primitive, (*fault, run) in FAULTS.items():
            with self.subTest(primitive):
                shutil.rmtree("programs", ignore_errors=True)
                before = set(Path("trusting").iterdir())
                if primitive != "division":  # wrong offsets would write anywhere
                    self.verify(driver(*fault), *run, cache="trusting", status=1, says="differ")
                for entry in set(Path("trusting").iterdir()) - before:
                    entry.unlink()
                self.assert_is_worked_around(primitive)

    def test_a_fragment_that_no_program_can_have(self):
        env = driver("#ifdef __AMDGCN__", "#if 1")
        self.verify(env, "gpu", "sum axes=3", FLOATS, says="miscompiles: vendor fragments\n")

    def test_a_probe_that_never_builds_leaves_every_portable_form_in_use(self):
        env = driver("kernel KERNEL_HINTS void probe", "#error\nkernel void probe")
        for _, _, run in FAULTS.values():
            self.verify(env, *run, says="half conversion, division, exponentials")


class Check(DriverTest):
    def report(self, env, variant, **options):
        done = self.on(env, "check", "--json", "--variant", variant, **options)
        self.assertRegex(done.stderr, rf"(?m)^1/\d {variant}: ")
        for private in "/", getpass.getuser(), f'"{socket.gethostname()}"':
            self.assertNotIn(private, done.stdout.decode())
        return json.loads(done.stdout)

    def test_a_right_variant_passes_and_is_timed(self):
        report = self.report(driver(), "cpu_pixels")
        [variant] = report["variants"]
        self.assertEqual((report["passed"], report["faults"], variant["right"]), (True, [], 3))
        self.assertAlmostEqual(variant["share"] * variant["copy_gbps"] / variant["gbps"], 1, 1)

    def test_a_wrong_result_fails(self):
        report = self.report(driver("skeleton(&job);", ";"), "gpu_pixels", status=1, says="differ")
        self.assertFalse(report["passed"])
        self.assertEqual({fault["outcome"] for fault in report["faults"]}, {"wrong"})

    def test_a_build_log_stays_out_of_the_report(self):
        env = driver("/* A launch's buffers", "#error /home/someone\n/*")
        report = self.report(env, "gpu_pixels", status=1, says="/home/someone")
        self.assertEqual({fault["outcome"] for fault in report["faults"]}, {"failed"})

    def test_misuse(self):
        self.clpool("check", MEAN, status=2, says="its own problems")
        self.clpool("check", "--device", "reference", status=2, says="nothing to check")
        self.clpool("check", "--variant", "none", status=2, says="unknown variant")
