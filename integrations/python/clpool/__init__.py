"""NumPy's reductions, pooling and normalizations on OpenCL.

Every function takes a NumPy array, a PyTorch tensor on the CPU, a PyOpenCL array, an OpenCV UMat or
a DLPack tensor on OpenCL, works on it where it lies, and returns an array of the same kind.

    >>> clpool.mean(stack, axis=0, dtype="float32")
    >>> clpool.max_pool(images, kernel_size=3, stride=2, padding=1)
    >>> clpool.block_reduce(image, 4, "sum")
    >>> clpool.run("lp_pool layout=nchw kernel=3 p=4", images)

In the reductions, `axis` is an axis, a tuple of them or None for all, and `keepdims` leaves those
in the shape with size 1. `dtype` is the result's type, and `out` is an array to put it in.
"""

from . import _core
from ._arrays.dlpack import DeviceArray
from ._devices import Device, clear_cache, devices, get_device, set_device
from ._gaps import (
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmedian,
    nanmin,
    nanprod,
    nanquantile,
    nanstd,
    nansum,
    nanvar,
)
from ._normalizations import (
    group_norm,
    instance_norm,
    l2_normalize,
    layer_norm,
    log_softmax,
    rms_norm,
    softmax,
)
from ._pools import (
    adaptive_avg_pool,
    adaptive_max_pool,
    adaptive_min_pool,
    adaptive_sum_pool,
    avg_pool,
    avg_pool_grad,
    max_pool,
    max_pool_grad,
    max_unpool,
    min_pool,
    sum_pool,
)
from ._problems import run
from ._reductions import (
    all,
    any,
    argmax,
    argmin,
    logsumexp,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
    vector_norm,
)
from ._selection import cumsum, median, quantile, topk
from ._windows import block_reduce, window_reduce

__version__ = _core.version
__all__ = [
    "Device",
    "DeviceArray",
    "adaptive_avg_pool",
    "adaptive_max_pool",
    "adaptive_min_pool",
    "adaptive_sum_pool",
    "all",
    "any",
    "argmax",
    "argmin",
    "avg_pool",
    "avg_pool_grad",
    "block_reduce",
    "clear_cache",
    "cumsum",
    "devices",
    "get_device",
    "group_norm",
    "instance_norm",
    "l2_normalize",
    "layer_norm",
    "log_softmax",
    "logsumexp",
    "max",
    "max_pool",
    "max_pool_grad",
    "max_unpool",
    "mean",
    "median",
    "min",
    "min_pool",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmedian",
    "nanmin",
    "nanprod",
    "nanquantile",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "quantile",
    "rms_norm",
    "run",
    "set_device",
    "softmax",
    "std",
    "sum",
    "sum_pool",
    "topk",
    "var",
    "vector_norm",
    "window_reduce",
]
