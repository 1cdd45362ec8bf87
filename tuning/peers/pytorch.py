"""PyTorch as a peer, in the layer's own layout, and its device-to-device copy."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from math import prod

import numpy as np
import torch

from peers.layer import Layer, Pool, channels_second
from peers.pytorch_operators import (
    Operator,
    fused_operator,
    gradient_operator,
    group_norm_operator,
    normalization_operator,
    pool_operator,
    reduction_operator,
    selection_operator,
)
from peers.runner import Run, Runner, rotating

QUANTIZED = {"u8": torch.quint8, "s8": torch.qint8}


def to_tensor(data: np.ndarray, type_name: str) -> torch.Tensor:
    tensor = torch.from_numpy(data)
    return tensor.view(torch.bfloat16) if type_name == "bf16" else tensor


def to_host(tensor: torch.Tensor) -> np.ndarray:
    tensor = tensor.int_repr() if tensor.is_quantized else tensor
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()


class TorchDevice:
    """Where tensors live, and how far inputs rotate there."""

    def __init__(self, name: str, rotate_bytes: int) -> None:
        self.name = name
        self._rotate_bytes = rotate_bytes
        self.wait: Run = torch.get_device_module(name).synchronize

    def copies(self, data: np.ndarray, type_name: str) -> list[torch.Tensor]:
        """Flat copies of the data, laid out as clp_rotation_make lays out clpool's."""
        flat = to_tensor(data.ravel(), type_name)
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


def as_images(flat: torch.Tensor, shape: tuple[int, ...], pool: Pool) -> torch.Tensor:
    return flat.as_strided(*channels_second(shape, pool.channels_last))


def as_quantized(codes: torch.Tensor, type_name: str) -> torch.Tensor:
    """The same codes with a scale of 1: PyTorch averages bytes only in this form."""
    warnings.filterwarnings("ignore", ".*quantized tensor creation functions.*deprecated")
    return torch.quantize_per_tensor(codes.float(), 1.0, 0, QUANTIZED[type_name])


class PyTorch:
    name = "PyTorch"
    version = str(torch.__version__)

    def __init__(self, device: TorchDevice) -> None:
        self._device = device

    def forms(self, layer: Layer, data: np.ndarray, cleanup: ExitStack) -> Iterator[Runner]:
        copies = self._device.copies(data, layer.type)
        if pool := layer.as_pool(allowing={"adaptive", "ceil", "indices"}):
            yield from self._pool_forms(layer, pool.with_a_height(), copies)
        reduction = layer.as_reduction()
        if reduction and (operator := reduction_operator(reduction, layer)):
            inputs = [copy.view(reduction.shape) for copy in copies]
            yield from self._runner(reduction.op, operator, inputs, layer)
        if selection := layer.as_selection():
            inputs = [copy.view(selection.shape) for copy in copies]
            yield from self._runner(layer.op, selection_operator(selection, layer), inputs, layer)
        if layer.normalized_axis is not None:
            operands = self._operands(layer)
            if operator := normalization_operator(layer, layer.normalized_axis, operands):
                inputs = [copy.view(layer.shape) for copy in copies]
                yield from self._runner(layer.op, operator, inputs, layer)
        if layer.is_fused_over_rows and (operator := fused_operator(layer, self._operands(layer))):
            inputs = [copy.view(layer.shape) for copy in copies]
            yield from self._runner(f"add, then {layer.op}", operator, inputs, layer)
        if norm := layer.as_group_norm():
            operator = group_norm_operator(layer, norm.groups, self._operands(layer))
            inputs = [copy.view(norm.shape) for copy in copies]
            yield from self._runner("group_norm", operator, inputs, layer)

    def _operands(self, layer: Layer) -> dict[str, torch.Tensor]:
        return {
            name: to_tensor(values, layer.type).to(self._device.name)
            for name, values in layer.operands.items()
            if name != "input"
        }

    def _pool_forms(self, layer: Layer, pool: Pool, copies: list[torch.Tensor]) -> Iterator[Runner]:
        shape = pool.output_shape if layer.goes_back else pool.shape
        inputs = [as_images(copy, shape, pool) for copy in copies]
        form = f"{pool.op}, channels {'last' if pool.channels_last else 'first'}"
        if pool.op == "avg_pool" and layer.type in QUANTIZED and self._device.name == "cpu":
            inputs, form = (
                [as_quantized(codes, layer.type) for codes in inputs],
                f"quantized {form}",
            )
        operator = self._gradient(layer, pool) if layer.goes_back else pool_operator(pool, layer)
        if operator:
            yield from self._runner(form, operator, inputs, layer, -1 if pool.channels_last else 1)

    def _gradient(self, layer: Layer, pool: Pool) -> Operator | None:
        zeros = np.zeros(prod(pool.shape), dtype=layer.operands["input"].dtype)
        like = as_images(to_tensor(zeros, layer.type).to(self._device.name), pool.shape, pool)
        indices = None
        if "indices" in layer.operands:
            flat = torch.from_numpy(layer.operands["indices"].ravel()).to(self._device.name)
            indices = as_images(flat.long(), pool.output_shape, pool)
        return gradient_operator(pool, like, indices)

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
        if output.numel() != prod(layer.output_shape):
            return
        wait = self._device.wait
        output = output if channel_axis == 1 else output.movedim(1, channel_axis)
        yield rotating(form, lambda x: (operator(x), wait()), inputs, partial(to_host, output))
