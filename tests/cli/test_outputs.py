"""Where results go, and that a failed run loses nothing."""

import io
import os
import resource
import signal
import stat
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from command import CLPOOL, COPY, CommandTest, needs_unix

VALUES = np.arange(64, dtype="u1").reshape(1, 64, 1)
POSITIONS = "max_pool kernel=1 indices=1"
ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class OutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        np.save("in.npy", VALUES)
        Path("out.npy").write_text("earlier")


class Failing(OutputTest):
    def tearDown(self):
        self.assertEqual(Path("out.npy").read_text(), "earlier")
        self.assertEqual(sorted(os.listdir()), ["in.npy", "out.npy"])

    def test_a_bad_problem(self):
        self.run_file("max_pool kernel=99", status=2, says="kernel")

    def test_indices_in_a_missing_folder(self):
        self.run_file(POSITIONS, "--indices", "no/idx.npy", status=2, says="no/idx.npy")

    def test_indices_at_a_folder(self):
        self.run_file(POSITIONS, "--indices", ".", status=2, says="Is a directory")
        self.run_file(POSITIONS, "--indices", "new/", status=2, says="Is a directory")

    @needs_unix
    def test_indices_that_outgrow_the_disk(self):
        room_for_the_output_alone = {resource.RLIMIT_FSIZE: 300}
        words = ["--indices", "idx.npy"]
        self.run_file(POSITIONS, *words, status=1, says="idx.npy", limits=room_for_the_output_alone)

    def test_indices_into_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.run_file(POSITIONS, "--indices", "-", stdout=writer, status=1, says="Broken pipe")
        os.close(writer)

    def test_indices_over_the_output(self):
        self.run_file(POSITIONS, "--indices", "./out.npy", status=2, says="same file")

    def test_indices_that_the_problem_does_not_make(self):
        self.run_file("max_pool kernel=1", "--indices", "idx.npy", status=2, says="indices=1")

    def test_a_sum_that_cannot_be_saved(self):
        np.save("in.npy", VALUES.astype("f4"))
        summed = "rms_norm keep_sum=1"
        self.run_file("rms_norm", "--save", "sum=s.npy", status=2, says="keep_sum=1")
        self.run_file(summed, "--save", "weight=s.npy", status=2, says="it takes indices, sum")
        self.run_file(summed, "--save", "s.npy", status=2, says="NAME=FILE.npy")
        self.run_file(summed, "--save", "sum=./out.npy", status=2, says="same file")
        self.run_file(summed, "--save", "sum=s.npy", "--save", "sum=t.npy", status=2, says="two")

    def test_a_wrong_result(self):
        program = os.environ["CLPOOL_ON_IDLE_DEVICE"]
        options = {"device": "opencl", "program": program, "status": 1, "says": "--verify failed"}
        self.run_file(POSITIONS, "--verify", "--indices", "idx.npy", **options)

    @unittest.skipIf(os.geteuid() == 0, "root may write to any file")
    def test_a_read_only_output(self):
        Path("out.npy").chmod(0o444)
        self.run_file(COPY, status=2, says="Permission denied")


@needs_unix
class Interrupted(OutputTest):
    def start_and_wait_for_the_hidden_file(self, *before):
        """The indices go to a pipe that no one reads, so the command stops after it has staged."""
        os.mkfifo("pipe")
        files = ["-i", "in.npy", "-o", "out.npy", "--indices", "pipe"]
        command = subprocess.Popen(
            [*before, CLPOOL, "run", "--device", "reference", POSITIONS, *files],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in ENDINGS],
        )
        self.addCleanup(command.kill)
        while not any(Path().glob(".clpool-*")):
            self.assertIsNone(command.poll())
            time.sleep(0.01)
        return command

    def test_a_signal_leaves_nothing(self):
        for number in ENDINGS:
            command = self.start_and_wait_for_the_hidden_file()
            command.send_signal(number)
            self.assertEqual(command.wait(), -number)
            os.remove("pipe")
            self.assertEqual(sorted(os.listdir()), ["in.npy", "out.npy"])
            self.assertEqual(Path("out.npy").read_text(), "earlier")

    def test_an_ignored_signal_stays_ignored(self):
        command = self.start_and_wait_for_the_hidden_file("nohup")
        command.send_signal(signal.SIGHUP)
        reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.assertEqual(command.wait(), 0)
        os.close(reader)
        self.assert_same(np.load("out.npy"), VALUES)


class Succeeding(OutputTest):
    @needs_unix
    def test_a_replaced_file_keeps_its_mode_and_a_new_one_follows_umask(self):
        Path("out.npy").chmod(0o604)
        self.run_file(POSITIONS, "--indices", "idx.npy", umask=0o027)
        self.assertEqual(stat.S_IMODE(os.stat("out.npy").st_mode), 0o604)
        self.assertEqual(stat.S_IMODE(os.stat("idx.npy").st_mode), 0o640)
        self.assertEqual(sorted(os.listdir()), ["idx.npy", "in.npy", "out.npy"])

    def test_the_output_may_replace_the_input(self):
        self.run_file("max", output="in.npy")
        self.assert_same(np.load("in.npy"), np.array(63, "u1"))

    @needs_unix
    def test_links_are_followed_and_kept(self):
        os.mkdir("links")
        for target in ["out.npy", "new.npy"]:
            os.symlink(f"../{target}", f"links/{target}")
            self.run_file(COPY, output=f"links/{target}")
            self.assertTrue(os.path.islink(f"links/{target}"))
            self.assert_same(np.load(target), VALUES)
        os.symlink("loop", "loop")
        self.run_file(COPY, output="loop", status=2, says="symbolic links")

    @needs_unix
    def test_a_named_pipe_stays_one(self):
        os.mkfifo("pipe")
        with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.run_file(COPY, output="pipe")
            self.assert_same(np.load(io.BytesIO(pipe.read())), VALUES)
        self.assertTrue(Path("pipe").is_fifo())

    def test_standard_output_holds_the_array_alone(self):
        self.run_file(COPY)
        done = self.run_file(COPY, "--verify", output="-", says="verified")
        self.assertEqual(done.stdout, Path("out.npy").read_bytes())

    @needs_unix
    def test_standard_output_may_append_to_a_file(self):
        with open("out.npy", "ab") as file:
            self.run_file(COPY, output="/dev/stdout", stdout=file)
        self.assertTrue(Path("out.npy").read_bytes().startswith(b"earlier\x93NUMPY"))

    def test_unusual_names(self):
        for name in ["a b%s$(x)é.npy", "n" * 255]:
            self.run_file(COPY, output=name)
            self.assert_same(np.load(name), VALUES)

    def test_unsaved_indices_get_a_warning(self):
        self.run_file(POSITIONS, says="not saved")
        self.assert_same(np.load("out.npy"), VALUES)
