"""The kinds of array that clpool takes. None of their packages is imported until its user has."""

import sys
from functools import lru_cache

from .._types import Array
from .kind import Kind


def kind_of(array: Array) -> Kind:
    kind = _kind_of_class(type(array))  # type: ignore[arg-type]
    return kind.for_instance(array)


@lru_cache(maxsize=64)
def _kind_of_class(cls: type) -> Kind:
    from .host import HOST

    if _derives_from(cls, "pyopencl.array", "Array"):
        from .pyopencl import PYOPENCL

        return PYOPENCL
    if _derives_from(cls, "cv2", "UMat"):
        from .opencv import OPENCV

        return OPENCV
    if _derives_from(cls, "numpy.ma", "MaskedArray"):
        from .masked import MASKED

        return MASKED
    if _derives_from(cls, "torch", "Tensor"):
        from .pytorch import PYTORCH

        return PYTORCH
    if hasattr(cls, "__dlpack_device__") and not _derives_from(cls, "numpy", "ndarray"):
        from .dlpack import DLPACK

        return DLPACK
    return HOST


def _derives_from(cls: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(cls, base)
