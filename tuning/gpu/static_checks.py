"""Build the GPU kernels with the GPUs' own compilers, and check what predicts speed."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from peers.survey import extras, fusions, selections, survey
from peers.workload import MODELS, UsageError, read_workload

from gpu.compilers import Compilers, ToolError
from gpu.counts import MOST_PRIVATE_BYTES, SHORTFALLS, Figures, counts
from gpu.listings import KernelCode
from gpu.plans import Planner, contiguous_bytes, key_of
from gpu.ptx.faults import Fault
from gpu.ptx.program import Program
from gpu.targets import TARGETS, Kernels, Target
from gpu.traffic import Traffic, follow

WITHOUT_DOUBLES = ("arc", "adreno")
MOST_REGISTERS = 128
LEAST_LOADS_IN_FLIGHT = 4
LEAST_GROUPS, FILLING_BYTES = 2, 4_000_000
# The first two shift 16-bit vectors, which NVIDIA's compiler 525 takes only with a 16-bit count.
SAMPLE = ["resnet_stem_b32_f16", "inception_b1_u8", "resnet_stem_b32_nchw", "whole_tensor_sum"]
COLUMNS = {
    "layer": "<22",
    "gpu": "<6",
    "load bits": ">9",
    "stores": ">6",
    "at once": ">7",
    "sectors": ">7",
    "a byte": ">6",
    "registers": ">9",
    "private": ">7",
    "groups": ">7",
    "choice": "",
}
Case = TypeVar("Case")


@dataclass
class Finding:
    line: str
    faults: list[str] = field(default_factory=list)
    gpu: str = ""
    figures: Figures = field(default_factory=Figures)


@dataclass(frozen=True)
class Layer:
    name: str
    problem: str
    is_listed: bool


def widths(bits: list[int]) -> str:
    return ",".join(map(str, sorted(set(bits), reverse=True)[:2])) or "-"


def row(cells: dict[str, object]) -> str:
    return " ".join(format(cells.get(heading, "-"), form) for heading, form in COLUMNS.items())


def memory_faults(kernels: Kernels, target: Target, is_listed: bool) -> Iterable[str]:
    allowed = MOST_PRIVATE_BYTES if target.is_mesa and not is_listed else 0
    for name, kernel in kernels.items():
        if kernel.stack_bytes > allowed:
            yield f"{name} has {kernel.stack_bytes} bytes of spills or private memory"
        if kernel.registers > MOST_REGISTERS:
            yield f"{name} has {kernel.registers} registers"


@dataclass(frozen=True)
class Checker:
    planner: Planner
    compilers: Compilers
    targets: list[Target]
    variant: str

    def builds(self, case: tuple[str, str]) -> list[Finding]:
        variant, problem = case
        finding = Finding(f"{variant:<16} {problem}")
        plan = self.planner.plan("h100", problem, variant)
        for target in self.targets:
            try:
                if target.name != "adreno" or key_of(problem, "type") != "f64":
                    target.build(self.compilers, plan["source"], plan["options"])
            except ToolError as error:
                finding.faults.append(str(error))
        return [finding]

    def layer(self, layer: Layer) -> list[Finding]:
        """Its targets take turns, since some share a program, which is then built once."""
        findings = []
        for target in self.targets:
            try:
                findings.append(self._plan(layer, target))
            except (ToolError, Fault) as error:
                line = row({"layer": layer.name, "gpu": target.name, "choice": layer.problem})
                findings.append(Finding(line, [str(error)]))
        return [finding for finding in findings if finding]

    def _plan(self, layer: Layer, target: Target) -> Finding | None:
        if key_of(layer.problem, "type") == "f64" and target.profile in WITHOUT_DOUBLES:
            return None
        plan = self.planner.plan(target.profile, layer.problem, self.variant)
        plan["launches"] = [launch for launch in plan["launches"] if launch["global"]]
        cells: dict[str, object] = {"layer": layer.name, "gpu": target.name}
        if not plan["launches"]:
            return Finding(row(cells | {"choice": "launches nothing"}))
        kernels = target.build(self.compilers, plan["source"], plan["options"])
        if not kernels:
            return None

        stack = max(kernel.stack_bytes for kernel in kernels.values())
        cells |= {"private": stack, "choice": plan["variant"]}
        faults = list(memory_faults(kernels, target, layer.is_listed))
        figures = Figures(private_bytes=stack) if target.is_mesa else Figures(spilled_bytes=stack)
        if target.compute_units:
            reader = kernels[plan["launches"][0]["kernel"]]
            cells |= {
                "load bits": widths(reader.loads),
                "stores": max(reader.stores),
                "at once": reader.loads_before_wait,
                "registers": max(kernel.registers for kernel in kernels.values()),
                "groups": f"{groups_for_each_unit(plan, target):.1f}",
            }
            figures = replace(figures, load_bits=max(reader.loads, default=0))
            faults += self._reader_faults(layer, target, plan, reader)
        if target.name == "h100":
            traffic = self._traffic(plan)
            instructions = sum(
                run.instructions * launch["global"]
                for run, launch in zip(traffic, plan["launches"], strict=True)
            ) / max(plan["input_bytes"] + plan["output_bytes"], 1)
            cells |= {"sectors": f"{traffic[0].sector_share:.0%}", "a byte": f"{instructions:.1f}"}
            figures = replace(figures, instructions=instructions)

        line = row(cells)
        if not layer.is_listed and (faults or any(it.is_in(figures) for it in SHORTFALLS)):
            line += f"\n  {layer.problem}"
        return Finding(line, faults, target.name, figures)

    def _traffic(self, plan: dict[str, Any]) -> list[Traffic]:
        program = Program(self.compilers.ptx(535, plan["source"], plan["options"]))
        return [
            follow(
                program.kernel(it["kernel"]),
                it["global"],
                it["local"],
                bytes.fromhex(it["arguments"]),
            )
            for it in plan["launches"]
        ]

    def _reader_faults(
        self, layer: Layer, target: Target, plan: dict[str, Any], reader: KernelCode
    ) -> Iterable[str]:
        widest = max(reader.loads, default=0)
        if widest < 128:
            shape = self.planner.input_shape(target.profile, layer.problem)
            unit = contiguous_bytes(layer.problem, shape)
            allowed = 8 * min(unit & -unit, 16)
            if widest < allowed:
                yield f"alignment allows loads of {allowed} bits"
        if not layer.is_listed:
            return
        if reader.loads_before_wait < LEAST_LOADS_IN_FLIGHT:
            wanted = min(LEAST_LOADS_IN_FLIGHT, self._traffic(plan)[0].most_loads)
            if reader.loads_before_wait < wanted:
                yield f"fewer than {wanted} loads are issued before the first wait"
        is_large = plan["input_bytes"] >= FILLING_BYTES
        if is_large and groups_for_each_unit(plan, target) < LEAST_GROUPS:
            yield f"fewer than {LEAST_GROUPS} work-groups for each compute unit"


def groups_for_each_unit(plan: dict[str, Any], target: Target) -> float:
    first = plan["launches"][0]
    return float(first["global"] / first["local"] / target.compute_units)


def report(
    what: str, check: Callable[[Case], list[Finding]], cases: list[Case], jobs: int
) -> list[Finding]:
    """Prints the findings as they come, and how many pass."""
    findings = []
    with ThreadPoolExecutor(jobs) as pool:
        for finding in chain.from_iterable(pool.map(check, cases)):
            print(finding.line, *(f"  FAILED: {it}" for it in finding.faults), sep="\n", flush=True)
            findings.append(finding)
    print(f"{sum(not it.faults for it in findings)} of {len(findings)} {what}")
    return findings


def parse_options() -> tuple[argparse.Namespace, list[Layer]]:
    """The options, and the layers that they name."""
    parser = argparse.ArgumentParser(prog="./dev gpu-static", description=__doc__)
    which = parser.add_mutually_exclusive_group().add_argument
    which("--sample", action="store_true", help="a few layers; each variant, state and type once")
    which("--layers", action="store_true", help="only the listed layers")
    which("--only", nargs="+", default=[], metavar="NAME", help="only these listed layers")
    which("--problem", nargs="+", default=[], help="only these problems")
    for name, kinds in (
        ("survey", "pools and reductions"),
        ("extras", "normalizations and gradients"),
        ("fusions", "fused layers"),
        ("selections", "selections and running sums"),
    ):
        which(
            f"--{name}", nargs=2, type=int, metavar=("SEED", "COUNT"), help=f"only random {kinds}"
        )
    parser.add_argument("--variant", default="gpu", help="a variant to force on the layers")
    parser.add_argument("--for", dest="targets", nargs="+", choices=TARGETS, help="default: all")
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--jobs", type=int, default=cores, help="compilers to run at once")
    for name in "clpool", "unpacked", "cache":
        parser.add_argument(f"--{name}", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.targets:
        # Mesa's two compilers share most of their work, and a sample has time for one.
        options.targets = [name for name in TARGETS if name != "radeon" or not options.sample]
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.problem:
        return options, [Layer(str(at), it, False) for at, it in enumerate(options.problem, 1)]
    for draw in survey, extras, fusions, selections:
        if given := getattr(options, draw.__name__):
            return options, [Layer(*item, False) for item in draw(*given)]
    try:
        items = read_workload(MODELS, SAMPLE if options.sample else options.only)
    except UsageError as error:
        parser.error(str(error))
    return options, [Layer(*item, True) for item in items]


def main() -> int:
    options, layers = parse_options()
    compilers = Compilers(options.unpacked, options.cache)
    targets = [TARGETS[name] for name in options.targets]
    checker = Checker(Planner(options.clpool), compilers, targets, options.variant)
    print(row({heading: heading for heading in COLUMNS}))
    findings = report("plans pass", checker.layer, layers, options.jobs)
    failed = False
    for target in targets:
        plans = [finding.figures for finding in findings if finding.gpu == target.name]
        for line, is_over in counts(target.name, plans, bool(options.survey)):
            print(line)
            failed |= is_over
    if not (options.layers or options.only) and all(layer.is_listed for layer in layers):
        covering = checker.planner.covering(1 if options.sample else 2)
        findings += report("programs build", checker.builds, covering, options.jobs)
    return int(failed or any(finding.faults for finding in findings))


if __name__ == "__main__":
    sys.exit(main())
