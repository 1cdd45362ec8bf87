"""The largest elements, quantiles and running sums."""

from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _selection_jobs as jobs
from ._arguments import Axis, flag, plain_axis, whole
from ._arrays.masked import check_out, masked_like
from ._call import call
from ._types import Array, asked_for, name_of


class TopK(NamedTuple):
    values: Array
    indices: Array


def topk(
    x: Array,
    k: SupportsIndex,
    axis: SupportsIndex | None = None,
    largest: bool = True,
    sorted: bool = True,
    *,
    dim: SupportsIndex | None = None,
    out: Array = None,
) -> TopK:
    """The `k` largest or smallest elements and their positions, by default on the last axis.

    They are always in order. NaN is greatest, and of equal values the earlier comes first. `dim` is
    PyTorch's name for `axis`, and `out` takes the values.
    """
    if axis is not None and dim is not None:
        raise ValueError("axis and dim are the same thing: give only one")
    given = dim if axis is None else axis
    settings = (whole(k), -1 if given is None else whole(given), flag(largest))
    return TopK(*call(jobs.top_k, x, settings, out))


def _fractions(q: ArrayLike) -> jobs.Fractions:
    given = np.asarray(q)
    if given.dtype.kind not in "fiu":
        raise TypeError(f"q must be a number or an array of numbers, not {q!r}")
    values = tuple(float(each) for each in given.ravel())
    for each in values:
        if not 0 <= each <= 1:
            raise ValueError(f"q must be from 0 to 1, not {each}")
    sets_type = given.dtype.kind == "f" and type(q) is not float
    return jobs.Fractions(values, given.shape, name_of(given.dtype) if sets_type else None)


def quantile(
    x: Array,
    q: ArrayLike,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
    method: str = "linear",
) -> Array:
    """The value that the fraction `q` of the elements lie under, between its two neighbours.

    It is NaN if any element is, or if none is present. The axes of an array `q` lead the result's.
    """
    if method != "linear":
        raise ValueError(f"method must be 'linear', not {method!r}")
    settings = (_fractions(q), plain_axis(axis), flag(keepdims), asked_for(dtype))
    return call(jobs.quantile, x, settings, out, mask=mask)


def median(
    x: Array,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    out: Array = None,
    mask: Array = None,
) -> Array:
    """The middle element, or the mean of the middle two. Its type is that of `mean`."""
    settings = (jobs.HALF, plain_axis(axis), flag(keepdims), asked_for(dtype))
    return call(jobs.quantile, x, settings, out, mask=mask)


def cumsum(
    x: Array,
    axis: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Array = None,
    exclusive: bool = False,
    reverse: bool = False,
) -> Array:
    """Running sums along one axis, or through the flattened array. Their type is that of `sum`.

    With `exclusive` each sum leaves its own element out, and with `reverse` they start at the end.
    """
    settings = (None if axis is None else whole(axis), flag(exclusive), flag(reverse))
    if not isinstance(x, np.ma.MaskedArray):
        return call(jobs.running_sum, x, (*settings, asked_for(dtype)), out)
    absent = np.ma.getmaskarray(x).copy()
    check_out(out, absent)
    sums = call(jobs.running_sum, x.filled(0), (*settings, asked_for(dtype)), out)
    return masked_like(x, sums, absent.reshape(sums.shape), out)
