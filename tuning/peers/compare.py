"""Measuring one layer: clpool, its peers and the yardsticks, in turns."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from math import inf

import numpy as np

from peers.bridge import INVALID_ARGUMENT, UNSUPPORTED, Clpool, ClpoolError, Rig
from peers.layer import Layer
from peers.results import BASELINE, Row
from peers.runner import Peer, Run, Runner, alternate, burst, difference


@dataclass
class Comparison:
    clpool: Clpool
    peers: Sequence[Peer]
    rounds: int
    variant: str | None = None
    rotate_bytes: int = 0
    turn_seconds: float = 0.04
    # Further things to time beside a layer, by name.
    yardsticks: Callable[[Layer], dict[str, Run]] = lambda layer: {}

    def row(self, layer: Layer) -> Row:
        with ExitStack() as cleanup:
            rig = Rig(self.clpool, layer, cleanup, self.rotate_bytes)
            ours, scratch = rig.plan(self.variant)
            row = Row(
                *(layer.name, layer.problem, layer.op, layer.type),
                *(layer.input_bytes, layer.traffic, scratch),
            )
            expected = ours.result()
            runners = {"clpool": ours}
            for peer in self.peers:
                forms = peer.forms(layer, rig.input, cleanup)
                if best := self._best(peer.name, forms, layer, expected, row):
                    runners[peer.name] = best
                    row.peers.append(peer.name)
            if best := self._best(BASELINE, baseline_forms(rig), layer, expected, row):
                runners[BASELINE] = best
            row.forms = {name: runner.form for name, runner in runners.items()}
            runs = rig.streams() | {name: runner.run for name, runner in runners.items()}
            row.us = alternate(runs | self.yardsticks(layer), self.rounds, self.turn_seconds)
            return row

    def _best(
        self, name: str, forms: Iterable[Runner], layer: Layer, expected: np.ndarray, row: Row
    ) -> Runner | None:
        """The fastest form that agrees with clpool. The row records any that does not."""
        trials = []
        for form in forms:
            us = burst(form.run, self.turn_seconds / 2)
            if problem := difference(layer, expected, form.result()):
                row.differences.append(f"{name} ({form.form}): {problem}")
            else:
                trials.append((us, form))
        fastest = min((us for us, _ in trials), default=inf)
        close = [form for us, form in trials if us < 3 * fastest]
        if len(close) < 2:
            return close[0] if close else None
        times = alternate({form.form: form.run for form in close}, 3, self.turn_seconds / 2)
        return min(close, key=lambda form: times[form.form])


def baseline_forms(rig: Rig) -> list[Runner]:
    """Nothing, if the variant declines the layer or this build lacks it."""
    try:
        return [rig.plan("clblast")[0]]
    except ClpoolError as error:
        if error.status not in (UNSUPPORTED, INVALID_ARGUMENT):
            raise
        return []
