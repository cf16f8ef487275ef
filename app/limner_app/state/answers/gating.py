"""Setting up gates: what a new one begins as, and the histogram on which its threshold is dragged."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.threshold import otsu
from limner.measure.rules import POSITIVE
from limner.measure.summaries import measurements
from limner_app.state.answers.findings import Answers
from limner_app.state.project.gates import CLASSIFY, FILTER, RATIO, Gate

_BINS = 48
_TAIL = 0.002  # The share of the objects at each end that falls into the outer bins, so that outliers flatten nothing.
_SAMPLE = 20_000  # Objects are enough to find those ends.
_FIRST_FILTER = 0.05  # A new filter drops this share of the objects, to show what it does.


@dataclass(frozen=True, eq=False)
class Histogram:
    """The `values` that a gate decides on, of so many `images`, and their `counts` in bins from `low` to `high`."""

    values: Array
    counts: Array
    low: float
    high: float
    images: int

    @classmethod
    def of(cls, by_image: list[Array]) -> "Histogram":
        values = np.concatenate([[], *by_image])
        values = values[np.isfinite(values)]
        low, high = np.quantile(values[:: len(values) // _SAMPLE + 1], [_TAIL, 1 - _TAIL]) if len(values) else (0, 1)
        margin = (high - low or abs(high) or 1) / _BINS  # So that a threshold can pass them all, or none.
        low, high = float(low - margin), float(high + margin)
        return cls(values, np.histogram(values.clip(low, high), _BINS, (low, high))[0], low, high, len(by_image))

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def value(self, share: float) -> float:
        """The value at a `share` of the width, with no more digits than a drag can mean."""
        span = self.high - self.low
        return round(self.low + share * span, 2 - math.floor(math.log10(span)))


class Gating:
    """Edits the gates of the step that is showing. Each edit is a step to undo, and so is one drag of a threshold."""

    def __init__(self, answers: Answers) -> None:
        self._answers, self._session = answers, answers.bench.session
        self._histogram: tuple[object, Histogram] | None = None

    @property
    def gates(self) -> tuple[Gate, ...]:
        return self._answers.gates

    def measurements(self) -> list[str]:
        """Those of the open image."""
        table = self._answers.measured()
        return [] if table is None else measurements(table)

    def add(self, use: str) -> None:
        """A filter begins on size, and the others on the last channel's intensity, which is seldom the nuclei's."""
        if not (names := self.measurements()):
            raise InputError("There are no measured objects yet.")
        size = next(name for name in names if "area" in name or "volume" in name)
        means = [name for name in names if name.startswith("mean")] or names[:1]
        if use == RATIO:
            means = [name for name in names if "mean" in name][:2][::-1] if "mean" not in means[0] else means
            gate = Gate(RATIO, means[-1], means[0] if means[1:] else size)
        else:
            taken = {gate.name for gate in self.gates if gate.use == CLASSIFY}
            name = next(
                name for n in range(1, len(taken) + 2) if (name := f"marker {n}" if n > 1 else POSITIVE) not in taken
            )
            gate = Gate(use, size if use == FILTER else means[-1], name=name)
        self._put(len(self.gates), self._fitted(len(self.gates), gate))

    def change(self, place: int, *, dragged: bool = False, **changes: Any) -> None:
        """Another measurement gets a threshold that suits it."""
        gate = replace(old := self.gates[place], **changes)
        if gate.use == CLASSIFY and gate.name != old.name:
            others = [each.name for each in self.gates if each.use == CLASSIFY]
            columns = getattr(self._answers.measured(), "columns", ())
            if gate.name in (*others, *columns, *(each.column for each in self.gates)):
                raise InputError(f"The table has a column called “{gate.name}” already.")
        gate = gate if gate.column == old.column else self._fitted(place, gate)
        self._put(place, gate, gesture=("threshold", place) if dragged else None)

    def remove(self, place: int) -> None:
        self._put(place)

    def histogram(self, place: int, gate: Gate) -> Histogram:
        """Of the objects that the other filters keep, in all the images that count, since they share the threshold."""
        filters = tuple(each for at, each in enumerate(self.gates) if at != place and each.use == FILTER)
        answers, gates = self._answers, (*filters, replace(gate, use=RATIO, threshold=0)) if gate.over else filters
        findings = answers.findings(gates=gates)
        findings = findings if findings.results else answers.findings(everything=False, gates=gates)
        if self._histogram is None or self._histogram[0] != (findings, gate.column):
            parts = [table[gate.column] for table in findings.tables.values() if gate.column in table.columns]
            self._histogram = (findings, gate.column), Histogram.of(parts)
        return self._histogram[1]

    def _fitted(self, place: int, gate: Gate) -> Gate:
        """With a first threshold: Otsu's between two classes, or for a filter one that drops the last few."""
        histogram = self.histogram(place, gate)
        if gate.use == RATIO or not len(values := histogram.values.clip(histogram.low, histogram.high)):
            return gate
        share = _FIRST_FILTER if gate.side == ">=" else 1 - _FIRST_FILTER
        level = otsu(values) if gate.use == CLASSIFY else np.quantile(values, share)
        return replace(gate, threshold=histogram.value(histogram.share(float(level))))

    def _put(self, place: int, *gate: Gate, gesture: Any = None) -> None:
        session, gates = self._session, (*self.gates[:place], *gate, *self.gates[place + 1 :])
        session.edit(session.document.with_step(session.key, gates=gates), gesture)
        self._answers.bench.viewer.layer = None  # The first layer shows what the gates do.
