"""How pools and going back through a pool become jobs."""

from typing import NamedTuple

from . import _core
from ._arguments import PlainSize
from ._job import Job, Support, shape_in, shape_text
from ._operands import declare, indices_for, mask_of
from ._tensor import Sizes, Tensor
from ._types import FLOATS, INTEGERS, NUMPY_NAMES, SIZES


class Window(NamedTuple):
    """PyTorch's arguments. An adaptive pool has only `output_size`."""

    layout: str
    kernel_size: PlainSize = ()
    stride: PlainSize = ()
    padding: PlainSize | str = 0
    dilation: PlainSize = 1
    ceil_mode: bool = False
    count_include_pad: bool = False
    divisor_override: int | None = None
    output_size: int | tuple[int | None, ...] | None = None


def _batch_axis(window: Window, rank: int) -> list[int]:
    """Where a batch of 1 has to be added, if the sizes say that the input has none."""
    if window.layout not in ("nchw", "nhwc"):
        raise ValueError(f"layout must be 'nchw' or 'nhwc', not {window.layout!r}")
    sizes = window.kernel_size if window.output_size is None else window.output_size
    if isinstance(sizes, tuple) and len(sizes) == rank - 1 and 2 <= rank <= 4:
        return [0]
    if not 3 <= rank <= 5:
        raise ValueError(
            f"a pool takes a batch, channels and 1 to 3 more axes, but the input has {rank} axes. "
            "block_reduce bins a plain image"
        )
    return []


def _spatial(window: Window, shape: Sizes) -> Sizes:
    return shape[2:] if window.layout == "nchw" else shape[1:-1]


