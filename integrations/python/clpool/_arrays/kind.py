"""What each kind of array provides, and what those on a device have in common."""

from abc import ABC, abstractmethod
from typing import Any

from .. import _core
from .._devices import Context
from .._job import Job
from .._tensor import Layout, Tensor
from .._types import SIZES, Array


class Held:
    """An array during a call. Its place is a NumPy array on the host, and else a `_core.Place`."""

    __slots__ = ("array", "layout", "place")

    def __init__(self, array: Array, layout: Layout, place: Any) -> None:
        self.array = array
        self.layout = layout
        self.place = place


class Kind(ABC):
    name: str
    is_on_host = False
    sums_bytes_with_a_sign = False

    def for_instance(self, array: Array) -> "Kind":
        """The kind of one array, where its class does not settle that."""
        return self

    def stored_as(self, type: str) -> str:
        return type

    @abstractmethod
    def take(self, array: Array, is_written: bool = False) -> Held: ...

    @abstractmethod
    def open(self, array: Array) -> tuple[Held, Context, int]:
        """Takes a call's input, and finds the context and the queue to work on."""

    @abstractmethod
    def may_overlap(self, first: Held, second: Held) -> bool: ...

    @abstractmethod
    def start(self, held: Held) -> object:
        """Equal for arrays whose first elements are in the same place."""

    @abstractmethod
    def execute(
        self, job: Job, context: Context, queue: int, held: dict[str, Held]
    ) -> list[Array]: ...

    def operands_beside(self, array: Array, operands: dict[str, Array]) -> dict[str, Array]:
        """A call's operands, and any that its input brings."""
        return operands

    def take_operand(self, name: str, array: Array, context: Context) -> Held:
        self.require(name, array)
        return self.take(array)

    def take_out(self, array: Array) -> Held:
        self.require("out", array)
        return self.take(array, is_written=True)

    def require(self, name: str, array: Array) -> None:
        from . import kind_of

        if kind_of(array) is not self:
            raise TypeError(f"{name} must be {self.name} like the input, not {type(array)}")


class DeviceKind(Kind):
    def take_operand(self, name: str, array: Array, context: Context) -> Held:
        """A host array is uploaded."""
        from . import kind_of
        from .host import HOST

        if not kind_of(array).is_on_host:
            return super().take_operand(name, array, context)
        dense = HOST.take(HOST.take_operand(name, array, context).place.copy(order="C"))
        buffer, owner = _core.create_buffer(context.handle, dense.place.nbytes, dense.place)
        return Held(None, dense.layout, (buffer, 0, owner))

    def start(self, held: Held) -> tuple[int, int]:
        buffer, offset, _ = held.place
        _, whole, start, _ = _core.buffer_extent(buffer)
        return whole, start + offset

    def may_overlap(self, first: Held, second: Held) -> bool:
        if 0 in first.layout[1] or 0 in second.layout[1]:
            return False
        (buffer, at), (other_buffer, other_at) = self.start(first), self.start(second)
        if buffer != other_buffer:
            return False
        low, high = Tensor(0, *first.layout).reach
        other_low, other_high = Tensor(0, *second.layout).reach
        return at + low < other_at + other_high and other_at + other_low < at + high

    @abstractmethod
    def allocate(self, tensor: Tensor, context: Context, source: Held) -> tuple[Array, Any]:
        """A new dense array for a result, and its place."""

    def lay_out(
        self, job: Job, context: Context, held: dict[str, Held]
    ) -> tuple[list[Any], list[Array]]:
        """The place in each of the job's slots, and the arrays to return."""
        places = [None, *[each.place for each in held.values()]]
        results = [held["out"].array] if job.out else []
        for tensor, is_result in job.allocations:
            if is_result:
                array, place = self.allocate(tensor, context, held["input"])
                results.append(array)
            else:
                # OpenCL keeps a released buffer until the commands that use it are done.
                place = new_place(tensor, context)
            places.append(place)
        return places, results


def new_place(tensor: Tensor, context: Context) -> "_core.Place":
    buffer, owner = _core.create_buffer(context.handle, tensor.size * SIZES[tensor.type])
    return buffer, 0, owner
