"""The sizes that the user gives for a model's open input dimensions."""

from dataclasses import dataclass, field

from .layer import BadInput, sizes_text, warn

# A size; the name of an open dimension; or "" for an open one with no name.
Dimension = int | str


def describe(shape: list[Dimension]) -> str:
    return "x".join(str(size) or "?" for size in shape)


@dataclass
class Sizes:
    batch: int | None = None
    named: dict[str, int] = field(default_factory=dict)
    shapes: dict[str, list[int]] = field(default_factory=dict)

    def resolve(self, inputs: dict[str, list[Dimension] | None]) -> dict[str, list[int]]:
        """Gives every input of known rank a full shape, and adds what it learns to `named`."""
        ranked = {name: shape for name, shape in inputs.items() if shape is not None}
        open_names = {s for shape in ranked.values() for s in shape if isinstance(s, str) and s}
        _require_known("input", set(self.shapes), set(inputs))
        _require_known("named dimension", set(self.named), open_names)
        for name, given in self.shapes.items():
            if name in ranked:
                self._learn_from_shape(name, ranked[name], given)
        rest = {name: shape for name, shape in ranked.items() if name not in self.shapes}
        self._choose_batch(list(rest.values()))
        return self.shapes | {name: self._fill(name, shape) for name, shape in rest.items()}

    def _learn_from_shape(self, name: str, declared: list[Dimension], given: list[int]) -> None:
        fits = len(declared) == len(given)
        for old, new in zip(declared, given, strict=False):
            if isinstance(old, int):
                fits &= old == new
            elif old:
                fits &= self.named.setdefault(old, new) == new
        if not fits:
            raise BadInput(f"{sizes_text(given)} does not fit input '{name}', {describe(declared)}")

    def _choose_batch(self, shapes: list[list[Dimension]]) -> None:
        firsts = [shape[0] for shape in shapes if shape]
        unset = [first for first in firsts if isinstance(first, str) and first not in self.named]
        if self.batch is not None and not unset and self.batch not in firsts:
            raise BadInput("--batch has nothing to set: no input's first dimension is open")
        if self.batch is None and unset:
            warn("the batch is open: listing it as 1; --batch sets it")
        self.named |= {name: self.batch or 1 for name in unset if name}

    def _fill(self, name: str, declared: list[Dimension]) -> list[int]:
        shape = []
        for axis, size in enumerate(declared):
            if isinstance(size, int):
                shape.append(size)
            elif size in self.named:
                shape.append(self.named[size])
            elif axis == 0:
                shape.append(self.batch or 1)
            else:
                remedy = f"--dim {size}=SIZE or " if size else ""
                raise BadInput(
                    f"input '{name}' is {describe(declared)}: give {remedy}--shape {name}=SIZES"
                )
        return shape


def _require_known(kind: str, given: set[str], known: set[str]) -> None:
    for name in sorted(given - known):
        choices = ", ".join(f"'{choice}'" for choice in sorted(known)) or "none"
        raise BadInput(f"the model has no {kind} '{name}': it has {choices}")
