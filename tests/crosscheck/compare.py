"""How close a peer's result must be: exact, or for float arithmetic within clpool's own bound."""

import ml_dtypes
import numpy as np
from cases import folded_count
from library import FLOATS

SELECTING = ("max_pool", "max", "min", "argmax", "argmin")


def allowance(keys, run, x, want):
    """The bound of docs/semantics.md, about the peer's result before any clamp."""
    if keys["type"] not in FLOATS or keys["op"] in SELECTING:
        return None
    size = np.abs(want.astype(float))
    formats = ml_dtypes.finfo(want.dtype)
    last_place = 2 ** np.floor(np.log2(np.maximum(size, float(formats.tiny)))) * float(formats.eps)
    if keys["op"] == "prod":
        return size * folded_count(keys) * 2**-23 + last_place
    if keys["op"] in ("avg_pool", "mean", "sum"):
        size = run(np.abs(x).astype(np.float32))[0].astype(float)
    elif keys["op"].startswith("log"):
        size = np.maximum(size, 1)
    return np.nan_to_num(1e-5 * size + last_place, posinf=0)


def fault_in(name, got, want, allowed=None, ignored=False):
    """Describes the first difference, if there is one."""
    if got.shape != want.shape:
        return f"{name}: the shape is {got.shape}, the peer's {want.shape}"
    if got.dtype.kind in "fV":
        got, want = got.astype(float), want.astype(float)
    same = (got == want) | ((got != got) & (want != want)) | ignored
    if allowed is not None:
        same |= np.abs(got - want) <= allowed
    wrong = np.flatnonzero(~same)
    if not wrong.size:
        return None
    at = wrong[0]
    return (
        f"{name}: {wrong.size} of {got.size} differ; element {at} is {got.flat[at]}, "
        f"the peer's {want.flat[at]}"
    )
