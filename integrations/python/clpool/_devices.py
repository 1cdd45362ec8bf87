"""OpenCL devices, and the bounded cache of their contexts."""

import atexit
import itertools
import operator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from . import _core

MAX_CONTEXTS = 8

atexit.register(_core.wait_for_threads)


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `unusable` says why clpool cannot use it, and is empty if it can."""

    name: str
    platform: str
    kind: str
    has_doubles: bool
    unusable: str


def _device_from(facts: "_core.DeviceFacts") -> Device:
    _, name, platform, kind, has_doubles, unusable = facts
    return Device(
        name.decode(errors="replace"),
        platform.decode(errors="replace"),
        ("other", "cpu", "gpu")[kind],
        has_doubles,
        unusable.decode(errors="replace"),
    )


class Context:
    """The library's context for one device: a new one by name, or around the caller's handles."""

    def __init__(self, name: str | None = None, handle: int = 0, device_handle: int = 0) -> None:
        self.core, facts = _core.create_context(name, handle, device_handle)
        self.device = _device_from(facts)
        self.handle = handle
        self.max_slab_bytes = 0
        self.device_handle = device_handle
        self.default_float = "f64" if self.device.has_doubles else "f32"
        self.conversions: dict[str, object] = {}
        self.jobs: dict[object, Any] = {}

    @cached_property
    def own_queue(self) -> tuple[int, object]:
        return _core.create_queue(self.handle, self.device_handle)


# The library retains the handle, so no other context can take its address while it is cached.
@lru_cache(maxsize=MAX_CONTEXTS)
def adopt(handle: int, device_handle: int) -> Context:
    return Context(None, handle, device_handle)


_for_host: dict[str, Context] = {}


def host_context() -> Context:
    # With setdefault, threads that race here still end up with the same context.
    return _for_host.get("chosen") or _for_host.setdefault("chosen", Context())


def devices() -> list[Device]:
    """Every OpenCL device, usable or not, in the order of their indices."""
    found = itertools.takewhile(bool, map(_core.device_at, itertools.count()))
    return [_device_from(facts) for facts in found if facts]


def get_device() -> Device:
    """The device that works on NumPy arrays. Other arrays stay on their own."""
    return host_context().device


def set_device(device: int | str | None, *, max_slab_bytes: int | None = None) -> None:
    """Chooses the device for NumPy arrays: an index, part of a name, or None for the best.

    An array that is larger than the device can allocate, or than `max_slab_bytes`, goes in slabs.
    """
    if max_slab_bytes is not None and not 0 < operator.index(max_slab_bytes) < 2**63:
        raise ValueError(f"max_slab_bytes must be positive, not {max_slab_bytes}")
    name = device if device is None or isinstance(device, str) else str(operator.index(device))
    context = Context(name)
    context.max_slab_bytes = operator.index(max_slab_bytes or 0)
    _for_host["chosen"] = context


def clear_cache() -> None:
    """Lets go of every plan, and of the OpenCL contexts that device arrays came from."""
    adopt.cache_clear()
    for context in list(_for_host.values()):
        context.jobs.clear()
