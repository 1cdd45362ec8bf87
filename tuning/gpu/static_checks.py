"""Check the kernels that an invented GPU's facts select, with no GPU at hand."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from math import ceil, prod
from pathlib import Path
from typing import Any

from peers.workload import MODELS, UsageError, read_workload

from gpu.listings import KernelCode, global_load_bytes, kernel_code

COMPUTE_UNITS = 40
WINDOW_LOADS, REDUCTION_LOADS = 1.6, 1.05
SIMULATED_ELEMENTS = 120_000
SHAPE = re.compile(r"(?<=shape=)[\dx]+")
# A driver defines __OPENCL_VERSION__; Clang alone does not.
CLANG = "clang-15 -x cl -D__OPENCL_VERSION__=120 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -O3 -S"
OCLGRIND = "oclgrind --inst-counts --local-mem-size 65536"


class ToolError(Exception):
    pass


def output_of(*command: object, source: str = "") -> str:
    words, environment = [str(word) for word in command], os.environ | {"LC_ALL": "C"}
    done = subprocess.run(words, input=source, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise ToolError(f"{words[0]} failed: {done.stderr.strip()}")
    return done.stdout


def shrunken(shape: list[int], channel_axis: int) -> list[int]:
    """Few enough elements to simulate: one image, fewer channels, then shorter long axes."""
    shape = list(shape)
    while prod(shape) > SIMULATED_ELEMENTS:
        if shape[0] > 1 and len(shape) > 1:
            shape[0] //= 2
        elif shape[channel_axis] > 64:
            shape[channel_axis] = max(64, shape[channel_axis] // 128 * 64)
        else:
            shape[shape.index(max(shape))] //= 2
    return shape


@dataclass
class Finding:
    name: str
    variant: str = ""
    figures: str = ""
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Checker:
    probe: Path
    device_libraries: Path

    def check(self, item: tuple[str, str]) -> Finding:
        name, problem = item
        finding = Finding(name)
        try:
            recipe = json.loads(output_of(self.probe, "print", COMPUTE_UNITS, problem))
            finding.variant = recipe["variant"]
            shape = [int(size) for size in SHAPE.findall(problem)[0].split("x")]
            self._check_code(recipe, shape, finding)
            if recipe["reduces"] or recipe["is_3x3"]:
                self._check_loads(problem, recipe, shape, finding)
        except ToolError as error:
            finding.faults.append(str(error))
        return finding

    def _check_code(self, recipe: dict[str, Any], shape: list[int], finding: Finding) -> None:
        code = compile_for_amd("".join(recipe["sources"]), recipe["options"], self.device_libraries)
        for name, kernel in code.items():
            if kernel.spills or kernel.scratch_bytes:
                finding.faults.append(
                    f"{name}: {kernel.spills} spills, {kernel.scratch_bytes} bytes of scratch"
                )
        reader = code[recipe["kernels"][0]]
        allowed = recipe["channels_last"] and shape[-1] * recipe["element_bytes"] % 16 == 0
        if allowed and not reader.wide_loads:
            finding.faults.append("no 128-bit load, though the channels allow it")
        registers = max(kernel.registers for kernel in code.values())
        finding.figures = f"{registers:>9} {'yes' if reader.wide_loads else 'no':>8}"

    def _check_loads(
        self, problem: str, recipe: dict[str, Any], shape: list[int], finding: Finding
    ) -> None:
        small = shrunken(shape, -1 if recipe["channels_last"] else 1)
        # The GPU shrinks with the tensor, so that a reduction is not cut finer than at full size.
        units = ceil(COMPUTE_UNITS * prod(small) / prod(shape))
        problem = SHAPE.sub("x".join(map(str, small)), problem)
        counts = output_of(*OCLGRIND.split(), self.probe, "run", units, problem, recipe["variant"])
        loads = global_load_bytes(counts) / (prod(small) * recipe["element_bytes"])
        finding.figures += f" {loads:>6.3f}"
        limit = REDUCTION_LOADS if recipe["reduces"] else WINDOW_LOADS
        if loads > limit:
            finding.faults.append(f"loads {loads:.3f} times its input, over {limit}: {problem}")
        elif loads < 1:
            finding.faults.append(f"only {loads:.3f} of the input's loads were counted: {problem}")


@cache
def compile_for_amd(source: str, options: str, device_libraries: Path) -> dict[str, KernelCode]:
    libraries = f"--rocm-device-lib-path={device_libraries}"
    return kernel_code(
        output_of(*CLANG.split(), libraries, *options.split(), "-o-", "-", source=source)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-static", description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="only these layers")
    parser.add_argument("--probe", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--device-libraries", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        items = read_workload(MODELS, options.only)
    except UsageError as error:
        parser.error(str(error))

    print(f"{'layer':<22} {'registers':>9} {'128-bit':>8} {'loads':>6}  variant")
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for finding in pool.map(Checker(options.probe, options.device_libraries).check, items):
            print(f"{finding.name:<22} {finding.figures:<25}  {finding.variant}", flush=True)
            for fault in finding.faults:
                print(f"  FAILED: {fault}")
            failed += bool(finding.faults)
    print(f"{len(items) - failed} of {len(items)} layers pass")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
