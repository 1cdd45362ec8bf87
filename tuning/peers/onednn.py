"""oneDNN, through its C API. The constants are those of dnnl_types.h in version 3."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from ctypes import byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from peers.layer import Layer, Pool, Reduction, channels_second
from peers.runner import Runner, view

TYPES = {"f16": 1, "bf16": 2, "f32": 3, "s32": 4, "s8": 5, "u8": 6}
POOLS = {"max_pool": 0x1FF, "avg_pool": 0x3FF}
REDUCTIONS = {"max": 0x2FFF2, "min": 0x2FFF3, "sum": 0x2FFF4, "prod": 0x2FFF5, "mean": 0x2FFF6}
ENGINE_CPU = 1
STREAM_IN_ORDER = 1
FORWARD_INFERENCE = 96
QUERY_IMPLEMENTATION = 8
ARGUMENT_SOURCE, ARGUMENT_DESTINATION = 1, 17
ALLOCATE = c_void_p(-1)
UNIMPLEMENTED = 3


class Argument(ctypes.Structure):
    _fields_ = (("which", c_int), ("memory", c_void_p))


class UnimplementedError(RuntimeError):
    pass


def dims(values: Iterable[int]) -> ctypes.Array:
    return (c_int64 * 12)(*values)


class OneDnn:
    name = "oneDNN"

    def __init__(self, prefix: Path) -> None:
        self._library = ctypes.CDLL(str(prefix / "lib/libdnnl.so.3"))
        self._library.dnnl_version.restype = ctypes.POINTER(c_int)
        self.version = ".".join(map(str, self._library.dnnl_version()[:3]))
        self._engine, self._stream = c_void_p(), c_void_p()
        self._call("engine_create", byref(self._engine), ENGINE_CPU, c_size_t(0))
        self._call("stream_create", byref(self._stream), self._engine, STREAM_IN_ORDER)

    def forms(self, layer: Layer, data: np.ndarray, cleanup: ExitStack) -> Iterator[Runner]:
        pool, reduction = layer.as_pool(), layer.as_reduction()
        if layer.type not in TYPES:
            return
        if pool and pool.op in POOLS:
            with suppress(UnimplementedError):
                yield self._pooling(pool, layer.type, data, cleanup)
        if reduction and reduction.op in REDUCTIONS:
            with suppress(UnimplementedError):
                yield self._reduction(reduction, layer.type, data, cleanup)

    def _call(self, name: str, *arguments: object) -> None:
        status = self._library[f"dnnl_{name}"](*arguments)
        if status:
            kind = UnimplementedError if status == UNIMPLEMENTED else RuntimeError
            raise kind(f"dnnl_{name} failed with status {status}")

    def _make(self, kind: str, name: str, cleanup: ExitStack, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self._call(name, byref(handle), *arguments)
        cleanup.callback(self._call, f"{kind}_destroy", handle)
        return handle

    def _describe(
        self, shape: tuple[int, ...], type_name: str, channels_last: bool, cleanup: ExitStack
    ) -> c_void_p:
        rank, (sizes, strides) = len(shape), map(dims, channels_second(shape, channels_last))
        create = "memory_desc_create_with_strides"
        return self._make("memory_desc", create, cleanup, rank, sizes, TYPES[type_name], strides)

    def _pooling(self, pool: Pool, type_name: str, data: np.ndarray, cleanup: ExitStack) -> Runner:
        tensors = [
            self._describe(shape, type_name, pool.channels_last, cleanup)
            for shape in (pool.shape, pool.output_shape)
        ]
        _, _, kernel, stride, before, after = map(dims, zip(*pool.windows, strict=True))
        description = self._make(
            "primitive_desc",
            "pooling_forward_primitive_desc_create",
            cleanup,
            *(self._engine, FORWARD_INFERENCE, POOLS[pool.op], *tensors),
            *(stride, kernel, dims([]), before, after, None),
        )
        load = self._load(tensors, type_name, data, pool.output_shape, cleanup)
        return self._runner("pooling", description, *load, cleanup)

    def _reduction(
        self, reduction: Reduction, type_name: str, data: np.ndarray, cleanup: ExitStack
    ) -> Runner:
        tensors = [
            self._describe(shape, type_name, False, cleanup)
            for shape in (reduction.shape, reduction.output_shape)
        ]
        description = self._make(
            "primitive_desc",
            "reduction_primitive_desc_create",
            cleanup,
            *(self._engine, REDUCTIONS[reduction.op], *tensors, c_float(0), c_float(0), None),
        )
        load = self._load(tensors, type_name, data, reduction.output_shape, cleanup)
        return self._runner("reduction", description, *load, cleanup)

    def _load(
        self,
        tensors: list[c_void_p],
        type_name: str,
        data: np.ndarray,
        output_shape: tuple[int, ...],
        cleanup: ExitStack,
    ) -> tuple[ctypes.Array, np.ndarray]:
        """The arguments, in memory of oneDNN's own that holds the input, and the output's view."""
        memories, views = [], []
        for tensor, shape in zip(tensors, (data.shape, output_shape), strict=True):
            memory = self._make("memory", "memory_create", cleanup, tensor, self._engine, ALLOCATE)
            address = c_void_p()
            self._call("memory_get_data_handle", memory, byref(address))
            memories.append(memory)
            views.append(view(address.value or 0, type_name, shape))
        views[0][...] = data
        source = Argument(ARGUMENT_SOURCE, memories[0])
        return (Argument * 2)(source, Argument(ARGUMENT_DESTINATION, memories[1])), views[1]

    def _runner(
        self,
        kind: str,
        description: c_void_p,
        arguments: ctypes.Array,
        output: np.ndarray,
        cleanup: ExitStack,
    ) -> Runner:
        primitive = self._make("primitive", "primitive_create", cleanup, description)
        code = c_char_p()
        self._call("primitive_desc_query", description, QUERY_IMPLEMENTATION, 0, byref(code))
        execute, stream = self._library.dnnl_primitive_execute, self._stream

        def run() -> None:
            # On OpenMP threads a primitive is complete when this call returns.
            if status := execute(primitive, stream, 2, arguments):
                raise RuntimeError(f"dnnl_primitive_execute failed with status {status}")

        return Runner(f"{kind}, {(code.value or b'').decode()}", run, lambda: output)
