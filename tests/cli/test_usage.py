"""Help, options and exit statuses."""

import os
import re
from pathlib import Path

from command import MEMORY_CAP, CommandTest

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = ["run", "explain", "bench", "tune", "compile", "devices"]
MEAN = "mean type=f32 shape=2x3"


class Usage(CommandTest):
    def test_version(self):
        version = self.clpool("--version").stdout.decode()
        self.assertEqual(version, f"clpool {os.environ['VERSION']}\n")

    def test_help(self):
        overview = self.clpool("--help").stdout.decode()
        for command in COMMANDS:
            self.assertIn(f"  {command} ", overview)
            text = self.clpool(command, "--help").stdout
            self.assertTrue(text.startswith(f"Usage: clpool {command} ".encode()))
            self.assertEqual(self.clpool("help", command).stdout, text)

    def test_every_option_is_in_the_manuals(self):
        helps = b"".join(self.clpool(command, "-h").stdout for command in COMMANDS).decode()
        for manual in ["docs/command.md", "packaging/clpool.1.in"]:
            text = (ROOT / manual).read_text().replace("\\-", "-")
            missing = [option for option in re.findall(r"--[a-z-]+", helps) if option not in text]
            self.assertEqual(missing, [], manual)

    def test_bad_commands(self):
        for words, cause in [
            ([], "Usage"),
            (["walk"], "'walk'"),
            (["explain"], "PROBLEM is missing"),
            (["explain", *MEAN.split()], "quotes"),
            (["explain", MEAN, "--verify"], "'--verify'"),
            (["explain", MEAN, "-x"], "'-x'"),
            (["explain", MEAN, "--device"], "--device needs a value"),
            (["explain", MEAN, "--device="], "--device needs a value"),
            (["explain", MEAN, "--no-cache=1"], "takes no value"),
            (["explain", MEAN, "--variant", "fastest"], "fastest"),
            (["run", MEAN, "-o", "out.npy"], "-i IN.npy"),
            (["run", MEAN, "-i", "in.npy"], "-o OUT.npy"),
            (["run", MEAN, "-i", "a", "-i", "b"], "twice"),
            (["bench"], "missing"),
            (["bench", *MEAN.split()], "quotes"),
            (["bench", "models.txt"], "after -f"),
            (["bench", MEAN, "-f", "models.txt"], "not both"),
            (["devices", "0"], "no argument"),
            *((["tune", MEAN, "--budget", n], "positive") for n in ["0", "-1", "nan", "inf", "3s"]),
        ]:
            with self.subTest(words):
                self.assertEqual(self.clpool(*words, status=2, says=cause).stdout, b"")

    def test_a_bad_problem_is_refused_before_a_device_is_sought(self):
        options = {"status": 2, "env": self.without_driver(), "limits": MEMORY_CAP}
        self.clpool("explain", "--device", "opencl", MEAN + " axis=1", says="'axis'", **options)
        self.clpool("explain", "--device", "opencl", MEAN + " " * 10000, says="4095", **options)

    def test_every_command_warns_of_a_doubtful_problem(self):
        pitched = "sum type=f32 shape=9 in_pitch=9"
        for problem, doubt in [(MEAN + " axes=None", "axes=all"), (pitched, "in_strides")]:
            for command in ["explain", "bench"]:
                self.clpool(command, problem, "--device", "reference", says=doubt)
            for command in ["tune", "compile"]:
                self.clpool(command, problem, "--device", "reference", status=2, says=doubt)

    def test_control_codes_do_not_reach_the_terminal(self):
        self.clpool("explain", "\x1b[2J", status=2, says="'?[2j'")

    def test_a_lost_report_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            self.clpool("--help", stdout=full, status=1, says="No space")
