"""PyTorch as a peer, in the layer's own layout, and its device-to-device copy."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle

import numpy as np
import torch
from peers.layer import Layer, Pool, Reduction, channels_second
from peers.runner import Run, Runner
from torch.nn import functional

Operator = Callable[[torch.Tensor], torch.Tensor]
REDUCTIONS = {
    "mean": "mean",
    "sum": "sum",
    "max": "amax",
    "min": "amin",
    "any": "any",
    "all": "all",
}


class TorchDevice:
    """Where tensors live, and how far inputs rotate there."""

    def __init__(self, name: str, rotate_bytes: int) -> None:
        self.name = name
        self._rotate_bytes = rotate_bytes
        self.wait: Run = torch.get_device_module(name).synchronize

    def copies(self, data: np.ndarray, type_name: str) -> list[torch.Tensor]:
        """Flat copies of the data, laid out as clp_rotation_make lays out clpool's."""
        flat = torch.from_numpy(data.ravel())
        flat = flat.view(torch.bfloat16) if type_name == "bf16" else flat
        step = -(-data.nbytes // 256) * 256
        count = max(1, -(-self._rotate_bytes // step))
        rows = torch.empty(count, step // data.itemsize, dtype=flat.dtype, device=self.name)
        rows[:, : data.size] = flat.to(self.name)
        return list(rows[:, : data.size].unbind())

    def copy_yardstick(self, layer: Layer) -> Run:
        """Reads half of the layer's bytes and writes the other half."""
        data = np.random.default_rng(1).integers(256, size=-(-layer.traffic // 2), dtype=np.uint8)
        sources = cycle(self.copies(data, "u8"))
        target = torch.empty_like(next(sources))
        return lambda: (target.copy_(next(sources)), self.wait())


def to_host(tensor: torch.Tensor) -> np.ndarray:
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()


def pool_operator(pool: Pool) -> Operator | None:
    """PyTorch pads both sides alike; ceil_mode gives the extra window of a longer second side."""
    _, _, kernel, stride, before, after = zip(*pool.windows, strict=True)
    ceil_mode, dimensions = any(a > b for a, b in zip(after, before, strict=True)), len(kernel)
    geometry = {"kernel_size": kernel, "stride": stride, "padding": before, "ceil_mode": ceil_mode}
    average = partial(
        getattr(functional, f"avg_pool{dimensions}d"), count_include_pad=False, **geometry
    )
    operators: dict[str, Operator] = {
        "max_pool": partial(getattr(functional, f"max_pool{dimensions}d"), **geometry),
        "avg_pool": average,
        "l2_pool": lambda tensor: average(tensor.square()).sqrt_(),
    }
    return operators.get(pool.op)


def reduction_operator(reduction: Reduction) -> Operator | None:
    if reduction.op in ("argmax", "argmin"):
        return partial(getattr(torch, reduction.op), dim=reduction.axes[0], keepdim=True)
    if reduction.op in REDUCTIONS:
        return partial(getattr(torch, REDUCTIONS[reduction.op]), dim=reduction.axes, keepdim=True)
    return None


class PyTorch:
    name = "PyTorch"
    version = str(torch.__version__)

    def __init__(self, device: TorchDevice) -> None:
        self._device = device

    def forms(self, layer: Layer, data: np.ndarray, cleanup: ExitStack) -> Iterator[Runner]:
        pool, reduction = layer.as_pool(), layer.as_reduction()
        copies = self._device.copies(data, layer.type)
        if pool and (operator := pool_operator(pool)):
            sizes, strides = channels_second(pool.shape, pool.channels_last)
            inputs = [copy.as_strided(sizes, strides) for copy in copies]
            form = f"{pool.op}, channels {'last' if pool.channels_last else 'first'}"
            yield from self._runner(form, operator, inputs, layer, -1 if pool.channels_last else 1)
        if reduction and (operator := reduction_operator(reduction)):
            inputs = [copy.view(reduction.shape) for copy in copies]
            yield from self._runner(reduction.op, operator, inputs, layer)

    def _runner(
        self,
        form: str,
        operator: Operator,
        inputs: list[torch.Tensor],
        layer: Layer,
        channel_axis: int = 1,
    ) -> Iterator[Runner]:
        """Nothing, if PyTorch has no kernel for the type or cannot make the output's shape."""
        try:
            output = operator(inputs[0])
        except RuntimeError:
            return
        if output.numel() != np.prod(layer.output_shape):
            return
        turns, wait = cycle(inputs), self._device.wait
        output = output if channel_axis == 1 else output.movedim(1, channel_axis)
        yield Runner(form, lambda: (operator(next(turns)), wait()), partial(to_host, output))
