"""`./dev on-ptx run` behaves as `clpool run` does."""

import gzip
import io
import os
import re
import tempfile
import unittest
from pathlib import Path

import numpy as np
from on_ptx import on_ptx

DATA = np.random.default_rng(1).standard_normal((2, 6, 8, 4)).astype(np.float32)


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="with a space ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        np.save(self.folder / "in.npy", DATA)

    def run_here(self, *words, **options):
        return on_ptx("run", "--no-cache", *words, folder=self.folder, **options)

    def test_files_are_named_from_the_callers_folder(self):
        files = ["-i", "in.npy", "-o", "out.npy", "--indices", "at.npy"]
        done = self.run_here("max_pool kernel=global indices=1", *files)
        self.assertEqual(done.returncode, 0, done.stderr)
        planes = DATA.reshape(2, 48, 4)
        np.testing.assert_array_equal(np.load(self.folder / "out.npy")[:, 0, 0], planes.max(1))
        np.testing.assert_array_equal(np.load(self.folder / "at.npy")[:, 0, 0], planes.argmax(1))

    def test_standard_streams_carry_nothing_but_tensors(self):
        given = (self.folder / "in.npy").read_bytes()
        done = self.run_here("min axes=1", "-i", "-", "-o", "-", given=given)
        np.testing.assert_array_equal(np.load(io.BytesIO(done.stdout)), DATA.min(1))
        self.assertTrue(done.stdout.endswith(DATA.min(1).tobytes()))

    def test_every_device_is_the_interpreter(self):
        for device in ["--device", "reference"], ["--dev=pthread"]:
            done = self.run_here("max", "-i", "in.npy", *device, "-o", "out.npy", "--verify")
            self.assertIn(b"from h100 (PTX interpreter, no GPU) agree", done.stderr)

    def test_the_first_use_check_trusts_every_primitive(self):
        done = on_ptx("explain", "--no-cache", "max type=f32 shape=8")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertNotIn(b"portable", done.stdout)

    def test_bad_commands_exit_with_2(self):
        for words in [
            ["max axes=7", "-i", "in.npy", "-o", "out.npy"],
            ["max", "-i", "absent.npy", "-o", "out.npy"],
            ["max", "-i", "in.npy", "-o"],
            ["max", "-i", "in.npy", "-o", "out.npy", "--device"],
        ]:
            self.assertEqual(self.run_here(*words).returncode, 2, words)
        self.assertEqual([it.name for it in self.folder.iterdir()], ["in.npy"])

    def test_a_fault_fails_the_run_and_nothing_is_written(self):
        """A copy of the compiler's cache holds the program, with its barriers taken out."""
        problem = ["sum type=f32 shape=2x6x8x4", "--variant", "gpu_rows:block=1,team=64"]
        tools = self.folder / "tools"
        tools.mkdir()
        for name in "venv", "gpu-compilers":
            (tools / name).symlink_to(Path(os.environ["CLPOOL_DEV_TOOLS"], name))
        on_ptx("explain", "--no-cache", *problem, CLPOOL_DEV_TOOLS=str(tools))
        for listing in (tools / "gpu-listings").iterdir():
            ptx = gzip.decompress(listing.read_bytes())
            listing.write_bytes(gzip.compress(re.sub(rb"bar\.sync\s+0;", b"", ptx)))
        done = self.run_here(*problem, "-i", "in.npy", "-o", "out.npy", CLPOOL_DEV_TOOLS=str(tools))
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"on-ptx: race: ", done.stderr)
        self.assertFalse((self.folder / "out.npy").exists())
