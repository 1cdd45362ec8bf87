"""clpool, through bridge.h."""

import ctypes
import json
from contextlib import ExitStack
from ctypes import byref, c_char, c_int, c_uint64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peers.layer import Layer
from peers.runner import Run, Runner, view
from peers.workload import UsageError

TEXT_SIZE = 8192
INVALID_ARGUMENT, UNSUPPORTED = 2, 3
STREAM_KINDS = ("copy", "sum", "empty")


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", c_char * 2048))


class ClpoolError(Exception):
    def __init__(self, error: Error) -> None:
        super().__init__(error.message.decode(errors="replace"))
        self.status = error.status


def encoded(text: object) -> bytes | None:
    return None if text is None else str(text).encode()


class Clpool:
    """A context. Without a tuning file it plans by the heuristic alone."""

    def __init__(self, build: Path, device: str | None, tuning_file: Path | None = None) -> None:
        self.library = ctypes.CDLL(str(build.resolve() / "tuning/peers/libclpool_bridge.so"))
        self.library.clp_bridge_input.restype = c_void_p
        self._error = Error()
        self.context = c_void_p()
        self.device = self.ask(
            "context", encoded(device), encoded(tuning_file), byref(self.context)
        )

    def bind(self, name: str, *arguments: object) -> Run:
        """A call that is ready to make, so that little of Python is left to time."""
        call = partial(self.library[f"clp_bridge_{name}"], *arguments, byref(self._error))

        def checked() -> None:
            if call():
                raise ClpoolError(self._error)

        return checked

    def ask(self, name: str, *arguments: object) -> dict[str, Any]:
        description = ctypes.create_string_buffer(TEXT_SIZE)
        self.bind(name, *arguments, description)()
        return json.loads(description.value)

    def layer(self, name: str, problem: str) -> Layer:
        try:
            return Layer(name, problem, self.ask("layer", encoded(problem)))
        except ClpoolError as error:
            raise UsageError(f"{name}: {error}") from error


class Rig:
    """One layer's seeded input on the device. It lasts until `cleanup` closes."""

    def __init__(
        self, clpool: Clpool, layer: Layer, cleanup: ExitStack, rotate_bytes: int = 0
    ) -> None:
        self._clpool, self._layer, self._handle = clpool, layer, c_void_p()
        problem, rotation = encoded(layer.problem), c_uint64(rotate_bytes)
        clpool.bind("open", clpool.context, problem, rotation, byref(self._handle))()
        cleanup.callback(clpool.library.clp_bridge_close, self._handle)
        self.input = view(clpool.library.clp_bridge_input(self._handle), layer.type, layer.shape)

    def plan(self, variant: str | None) -> tuple[Runner, float]:
        """The plan, and its scratch as a share of the input's size as f32."""
        job = c_void_p()
        facts = self._clpool.ask("plan", self._handle, encoded(variant), byref(job))
        runner = Runner(facts["variant"], self._clpool.bind("run", job), partial(self._result, job))
        return runner, facts["scratch_bytes"] / (4 * self.input.size)

    def _result(self, job: c_void_p) -> np.ndarray:
        output = c_void_p()
        self._clpool.bind("result", self._handle, job, byref(output))()
        return view(output.value or 0, self._layer.output_type, self._layer.output_shape).copy()

    def streams(self) -> dict[str, Run]:
        runs = {}
        for kind, name in enumerate(STREAM_KINDS):
            job = c_void_p()
            self._clpool.bind("stream", self._handle, kind, byref(job))()
            runs[name] = self._clpool.bind("run", job)
        return runs
