"""Report the devices, test the variants, tune and benchmark on a GPU. On a CPU, rehearse that."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from peers import command
from peers.bridge import Clpool
from peers.workload import UsageError, read_workload

STEPS = ("devices", "test", "tune", "bench")
REHEARSED = ["resnet_stem_b1", "inception_b1_u8", "mobilenet_head_b1_s8", "efficientnet_se_b16"]


@dataclass
class Steps:
    """Each returns an exit status, and keeps what it found in `results`."""

    options: argparse.Namespace
    items: list[tuple[str, str]]
    results: Path

    def _logged(self, log_name: str, *words: object) -> int:
        line = [str(word) for word in words]
        with (
            (self.results / log_name).open("wb", buffering=0) as log,
            subprocess.Popen(line, stdout=subprocess.PIPE) as process,
        ):
            for text in process.stdout or ():
                log.write(text)
                print(text.decode(errors="replace"), end="", flush=True)
        return process.returncode

    def devices(self) -> int:
        return self._logged("devices.txt", self.options.build / "clpool", "devices")

    def test(self) -> int:
        meson = ["meson", "test", "-C", self.options.build, "--print-errorlogs"]
        return self._logged("test.txt", *meson, "--suite", "kernels")

    def tune(self) -> int:
        workload = self.options.build / "workload.txt"
        workload.write_text("".join(f"{name} | {problem}\n" for name, problem in self.items))
        return self._logged(
            "tune.txt",
            *(self.options.build / "clpool", "tune", "--device", self.options.device or "opencl"),
            *(
                "--db",
                self.results / "tuning.json",
                "--budget",
                self.options.budget,
                "-f",
                workload,
            ),
        )

    def bench(self) -> int:
        from gpu.benchmark import benchmark  # PyTorch takes seconds to load

        return benchmark(self.options, self.items, self.results / "tuning.json", self.results)


def main() -> int:
    parser = command.make_parser("./dev gpu", __doc__)
    parser.add_argument(
        "steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)} (default: all)"
    )
    parser.add_argument(
        "--budget",
        type=command.positive,
        default=12,
        help="seconds of tuning a layer (default: 12)",
    )
    parser.epilog = "./dev gpu --bundle prepares build-bundle/ for a machine with no network."
    options = parser.parse_args()
    if unknown := set(options.steps) - set(STEPS):
        parser.error(f"no step named {', '.join(sorted(unknown))}")
    command.check_publishable(options)

    device = Clpool(options.build, options.device).device
    if options.publish and not device["is_gpu"]:
        raise UsageError(f"--publish takes figures only from a GPU, which {device['name']} is not")
    label = device["name"] if device["is_gpu"] else f"REHEARSAL on {device['name']}, NOT A GPU"
    whole_list = device["is_gpu"] or options.workload != command.MODELS
    items = read_workload(options.workload, options.only or ([] if whole_list else REHEARSED))
    results = options.build / ("results" if device["is_gpu"] else "rehearsal")
    results.mkdir(exist_ok=True)

    steps, failed = Steps(options, items, results), []
    for step in options.steps or STEPS:
        print(f"== {step}: {label}", flush=True)
        if getattr(steps, step)():
            failed.append(step)
    print(f"== {label}: results are in {results}")
    if failed:
        print(f"dev: failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


command.exit_with(main)
