"""PyTorch's tensors in the host's memory, which NumPy arrays stand in for during a call."""

import numpy as np
import torch

from .._types import Array, name_of
from .host import Host
from .kind import Held, Kind


class PyTorch(Host):
    name = "a PyTorch tensor on the CPU"
    sums_bytes_with_a_sign = True  # PyTorch has few operators for uint64

    def for_instance(self, array: Array) -> Kind:
        if array.device.type != "cpu":
            raise BufferError(f"the tensor is on {array.device}: pass tensor.cpu()")
        return self

    def take(self, array: Array, is_written: bool = False) -> Held:
        if array.requires_grad and torch.is_grad_enabled():
            raise BufferError("clpool records no gradient: pass tensor.detach(), or use no_grad()")
        plain = array.detach() if is_written else array.detach().resolve_neg()
        if plain.dtype != torch.bfloat16:
            plain = plain.numpy()
        elif is_written:
            import ml_dtypes

            plain = plain.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
        held = super().take(plain, is_written)
        held.array = array
        return held

    def finish(self, result: np.ndarray) -> Array:
        if name_of(result.dtype) == "bf16":
            return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(result)


PYTORCH = PyTorch()
