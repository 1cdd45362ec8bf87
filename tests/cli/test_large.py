"""Files that are mapped, and that are too large for the device."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
from command import CLPOOL, COPY, CommandTest, needs_unix

# PoCL then allocates at most 256 MB at once.
SMALL_DEVICE = {"POCL_MEMORY_LIMIT": "1"}


def sparse_input(rows):
    """Zeros that take no room on the disk, but for one number in each row."""
    array = np.lib.format.open_memmap("in.npy", "w+", np.float32, (rows, 1 << 20))
    array[:, 5] = np.arange(rows)
    array.flush()


class Large(CommandTest):
    def test_a_mapped_result_may_replace_its_mapped_input(self):
        array = np.arange(1 << 21, dtype=np.float64)
        np.save("in.npy", array)
        self.run_file(f"{COPY} clamp=7,inf", output="in.npy")
        self.assert_same(np.load("in.npy"), np.maximum(array, 7))
        self.assertEqual(os.listdir(), ["in.npy"])

    @needs_unix
    def test_a_file_past_the_devices_limit_goes_in_slabs_and_shows_progress(self):
        sparse_input(150)
        self.run_file("max axes=1", device="opencl", env=SMALL_DEVICE, says=" 67%")
        self.assert_same(np.load("out.npy"), np.arange(150, dtype=np.float32))

    @needs_unix
    def test_a_row_that_cannot_be_cut_is_refused_with_its_size_and_the_limit(self):
        sparse_input(150)
        says = "slabs of under 629145600 bytes, and the limit for one is 268435456 bytes"
        self.run_file("softmax", device="opencl", env=SMALL_DEVICE, status=1, says=says)
        self.assertEqual(os.listdir(), ["in.npy"])

    @needs_unix
    def test_a_mapped_result_with_no_room_leaves_nothing(self):
        sparse_input(5)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        limits = {resource.RLIMIT_FSIZE: 1 << 20}
        self.run_file(COPY, limits=limits, restore_signals=False, status=1, says="too large")
        self.assertEqual(os.listdir(), ["in.npy"])

    @needs_unix
    def test_ctrl_c_stops_the_work_and_leaves_the_old_result(self):
        np.lib.format.open_memmap("in.npy", "w+", np.float32, (5000, 1 << 22))
        Path("out.npy").write_bytes(b"old")
        # Its result is large enough to be in a file of its own from the start.
        words = [CLPOOL, "run", "max axes=0", "-i", "in.npy", "-o", "out.npy"]
        with subprocess.Popen(words, env=os.environ | SMALL_DEVICE, stderr=subprocess.PIPE) as run:
            self.assertIn(b"%", run.stderr.readline())
            self.assertEqual(len(os.listdir()), 3)
            run.send_signal(signal.SIGINT)
            self.assertEqual(run.wait(timeout=20), -signal.SIGINT)
        self.assertEqual(sorted(os.listdir()), ["in.npy", "out.npy"])
        self.assertEqual(Path("out.npy").read_bytes(), b"old")
