"""Checking a call's operands, and stating them in its problem."""

from collections.abc import Mapping
from dataclasses import replace

from ._job import Job, shape_text
from ._tensor import Sizes, Tensor
from ._types import FLOATS, INTEGERS, NUMPY_NAMES, SIZES


def broadcast(name: str, given: Tensor, shape: Sizes, other_form: str = "") -> Tensor:
    """The operand with the input's rank, and a size of 1 wherever it repeats."""
    full = given.with_ones_at(range(len(shape) - given.rank))
    if full.rank > len(shape) or any(
        m not in (1, n) for m, n in zip(full.shape, shape, strict=True)
    ):
        raise ValueError(
            f"{name} has the shape {given.shape}, which {other_form}"
            f"does not broadcast to the input's {shape}"
        )
    sizes = zip(full.shape, full.strides, strict=True)
    return replace(full, shape=tuple(n if stride else min(n, 1) for n, stride in sizes))


def check_mask_type(type: str) -> None:
    if type in FLOATS:
        raise TypeError(
            f"a mask holds bools or integers, not {NUMPY_NAMES[type]}: pass mask == 0 for "
            "one that is added, of 0 and -inf, or mask != 0 for one of 1 and 0"
        )


def given_mask(job: Job) -> Tensor:
    mask = job.given["mask"]
    check_mask_type(mask.type)
    return mask.read_as("bool") if SIZES[mask.type] == 1 else mask


def mask_of(job: Job, shape: Sizes) -> dict[str, Tensor]:
    """The mask, if there is one, for an input of that shape."""
    return {"mask": broadcast("mask", given_mask(job), shape)} if "mask" in job.given else {}


def float_type(job: Job, name: str, x: Tensor) -> str:
    """The type that an operand such as a weight is read in: its own, wherever that can be."""
    type = job.given[name].type
    if type not in FLOATS:
        return "f64" if x.type == "f64" else "f32"
    return job.context.default_float if type == "f64" else type


def float_operand(job: Job, name: str, x: Tensor, axes: Sizes) -> Tensor:
    """One that has the sizes of these axes, or else broadcasts to the input."""
    given, sizes = job.given[name], tuple(x.shape[axis] for axis in axes)
    if given.shape == sizes:
        return given.with_ones_at([axis for axis in range(x.rank) if axis not in axes])
    return broadcast(name, given, x.shape, f"is not {sizes} and ")


def indices_for(job: Job, x: Tensor, type: str | None = None) -> Tensor:
    """The `indices` that were given, as the library reads them."""
    indices = job.given.get("indices")
    if indices is None or indices.type not in INTEGERS:
        held = NUMPY_NAMES[indices.type] if indices else None
        raise TypeError(f"indices must be an array of integers, not {held}")
    if indices.shape != x.shape:
        raise ValueError(f"indices has the shape {indices.shape}, but the input's is {x.shape}")
    return job.dense(indices, type or ("s32" if indices.type == "s32" else "s64"))


def declare(job: Job, x: Tensor, operands: Mapping[str, Tensor]) -> tuple[str, dict[str, Tensor]]:
    """The keys for a mask and float operands of the input's rank, and those operands made dense."""
    keys, dense = "", {}
    for name, tensor in operands.items():
        shape = shape_text(tensor.shape)
        if name == "mask":
            type = "bool"
            keys += f" mask={shape}"
        else:
            type = float_type(job, name, x)
            keys += f" {name}=1 {name}_shape={shape} {name}_type={type}"
        dense[name] = job.dense(tensor, type)
    return keys, dense


def presence(job: Job, x: Tensor, mask: Mapping[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
    """Bools in the input's shape, and a mask, whose sum is how many elements are present."""
    if mask and not job.skips_nan:
        return job.cast(mask["mask"], "bool").broadcast(x.shape), {}
    return job.copy(x, "bool", "is_number" if job.skips_nan else "one"), dict(mask)
