"""A normalization's operands, of the shapes and types that a model gives.

The plug-in's operands.c follows the same rules.
"""

from collections.abc import Collection
from math import prod
from typing import NamedTuple

from .layer import Skipped, shape_text

ROLES = {
    "SkipLayerNormalization": ("residual", "weight", "bias", "shift"),
    "SkipSimplifiedLayerNormalization": ("residual", "weight", "shift"),
}
Keys = dict[str, object]


class Operand(NamedTuple):
    shape: list[int]
    element: str


def roles_of(op_type: str) -> tuple[str, ...]:
    """Of the inputs after the first."""
    return ROLES.get(op_type, ("weight", "bias"))


def _aligned(shape: list[int], rank: int) -> list[int]:
    return [1] * (rank - len(shape)) + shape


def widened(shape: list[int], operands: Collection[Operand]) -> tuple[list[int], Keys]:
    """The shape that broadcasting gives the input, and the keys that repeat it to fill that."""
    rank = max([len(shape), *(len(operand.shape) for operand in operands)])
    wide = shape = _aligned(shape, rank)
    for operand in operands:
        wide = [
            n if m == 1 else m for m, n in zip(wide, _aligned(operand.shape, rank), strict=True)
        ]
    strides = [0 if size == 1 else prod(shape[axis + 1 :]) for axis, size in enumerate(shape)]
    keys: Keys = {"shape": shape_text(wide)}
    return wide, keys | {"in_strides": ",".join(map(str, strides)) if wide != shape else ""}


def operand_keys(
    operands: dict[str, Operand], shape: list[int], axes: Collection[int], element: str
) -> Keys:
    keys: Keys = {}
    for role, operand in operands.items():
        usual = [n if role == "residual" or axis in axes else 1 for axis, n in enumerate(shape)]
        sizes = _aligned(operand.shape, len(shape))
        if len(sizes) > len(shape) or any(
            m not in (1, n) for m, n in zip(sizes, shape, strict=True)
        ):
            if prod(sizes) != prod(usual):
                raise Skipped(f"its {role} does not fit the input's shape")
            sizes = usual
        is_stated = sizes != usual or (role == "shift" and keys.get("weight_shape"))
        keys[role] = True
        keys[f"{role}_shape"] = shape_text(sizes) if is_stated else ""
        keys[f"{role}_type"] = operand.element if operand.element != element else ""
    return keys


def channel_keys(shape: list[int], groups: int | None, opset: int) -> Keys:
    """Those of an instance normalization or, with `groups`, of a group normalization."""
    if len(shape) < (3 if groups is None else 2):
        raise Skipped(f"its input has only {len(shape)} axes")
    if groups is not None:
        if groups < 1 or shape[1] % groups:
            raise Skipped(f"{groups} groups do not divide its {shape[1]} channels")
        shape = [shape[0], groups, shape[1] // groups, prod(shape[2:])]
    last = 2 if groups and opset >= 21 else 1
    sizes = shape_text(size if 1 <= axis <= last else 1 for axis, size in enumerate(shape))
    return {
        "shape": shape_text(shape),
        "axes": ",".join(map(str, range(2, len(shape)))),
        "weight": True,
        "weight_shape": sizes,
        "bias": True,
        "bias_shape": sizes,
    }
