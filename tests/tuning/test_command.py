"""clpool tune as a user runs it: test_command.py CLPOOL"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CLPOOL = str(Path(sys.argv.pop(1)).resolve())
PROBLEM = "max type=s32 shape=4x64 axes=1"


class Tune(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def clpool(self, *arguments, status=0):
        done = subprocess.run(
            [CLPOOL, *arguments],
            cwd=self.folder,
            env={**os.environ, "XDG_DATA_HOME": str(self.folder)},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_a_workload_is_tuned_once_and_then_used(self):
        self.assertNotIn("tuned", self.clpool("explain", PROBLEM).stdout)
        (self.folder / "layers").write_text(
            f"rows | {PROBLEM}\nnone | max type=s32 shape=0x4 axes=1"
        )
        done = self.clpool("tune", "--budget", "0.01", "-f", "layers")
        self.assertRegex(done.stderr, r"1/2 \[[# ]+\] +\d+% rows")
        self.assertRegex(done.stdout, r"before \(us\) +after \(us\)")
        self.assertRegex(done.stdout, r"rows +[\d.]+ +[\d.]+ +1.00x +1 +0 .*the default")
        self.assertRegex(done.stdout, r"none +nothing to tune")
        saved = json.loads((self.folder / "clpool/tuning.json").read_text())
        self.assertEqual([entry["problem"] for entry in saved["entries"]], [PROBLEM])
        self.assertIn("tuned on this device", self.clpool("explain", PROBLEM).stdout)
        other_batch = PROBLEM.replace("4x", "8x")
        self.assertIn("nearest batch, 4", self.clpool("explain", other_batch).stdout)

        again = ["tune", "--budget", "0.01", "--json", PROBLEM]
        self.assertTrue(json.loads(self.clpool(*again).stdout)["already_tuned"])
        self.assertFalse(json.loads(self.clpool(*again, "--retune").stdout)["already_tuned"])

    def test_a_damaged_file_stops_tuning_but_not_planning(self):
        damaged = self.folder / "damaged.json"
        damaged.write_text('{"format": ')
        self.assertIn("damaged", self.clpool("tune", "--db", damaged, PROBLEM, status=2).stderr)
        self.assertIn("damaged", self.clpool("explain", "--db", damaged, PROBLEM).stderr)
        self.assertEqual(damaged.read_text(), '{"format": ')
        self.assertEqual(list(self.folder.iterdir()), [damaged])

    def test_bad_commands(self):
        self.assertIn("budget", self.clpool("tune", "--budget", "0", PROBLEM, status=2).stderr)
        done = self.clpool("tune", "--device", "reference", PROBLEM, status=2)
        self.assertIn("nothing to tune", done.stderr)
        self.assertIn("median", self.clpool("tune", PROBLEM, "median", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
