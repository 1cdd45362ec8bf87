"""A job: the steps and the new arrays that one call needs, worked out once and then reused."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from . import _core
from ._devices import Context
from ._steps import Conversion, Launch, Shifted
from ._tensor import Layout, Sizes, Tensor, dense_strides
from ._types import FLOATS, SIZES, widened

if TYPE_CHECKING:
    from ._arrays.kind import Kind

MAX_RANK = 8
_NO_SLOT = 0
OPERANDS = _core.tensor_names()[2:]


def shape_text(shape: Sizes) -> str:
    return "x".join(map(str, shape)) or "scalar"


def shape_in(problem: str, tensor: str) -> Sizes:
    """The shape of one tensor of a problem, whose text lacks only the type."""
    _, tensors = _core.describe(f"{problem} type=f32")
    return tensors[tensor][1]


class Support(NamedTuple):
    """The call that turns a mask into what lies behind each result, and how much is too little."""

    build: Callable[..., None]
    settings: tuple[Hashable, ...]
    too_little: float = 0


class Job:
    """Slot 0 is empty. The caller's arrays follow it, and then those in `allocations`.

    `overlap` is how `out` lies to the arrays that are read: apart, same (as the input) or partly.
    """

    def __init__(
        self,
        context: Context,
        layouts: Mapping[str, Layout],
        overlap: str,
        kind: "Kind",
        has_gaps: bool,
    ) -> None:
        self.context = context
        self.given = {
            name: Tensor(slot, *layout) for slot, (name, layout) in enumerate(layouts.items(), 1)
        }
        self.out = self.given.get("out")
        self.overlap = overlap
        self.kind = kind
        self.skips_nan = has_gaps and self.given["input"].type in FLOATS
        # Where a kind of array has no int64, positions still come as integers.
        self.index_type = "s64" if kind.stored_as("s64") == "s64" else "s32"
        self.steps: list[Launch | Conversion | Shifted] = []
        self.allocations: list[tuple[Tensor, bool]] = []  # and whether each is a result
        self.has_result = False
        self.warning = ""
        self.all_nan_is_an_error = False  # where the positions can be looked at
        self.support: Support | None = None  # None where a result stands for its own element

    def total_for(self, type: str) -> str:
        """The type of a sum or a product."""
        return "s64" if type == "u8" and self.kind.sums_bytes_with_a_sign else widened(type)

    def float_for(self, type: str) -> str:
        """The type of a mean."""
        return type if type in FLOATS else self.context.default_float

    def float_result(self, type: str) -> str:
        """The same, but that of `out` if it is a float, so that the result is rounded once."""
        return self.out.type if self.out and self.out.type in FLOATS else self.float_for(type)

    def temporary(self, type: str, shape: Sizes, is_result: bool = False) -> Tensor:
        slot = 1 + len(self.given) + len(self.allocations)
        tensor = Tensor(slot, type, shape, dense_strides(shape, SIZES[type]))
        self.allocations.append((tensor, is_result))
        return tensor

    def result(self, type: str, shape: Sizes) -> Tensor:
        """Where the next result goes. The first goes into `out`, whatever type that has."""
        if self.out and not self.has_result:
            tensor = self.out
            if tensor.shape != shape:
                raise ValueError(f"out has the shape {tensor.shape}, but the result's is {shape}")
        else:
            tensor = self.temporary(self.kind.stored_as(type), shape, is_result=True)
        self.has_result = True
        return tensor

    def convert(
        self,
        source: Tensor,
        target: Tensor,
        function: str = "copy",
        parameter: float = 0,
        other: Tensor | None = None,
    ) -> Tensor:
        self.steps.append(Conversion(self.context, source, target, function, parameter, other))
        return target

    def copy_into(self, source: Tensor, target: Tensor, offset: int) -> None:
        """Copies into the view that lies `offset` bytes past the target."""
        self.steps.append(
            Shifted(Conversion(self.context, source, target, "copy", 0, None), offset)
        )

    def copy(
        self, source: Tensor, type: str, function: str = "copy", parameter: float = 0
    ) -> Tensor:
        return self.convert(source, self.temporary(type, source.shape), function, parameter)

    def cast(self, source: Tensor, type: str) -> Tensor:
        """The source in that type, copied only if the library cannot read it as it is."""
        return source if source.type == type and source.is_plain else self.copy(source, type)

    def dense(self, source: Tensor, type: str) -> Tensor:
        return source if source.type == type and source.is_dense else self.copy(source, type)

    @contextmanager
    def through(self, type: str, target: Tensor, must_stage: bool = False) -> Iterator[Tensor]:
        """A tensor of that type to write to, whose values then reach the target."""
        if target.type == type and not must_stage:
            yield target
        else:
            staged = self.temporary(type, target.shape)
            yield staged
            self.convert(staged, target)

    def launch(
        self,
        problem: str,
        source: Tensor,
        target: Tensor,
        result_type: str,
        operands: Mapping[str, Tensor] | None = None,
        may_work_in_place: bool = False,
    ) -> None:
        """Runs a problem, whose text lacks only the strides. The operands must be dense."""
        source = self.cast(source, source.type)
        is_apart = self.overlap == "apart" or (self.overlap == "same" and may_work_in_place)
        clashes = self.out is not None and target.slot == self.out.slot and not is_apart
        with self.through(result_type, target, clashes or not target.is_writable) as output:
            for key, tensor in (("in_strides", source), ("out_strides", output)):
                if tensor.size and not tensor.is_dense:
                    strides = (stride // SIZES[tensor.type] for stride in tensor.strides)
                    problem += f" {key}={','.join(map(str, strides))}"
            named = [(operands or {}).get(name) for name in OPERANDS]
            slots = [tensor.slot if tensor else _NO_SLOT for tensor in (source, output, *named)]
            self.steps.append(Launch(self.context, problem, slots))
