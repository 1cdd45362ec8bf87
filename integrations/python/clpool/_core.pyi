"""The C extension. OpenCL handles are integers, and an `Owner` releases its object when it goes."""

from typing import Any, TypeAlias

Owner: TypeAlias = object
Sizes: TypeAlias = tuple[int, ...]
# The handle, name, platform, kind, whether it has doubles, and why it cannot be used.
DeviceFacts: TypeAlias = tuple[int, bytes, bytes, int, bool, bytes]
# A buffer, an offset in bytes, and whatever keeps the buffer alive.
Place: TypeAlias = tuple[int, int, object]

version: str

def wait_for_threads() -> None:
    """Closes the driver to other threads, and waits for those that are inside it."""

def device_at(index: int, /) -> DeviceFacts | None: ...
def create_context(name: str | None, context: int, device: int, /) -> tuple[Owner, DeviceFacts]: ...
def tensor_names() -> tuple[str, ...]:
    """The input, the output and each operand that a problem may have, as `run` orders them."""

def describe(
    text: str, type: str = ..., shape: Sizes = ..., /
) -> tuple[str, dict[str, tuple[str, Sizes, bool]]]:
    """A problem's canonical text, and each tensor's type, shape, and whether it is written."""

def create_plan(context: Owner, text: str, max_slab_bytes: int, /) -> Owner: ...
def run(plan: Owner, arrays: tuple[Any, ...], /) -> None:
    """Runs on an array, or None, for each of `tensor_names`."""

def enqueue(
    plan: Owner, queue: int, places: tuple[Place | None, ...], waits: list[int] | None, /
) -> int:
    """As `run`. With a list of events to wait for, it returns an event that the caller owns."""

def build_program(context: Owner, source: str, /) -> Owner: ...
def convert(
    program: Owner,
    queue: int,
    source: tuple[int, int],
    target: tuple[int, int],
    other: int,
    table: int,
    waits: list[int] | None,
    /,
) -> int:
    """Launches convert.cl, with events as in `enqueue`."""

def queue_owner(queue: int, /) -> tuple[int, int]:
    """The queue's context and device."""

def buffer_owner(buffer: int, index: int, /) -> tuple[int, int]:
    """The buffer's context, and that context's device of this index, or else its first."""

def buffer_extent(buffer: int, /) -> tuple[int, int, int, int]:
    """The buffer's context, the buffer that it is a part of, its start there, and its size."""

def create_buffer(context: int, size: int, contents: Any = ..., /) -> tuple[int, Owner]: ...
def read_buffer(queue: int, buffer: int, target: Any, /) -> None: ...
def create_queue(context: int, device: int, /) -> tuple[int, Owner]: ...
def finish(queue: int, /) -> None: ...
def read_dlpack(
    capsule: object, /
) -> tuple[int, int, tuple[int, int], tuple[int, int, int], Sizes, Sizes | None, bool]:
    """The buffer or address, offset, device, type, shape, strides, and whether it is read-only."""

def make_dlpack(
    data: Any,
    device: tuple[int, int],
    type: tuple[int, int, int],
    shape: Sizes,
    is_versioned: bool,
    /,
) -> object:
    """Exports a buffer on an OpenCL device, or a copy of an array of bytes on the CPU."""
