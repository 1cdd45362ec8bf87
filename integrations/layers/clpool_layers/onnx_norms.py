"""Layer and RMS normalizations that a model spells out in small operators.

The plug-in's spelled_norm.c follows the same rules.
"""

from dataclasses import dataclass, field

from onnx import NodeProto

from .layer import Skipped
from .onnx_graph import Scope, attributes_of, operand


@dataclass
class SpelledNorm:
    nodes: list[NodeProto]  # the last gives the result
    means: list[NodeProto]
    source: str
    is_exact: bool = False  # nothing but these nodes, and no Cast, lies between source and result
    epsilon: str = ""
    operands: dict[str, str] = field(default_factory=dict)

    @property
    def op_type(self) -> str:
        return "LayerNormalization" if len(self.means) == 2 else "RMSNormalization"


def _producer(scope: Scope, name: str, *op_types: str) -> NodeProto | None:
    node = scope.producers.get(name)
    if node and node.op_type == "Cast":
        node = scope.producers.get(operand(node, 0))
    return node if node and node.op_type in op_types else None


def _consumers(scope: Scope, node: NodeProto | None) -> list[NodeProto]:
    if node is None or any(value.name == node.output[0] for value in scope.graph.output):
        return []
    return [user for user in scope.users[node.output[0]] if user and user.output]


def _consumer(scope: Scope, node: NodeProto | None, *op_types: str) -> NodeProto | None:
    users = _consumers(scope, node)
    users += [past for user in users if user.op_type == "Cast" for past in _consumers(scope, user)]
    return next((user for user in users if user.op_type in op_types), None)


def _other(node: NodeProto, before: NodeProto) -> str:
    return operand(node, int(operand(node, 0) == before.output[0]))


def scalar(scope: Scope, name: str) -> float | None:
    if name not in scope.constants or list(scope.constants[name].dims) not in ([], [1]):
        return None
    try:
        return float(scope.constant(name, "constant")[0])
    except (Skipped, ValueError):
        return None


def _is_square(scope: Scope, node: NodeProto) -> bool:
    if node.op_type == "Pow":
        return scalar(scope, operand(node, 1)) == 2
    return operand(node, 0) == operand(node, 1)


def _is_closed(scope: Scope, nodes: list[NodeProto]) -> bool:
    inside = {node.output[0] for node in nodes}
    users = (user for node in nodes[:-1] for user in scope.users[node.output[0]])
    return all(user and user.output and user.output[0] in inside for user in users)


def find(scope: Scope, variance: NodeProto) -> SpelledNorm | None:
    """The normalization, if any, whose mean of squares this node is."""
    square = _producer(scope, operand(variance, 0), "Pow", "Mul")
    shifted = _consumer(scope, variance, "Add")
    root = _consumer(scope, shifted, "Sqrt")
    last = _consumer(scope, root, "Div", "Reciprocal")
    if not (square and shifted and root and last and _is_square(scope, square)):
        return None
    centered = operand(square, 0)
    norm = SpelledNorm([square, variance, shifted, root, last], [variance], centered)
    norm.epsilon = _other(shifted, variance)
    norm.is_exact = list(last.input) == [centered, root.output[0]]
    if last.op_type == "Reciprocal" or scalar(scope, operand(last, 0)) == 1:
        product = _consumer(scope, last, "Mul")
        norm.nodes += [product] if product else []
        norm.is_exact = product is not None and _other(product, last) == centered
    difference = _producer(scope, centered, "Sub")
    mean = _producer(scope, operand(difference, 1), "ReduceMean") if difference else None
    if difference and mean:
        norm.nodes[:0] = [mean, difference]
        norm.means.append(mean)
        norm.source = operand(mean, 0)
        norm.is_exact &= operand(difference, 0) == norm.source
    return norm


def _kept_axes(scope: Scope, mean: NodeProto, rank: int) -> frozenset[int]:
    """Those that a mean reduces and keeps; none if it does anything else."""
    attributes = attributes_of(mean)
    given = (
        scope.constant(mean.input[1], "axes") if operand(mean, 1) else attributes.get("axes", [])
    )
    if len(given) == 0 and not attributes.get("noop_with_empty_axes"):
        given = range(rank)
    axes = frozenset(int(axis) - rank if axis >= 0 else int(axis) for axis in given)
    return axes if attributes.get("keepdims", 1) else frozenset()


def take_operands(scope: Scope, norm: SpelledNorm) -> None:
    """Adds the constant weight and bias that follow."""
    for role, op_type in [("weight", "Mul"), ("bias", "Add")][: len(norm.means)]:
        step = _consumer(scope, norm.nodes[-1], op_type)
        name = _other(step, norm.nodes[-1]) if step else ""
        if not step or name not in scope.constants or not _is_closed(scope, [*norm.nodes, step]):
            break
        norm.nodes.append(step)
        norm.operands[role] = name


def complete(scope: Scope, norm: SpelledNorm) -> tuple[list[int], float]:
    """Takes in its operands. Returns its axes, from the end, and epsilon."""
    rank = len(scope.shape(norm.source))
    axes = {_kept_axes(scope, mean, rank) for mean in norm.means}
    epsilon = scalar(scope, norm.epsilon)
    if not (norm.is_exact and _is_closed(scope, norm.nodes)) or epsilon is None:
        raise Skipped("it is spelled out in a form that the plug-in leaves alone")
    if len(axes) > 1 or not all(axes):
        raise Skipped("it is spelled out with means that do not keep the same constant axes")
    take_operands(scope, norm)
    return sorted(axes.pop()), epsilon
