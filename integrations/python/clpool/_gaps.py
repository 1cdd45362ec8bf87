"""NumPy's reductions that skip NaN. Each takes the arguments of the one that it is named after."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from . import _reductions, _selection
from ._call import WithGaps
from ._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def _skipping_nan(function: Function, over_nothing: str) -> Function:
    @wraps(function)
    def skipping(x: Array, *arguments: Any, **keywords: Any) -> Array:
        return function(WithGaps(x), *arguments, **keywords)

    # Pickle finds a function by these names.
    skipping.__module__ = __name__
    skipping.__name__ = skipping.__qualname__ = f"nan{function.__name__}"
    skipping.__doc__ = f"`{function.__name__}` without the NaNs. {over_nothing}"
    return cast(Function, skipping)


_NAN = "It is NaN where nothing else is left."
_NO_POSITION = "Where only NaNs are, it raises ValueError. On a device or with a mask, it gives -1."

nansum = _skipping_nan(_reductions.sum, "It is 0 where nothing else is left.")
nanprod = _skipping_nan(_reductions.prod, "It is 1 where nothing else is left.")
nanmean = _skipping_nan(_reductions.mean, _NAN)
nanvar = _skipping_nan(_reductions.var, _NAN)
nanstd = _skipping_nan(_reductions.std, _NAN)
nanmax = _skipping_nan(_reductions.max, _NAN)
nanmin = _skipping_nan(_reductions.min, _NAN)
nanargmax = _skipping_nan(_reductions.argmax, _NO_POSITION)
nanargmin = _skipping_nan(_reductions.argmin, _NO_POSITION)
nanmedian = _skipping_nan(_selection.median, _NAN)
nanquantile = _skipping_nan(_selection.quantile, _NAN)
