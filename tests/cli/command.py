"""What the tests of the clpool command share."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLPOOL = os.path.abspath(os.environ["CLPOOL"])
# Such as Wine, for a command that is built for another system.
RUNNER = [runner] if (runner := os.environ.get("CLPOOL_RUNNER")) else []
COPY = "max axes=none"
# Sanitizers reserve terabytes of address space.
MEMORY_CAP = (
    {} if os.environ.get("SANITIZED") == "true" or RUNNER else {resource.RLIMIT_AS: 1 << 30}
)


needs_unix = unittest.skipIf(RUNNER, "it needs signals, links, modes or devices as on Unix")


class CommandTest(unittest.TestCase):
    """Each test runs in a new folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def clpool(self, *words, status=0, says="", program=CLPOOL, limits=None, env=None, **options):
        def set_limits():
            for kind, limit in (limits or {}).items():
                resource.setrlimit(kind, (limit, limit))

        done = subprocess.run(
            [*RUNNER, program, *words],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
            env={**os.environ, **(env or {})},
            preexec_fn=set_limits,
        )
        done.stderr = done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(says, done.stderr)
        return done

    def run_file(self, problem, *words, output="out.npy", device="reference", **options):
        files = ["-i", "in.npy", "-o", output]
        return self.clpool("run", "--device", device, problem, *files, *words, **options)

    def compute(self, problem, array, *words, **options):
        np.save("in.npy", array)
        self.run_file(problem, *words, **options)
        return np.load("out.npy")

    def without_driver(self):
        Path("vendors").mkdir(exist_ok=True)
        return {"OCL_ICD_VENDORS": os.path.abspath("vendors"), "OCL_ICD_FILENAMES": ""}

    def assert_same(self, got, want):
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
        self.assertEqual(got.tobytes(), want.tobytes())