def _each(name: str, size: PlainSize, count: int, least: int = 1) -> Sizes:
    sizes = size if isinstance(size, tuple) else (size,)
    if len(sizes) not in (1, count):
        raise ValueError(f"{name} has {len(sizes)} sizes, but there are {count} spatial axes")
    if min(sizes) < least:
        raise ValueError(f"{name} must be at least {least}, not {size}")
    return sizes * (count // len(sizes))


def _keys(window: Window, shape: Sizes, extra_padding: Sizes | None = None) -> str:
    spatial = _spatial(window, shape)
    count = len(spatial)
    keys = f"shape={shape_text(shape)} layout={window.layout}"
    if window.output_size is not None:
        sizes = window.output_size
        if isinstance(sizes, tuple):
            known = spatial if len(sizes) == count else (1,) * len(sizes)
            sizes = tuple(m if n is None else n for n, m in zip(sizes, known, strict=True))
        return f"{keys} adaptive={shape_text(_each('output_size', sizes, count))}"  # type: ignore[arg-type]

    kernel = _each("kernel_size", window.kernel_size, count)
    stride = kernel if window.stride == () else _each("stride", window.stride, count)
    keys += f" kernel={shape_text(kernel)} stride={shape_text(stride)}"
    keys += f" dilation={shape_text(_each('dilation', window.dilation, count))}"
    if isinstance(window.padding, str):
        if window.padding not in ("valid", "same", "same_lower"):
            raise ValueError(f"padding is sizes, valid, same or same_lower, not {window.padding!r}")
        keys += f" pad={window.padding}"
    else:
        before = after = _each("padding", window.padding, count, least=0)
        if extra_padding is not None:
            after = tuple(a + b for a, b in zip(before, extra_padding, strict=True))
        elif any(2 * pad > size for pad, size in zip(before, kernel, strict=True)):
            raise ValueError(f"padding of {before} is more than half the kernel's {kernel}")
        keys += f" pad={shape_text(before)},{shape_text(after)}"
    if window.divisor_override is not None:
        keys += f" divisor={window.divisor_override}"
    return f"{keys} ceil={window.ceil_mode:d} count_pad={window.count_include_pad:d}"


def result_type(job: Job, op: str, x: Tensor, dtype: str | None) -> str:
    if op == "avg_pool":
        return dtype or job.float_result(x.type)
    return dtype or (job.total_for(x.type) if op == "sum_pool" else x.type)


def truncates_codes(problem: str, x: Tensor, target: Tensor) -> bool:
    """Whether an average goes into integers, where a rounded one could fall just short."""
    is_codes = x.type in INTEGERS and SIZES[x.type] < 4
    return is_codes and target.type in INTEGERS and "divisor=" not in problem


def types_of(op: str, source: str, result: str) -> str:
    keys = f"type={source} out_type={result}"
    try:
        _core.describe(f"{op} shape=1x1x1 kernel=1 {keys}")  # only the types can be wrong in it
    except ValueError as error:
        raise TypeError(str(error)) from None
    return keys


def launch_pool(
    job: Job, problem: str, x: Tensor, target: Tensor, type: str, operands: dict[str, Tensor]
) -> None:
    op = problem.split()[0]
    working = type
    if x.type == "bool" and op in ("max_pool", "min_pool"):
        x, working = x.read_as("u8"), "u8"
        target = target.read_as("u8") if target.type == "bool" else target
        type = "u8"
        if "mask" in operands:
            problem += " clamp=0,1"  # the minimum of no bytes is 255
    elif op == "sum_pool" and type not in FLOATS and x.type not in FLOATS and SIZES[type] < 4:
        working = "s32"  # the library's narrow integers saturate, and NumPy's wrap
    elif op == "avg_pool" and type in FLOATS and truncates_codes(problem, x, target):
        problem, type, working = f"{problem} round=zero", x.type, x.type
    types = types_of(op, x.type, working)
    with job.through(type, target) as typed:
        job.launch(f"{problem} {types}", x, typed, working, operands)


def pool(
    job: Job, x: Tensor, op: str, window: Window, dtype: str | None, return_indices: bool
) -> None:
    added = _batch_axis(window, x.rank)
    mask = {name: each.with_ones_at(added) for name, each in mask_of(job, x.shape).items()}
    x = x.with_ones_at(added)
    mask_key, operands = declare(job, x, mask)
    problem = f"{op} {_keys(window, x.shape)}{mask_key}"
    shape = shape_in(problem, "output")[len(added) :]
    type = result_type(job, op, x, dtype)
    target = job.result(type, shape).with_ones_at(added)
    plain = window._replace(count_include_pad=False, divisor_override=None)
    job.support = Support(pool, ("max_pool", plain, None, False))
    if return_indices:
        operands["indices"] = job.result(job.index_type, shape)
        problem += f" indices=1 index_type={job.index_type}"
    launch_pool(job, problem, x, target, type, operands)


def go_back(
    job: Job, x: Tensor, op: str, window: Window, shape: Sizes, extra_padding: Sizes | None = None
) -> None:
    if x.type not in FLOATS:
        raise TypeError(f"{op} takes floats, not {NUMPY_NAMES[x.type]}")
    added = _batch_axis(window, len(shape))
    problem = f"{op} {_keys(window, (1,) * len(added) + shape, extra_padding)}"
    operands = {}
    if op != "avg_pool_grad":
        operands["indices"] = indices_for(job, x)
        problem += f" index_type={operands['indices'].type}"
    pooled = shape_in(problem, "input")[len(added) :]
    if x.shape != pooled:
        raise ValueError(f"this pool turns the shape {shape} into {pooled}, not {x.shape}")
    target = job.result(x.type, shape).with_ones_at(added)
    launch_pool(job, problem, x.with_ones_at(added), target, x.type, operands)


def unpool(job: Job, x: Tensor, window: Window, output_size: Sizes | None) -> None:
    added = _batch_axis(window, x.rank)
    full = x.with_ones_at(added).shape
    pooled = _spatial(window, full)
    count = len(pooled)
    if isinstance(window.padding, str):
        raise TypeError("max_unpool takes its padding as sizes")
    kernel = _each("kernel_size", window.kernel_size, count)
    stride = kernel if window.stride == () else _each("stride", window.stride, count)
    padding = _each("padding", window.padding, count, least=0)
    dilation = _each("dilation", window.dilation, count)
    covered = tuple(
        (n - 1) * s + d * (k - 1) + 1 - 2 * p
        for n, s, d, k, p in zip(pooled, stride, dilation, kernel, padding, strict=True)
    )
    sizes = covered if output_size is None else output_size
    if len(sizes) in (x.rank, count + 2):
        sizes = _spatial(window, (1,) * (count + 2 - len(sizes)) + sizes)
    # Any other size would pool to a different number of windows.
    if len(sizes) != count or any(
        abs(size - fit) >= step for size, fit, step in zip(sizes, covered, stride, strict=True)
    ):
        raise ValueError(f"output_size {output_size} is not within a stride of {covered}")
    shape = (*full[:2], *sizes) if window.layout == "nchw" else (full[0], *sizes, full[-1])
    short = tuple(max(fit - size, 0) for size, fit in zip(sizes, covered, strict=True))
    go_back(job, x, "max_unpool", window, shape[len(added) :], short)
