"""Workload files: one problem a line, optionally after `name |`, and `#` comments."""

from collections.abc import Sequence
from pathlib import Path

MODELS = Path(__file__).resolve().parent.parent / "models.txt"


class UsageError(Exception):
    """A bad command or file."""


def read_workload(path: Path, only: Sequence[str] = ()) -> list[tuple[str, str]]:
    """The names and problems in the file, or those among them that `only` names."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error
    items = []
    for line in lines:
        name, _, problem = (part.strip() for part in line.partition("#")[0].rpartition("|"))
        if name or problem:
            items.append((name or problem, problem))
    if not items:
        raise UsageError(f"{path} has no problems")
    if unknown := sorted(set(only) - {name for name, _ in items}):
        raise UsageError(f"{path} has no layer named {', '.join(unknown)}")
    return [item for item in items if not only or item[0] in only]
