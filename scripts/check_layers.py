"""Check that each folder of host/ includes only those below it, and the lowest no OpenCL; that
only host/base touches the system or goes past the C that every compiler takes; and that
kernels leave compilers' names and tensors' pointers to the fragments that are for them."""

import re
import sys
from pathlib import Path

LAYERS = [
    {"base"},
    {"problem", "reference", "compat", "recipe"},
    {"database"},
    {"runtime"},
    {"tuner"},
    {"api", "cli"},
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
# Within recipe/, the families lie between the shared steps and the top, and apart from each other.
ROOMS = {"recipe/steps": (), "recipe/cpu": ("recipe/steps",), "recipe/gpu": ("recipe/steps",)}
INCLUDE = re.compile(r'^#include ["<]([^">]+)', re.MULTILINE)
# What only some files of kernels_cl/ may say.
KEPT_TO = {
    ("compilers/", "vectors/"): re.compile(
        r"nvidia|__nv|\bamd|__amd|intel|pocl|mesa|rusticl|oclgrind|adreno|\bmali\b|clang|__avx"
        r"|__builtin|__asm",
        re.IGNORECASE,
    ),
    ("common/memory.cl",): re.compile(r"job\)?->(input|output|indices|mask|weight|bias)\b"),
}

# C11's headers that every system has, and those of the libraries that clpool uses.
PORTABLE_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|std(arg|atomic|bool|def|int|io|lib)|string|time"
    r"|jansson|xxhash|clblast_c|Python|onnxruntime_c_api|(clpool|CL)/\w+)\.h"
)
SYSTEM_HEADER = re.compile(r"^#include <([^>]+)", re.MULTILINE)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
# Missing from MSVC or another C library, or blind to UTF-8 on Windows.
UNPORTABLE = re.compile(
    r"\b(__(attribute|typeof|int128|builtin|asm)\w*|long double|PATH_MAX|ssize_t|fopen"
    r"|strn?casecmp|strcasestr|strtok_r|strndup|memmem|asprintf|reallocarray|M_(PI|E|LN2)"
    r"|aligned_alloc|(fabs|fmax|fmin|sqrt|exp|log|pow)l)\b"
)


def unportable_in(text: str) -> list[str]:
    headers = [name for name in SYSTEM_HEADER.findall(text) if not PORTABLE_HEADER.fullmatch(name)]
    return headers + [found[0] for found in UNPORTABLE.finditer(COMMENT_OR_STRING.sub("", text))]


def brings_opencl(header: str) -> bool:
    public = Path("include", header)
    if public.is_file():
        return any(brings_opencl(name) for name in INCLUDE.findall(public.read_text()))
    return header.startswith("CL/")


def fault_of(room: str, header: str) -> str | None:
    folder, other = room.partition("/")[0], header.partition("/")[0]
    its_room = header.rpartition("/")[0]
    if room in ROOMS and its_room in ROOMS and its_room not in (room, *ROOMS[room]):
        return f"{its_room}/ is not below {room}/"
    if LEVELS.get(other, 0) > LEVELS[folder]:
        return f"{other}/ is above {folder}/"
    if {folder, other} == {"reference", "recipe"}:
        return "the reference and planning share nothing"
    if LEVELS[folder] < LEVELS["runtime"] and brings_opencl(header):
        return f"{folder}/ does without OpenCL"
    return None


def main() -> int:
    faults = [
        f"{path} includes {header}, but {fault}"
        for path in sorted(Path("host").rglob("*.[ch]"))
        for header in INCLUDE.findall(path.read_text())
        if (fault := fault_of(path.parent.relative_to("host").as_posix(), header))
    ]
    faults += [
        f"{path} has '{found[0]}', which belongs in {' or '.join(homes)}"
        for path in sorted(Path("kernels_cl").rglob("*.cl"))
        for homes, pattern in KEPT_TO.items()
        if not path.relative_to("kernels_cl").as_posix().startswith(homes)
        and (found := pattern.search(path.read_text()))
    ]
    faults += [
        f"{path} has '{found}', which not every system has: see host/base"
        for folder in ("host", "integrations")
        for path in sorted(Path(folder).rglob("*.[ch]"))
        if not path.is_relative_to("host/base")
        for found in unportable_in(path.read_text())
    ]
    print(*faults, sep="\n", end="\n" if faults else "")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
