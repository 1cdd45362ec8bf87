"""What the readers of each model format produce."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass


class BadInput(Exception):
    """A fault in the command or the model, which ends the run."""


class Skipped(Exception):
    """Why one layer cannot be written as a problem."""


@dataclass(frozen=True)
class Layer:
    name: str
    operator: str
    problem: str = ""
    why_skipped: str = ""


def make_layer(name: str, operator: str, describe: Callable[[], str]) -> Layer:
    try:
        return Layer(name, operator, problem=describe())
    except Skipped as reason:
        return Layer(name, operator, why_skipped=str(reason))


def is_related(operator: str) -> bool:
    """Whether an operator that clpool lacks is, by its name, one that a reader would look for."""
    name = operator.lower().replace("_", "")
    # At inference a batch normalization reduces nothing.
    if re.search("batchnorm|random|normalizer|allreduce", name):
        return False
    return bool(re.search("pool|reduce|norm|softmax|hardmax|argmax|argmin|topk|cumsum|^lrn$", name))


def lacking_layer(name: str, operator: str) -> Layer:
    return Layer(name, operator, why_skipped="clpool has no such operator")


def problem_line(operator: str, keys: dict[str, object]) -> str:
    """Keys whose value is empty, 0 or False are at their default, and are left out."""
    given = {key: 1 if value is True else value for key, value in keys.items() if value}
    return " ".join([operator, *(f"{key}={value}" for key, value in given.items())])


def sizes_text(sizes: Iterable[int]) -> str:
    return "x".join(str(int(size)) for size in sizes)


def shape_text(shape: Iterable[int]) -> str:
    return sizes_text(shape) or "scalar"


def axes_text(axes: Iterable[int]) -> str:
    return ",".join(dict.fromkeys(str(int(axis)) for axis in axes)) or "none"


def as_text(name: str | bytes | None) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else name or ""


def plain_name(name: str) -> str:
    """Nothing that a workload, a shell or a terminal would read as more than a word."""
    return re.sub(r"[^\w./:-]+", "_", name)[-120:].lstrip("-") or "layer"


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)[:1000]


def warn(message: str) -> None:
    print(f"clpool-layers: {one_line(message)}", file=sys.stderr)
