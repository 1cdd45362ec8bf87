"""Each layer as PyTorch's own operators, on tensors whose channels come second."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import torch
from torch.nn import functional

from peers.layer import Layer, Pool, Reduction

Operator = Callable[[torch.Tensor], torch.Tensor]


def geometry(pool: Pool) -> dict[str, Any]:
    """PyTorch pads both sides alike; ceil_mode gives the extra window of a longer second side."""
    _, _, kernel, stride, before, _ = zip(*pool.windows, strict=True)
    ceil_mode = any(
        window.output > (window.input + 2 * window.before - window.kernel) // window.stride + 1
        for window in pool.windows
    )
    return {"kernel_size": kernel, "stride": stride, "padding": before, "ceil_mode": ceil_mode}


def pool_operator(pool: Pool, layer: Layer) -> Operator | None:
    rank = len(pool.windows)
    if "adaptive" in layer.options:
        sizes = [window.output for window in pool.windows]
        largest, average = (
            partial(getattr(functional, f"adaptive_{kind}_pool{rank}d"), output_size=sizes)
            for kind in ("max", "avg")
        )
    else:
        largest = partial(getattr(functional, f"max_pool{rank}d"), **geometry(pool))
        average = partial(
            getattr(functional, f"avg_pool{rank}d"), count_include_pad=False, **geometry(pool)
        )
    if "indices" in layer.options:
        return lambda tensor: largest(tensor, return_indices=True)[0]
    operators: dict[str, Operator] = {
        "max_pool": largest,
        "avg_pool": average,
        "l2_pool": lambda tensor: average(tensor.square()).sqrt_(),
    }
    if "adaptive" not in layer.options:
        # The steps of PyTorch's own lp_pool, which has no padding and takes no magnitudes.
        p, total = layer.p, partial(average, divisor_override=1)

        def lp_pool(tensor: torch.Tensor) -> torch.Tensor:
            # A sum of cubes soon overflows a half.
            wide = tensor.float() if tensor.dtype == torch.float16 and p > 2 else tensor
            return total(wide.abs().pow_(p)).pow_(1 / p).to(tensor.dtype)

        operators["lp_pool"] = lp_pool
    return operators.get(pool.op)


def gradient_operator(
    pool: Pool, like: torch.Tensor, indices: torch.Tensor | None
) -> Operator | None:
    """`like` has the result's shape and layout."""
    rank, keys = len(pool.windows), geometry(pool)
    if pool.op == "avg_pool_grad":
        backward = getattr(torch.ops.aten, f"avg_pool{rank}d_backward")
        return lambda tensor: backward(tensor, like, *keys.values(), False, None)
    if pool.op == "max_pool_grad":
        backward = getattr(torch.ops.aten, f"max_pool{rank}d_with_indices_backward")
        kernel, stride, padding, ceil_mode = keys.values()
        rest = (kernel, stride, padding, [1] * rank, ceil_mode, indices)
        return lambda tensor: backward(tensor, like, *rest)
    # Where windows overlap, PyTorch leaves open which of them a position takes.
    if pool.op == "max_unpool" and all(window.kernel <= window.stride for window in pool.windows):
        del keys["ceil_mode"]
        unpool = getattr(functional, f"max_unpool{rank}d")
        return partial(unpool, indices=indices, output_size=like.shape[2:], **keys)
    return None


def reduction_operator(reduction: Reduction, layer: Layer) -> Operator | None:
    if reduction.op in ("argmax", "argmin"):
        return partial(getattr(torch, reduction.op), dim=reduction.axes[0], keepdim=True)
    operators: dict[str, Callable[..., torch.Tensor]] = {
        "mean": torch.mean,
        "sum": torch.sum,
        "max": torch.amax,
        "min": torch.amin,
        "any": torch.any,
        "all": torch.all,
        "l1": partial(torch.linalg.vector_norm, ord=1),
        "l2": torch.linalg.vector_norm,
        "sum_square": lambda tensor, **axes: tensor.square().sum(**axes),
        "log_sum_exp": torch.logsumexp,
        "var": partial(torch.var, correction=layer.correction),
        "std": partial(torch.std, correction=layer.correction),
    }
    if reduction.op not in operators:
        return None
    return partial(operators[reduction.op], dim=reduction.axes, keepdim=True)


def selection_operator(selection: Reduction, layer: Layer) -> Operator:
    (axis,) = selection.axes
    if selection.op == "top_k":
        k = layer.output_shape[axis]
        return lambda tensor: torch.topk(tensor, k, axis).values
    if selection.op == "quantile":
        return partial(torch.quantile, q=layer.q, dim=axis)
    return lambda tensor: torch.cumsum(tensor, axis, dtype=tensor.dtype)


def normalization_operator(
    layer: Layer, axis: int, operands: Mapping[str, torch.Tensor]
) -> Operator | None:
    operators: dict[str, Operator] = {
        "softmax": partial(torch.softmax, dim=axis),
        "log_softmax": partial(torch.log_softmax, dim=axis),
        "l2_normalize": partial(functional.normalize, dim=axis, eps=layer.eps),
    }
    if axis == len(layer.shape) - 1:
        keys: dict[str, Any] = {
            "normalized_shape": layer.shape[-1:],
            "weight": operands.get("weight"),
        }
        operators["rms_norm"] = partial(functional.rms_norm, eps=layer.eps, **keys)
        operators["layer_norm"] = partial(
            functional.layer_norm, bias=operands.get("bias"), eps=layer.eps, **keys
        )
    return operators.get(layer.op)


def fused_operator(layer: Layer, operands: Mapping[str, torch.Tensor]) -> Operator | None:
    """The steps that a fused layer stands for, over the last axis."""
    normalize = normalization_operator(layer, len(layer.shape) - 1, operands)
    is_softmax = layer.op.endswith("softmax")
    names = ("bias",) if is_softmax else ("residual", "shift")
    addends = [operands[it].view(layer.inputs[it]["shape"]) for it in names if it in operands]
    if normalize is None:
        return None
    if is_softmax and addends:
        return lambda tensor: normalize(torch.add(addends[0], tensor, alpha=layer.beta))
    if is_softmax:
        return lambda tensor: normalize(tensor * layer.beta)
    return lambda tensor: normalize(reduce(torch.add, addends, tensor))


def group_norm_operator(
    layer: Layer, groups: int, operands: Mapping[str, torch.Tensor]
) -> Operator:
    keys: dict[str, Any] = {name: each.ravel() for name, each in operands.items()}
    return partial(functional.group_norm, num_groups=groups, eps=layer.eps, **keys)
