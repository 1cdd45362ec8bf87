"""Element types, by the library's names, and NumPy's rules for them."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

# A NumPy, PyOpenCL, OpenCV or DLPack array. Only NumPy has to be installed.
Array: TypeAlias = Any

NUMPY_NAMES = {
    "bool": "bool",
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
}
SIZES = {name: 1 if name == "bool" else int(name.lstrip("usbf")) // 8 for name in NUMPY_NAMES}
FLOATS = ("f16", "bf16", "f32", "f64")
INTEGERS = tuple(name for name in NUMPY_NAMES if name[0] in "us")
_NAMES = {numpy_name: name for name, numpy_name in NUMPY_NAMES.items()}


@lru_cache(maxsize=64)
def name_of(dtype: np.dtype[Any]) -> str:
    if dtype.name not in _NAMES:
        raise TypeError(f"clpool takes bool, integers and floats of up to 64 bits, not {dtype}")
    return _NAMES[dtype.name]


def asked_for(dtype: DTypeLike | None) -> str | None:
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    return None if dtype is None else name_of(np.dtype(dtype))


@lru_cache
def dtype_of(name: str) -> np.dtype[Any]:
    try:
        return np.dtype(NUMPY_NAMES[name])
    except TypeError:
        raise TypeError("NumPy has no bfloat16 until the ml_dtypes package is imported") from None


def require_floats(op: str, *results: str) -> None:
    for name in results:
        if name not in FLOATS:
            raise TypeError(f"{op} gives floats, not {NUMPY_NAMES[name]}")


def widened(name: str) -> str:
    """The type of a sum or a product."""
    return name if name in FLOATS else "u64" if name.startswith("u") else "s64"


def promoted(first: str, second: str) -> str:
    first, second = ("f32" if name == "bf16" else name for name in (first, second))
    return name_of(np.promote_types(dtype_of(first), dtype_of(second)))
