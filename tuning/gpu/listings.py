"""Reading Clang's AMDGPU assembly and Oclgrind's instruction counts."""

import re
from dataclasses import dataclass

MANGLED_BYTES = {
    "c": 1,
    "a": 1,
    "h": 1,
    "s": 2,
    "t": 2,
    "Dh": 2,
    "i": 4,
    "j": 4,
    "f": 4,
    "l": 8,
    "m": 8,
}


@dataclass
class KernelCode:
    registers: int
    spills: int
    scratch_bytes: int
    wide_loads: int  # instructions that load 128 bits from global memory


def kernel_code(assembly: str) -> dict[str, KernelCode]:
    """Every kernel in an assembly listing, by name."""
    kernels = {}
    for entry in re.split(r"\n  - \.args:", assembly.partition("amdhsa.kernels:")[2])[1:]:
        facts = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, re.MULTILINE))
        body = assembly.partition(f"\n{facts['name']}:")[2].partition(".Lfunc_end")[0]
        kernels[facts["name"]] = KernelCode(
            registers=int(facts["vgpr_count"]),
            spills=int(facts["vgpr_spill_count"]) + int(facts["sgpr_spill_count"]),
            scratch_bytes=int(facts["private_segment_fixed_size"]),
            wide_loads=body.count("global_load_dwordx4"),
        )
    return kernels


def global_load_bytes(counts: str) -> int:
    """Oclgrind gives the bytes of plain loads, but lists a vloadn only as a mangled call."""
    total = sum(map(int, re.findall(r"- load global \((\d+) bytes\)", counts)))
    calls = r"(\d+) - call _Z\d+vloada?(?:_half)?(\d*)mPU3AS1K(Dh|\w)"
    for times, lanes, element in re.findall(calls, counts):
        total += int(times) * int(lanes or 1) * MANGLED_BYTES[element]
    return total
