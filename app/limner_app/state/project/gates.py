"""The filters, classifications and ratios of a step, as the user sets them up."""

from dataclasses import dataclass

from limner.arrays import InputError
from limner.measure.rules import POSITIVE, Rule, ratio_name
from limner.options import require_choice

FILTER, CLASSIFY, RATIO = "filter", "classify", "ratio"
_MOST_CLASSIFICATIONS = 7  # Each doubles the classes, which need a colour each.


@dataclass(frozen=True)
class Gate:
    """A measurement, perhaps divided by another, and what is done with it.

    Attributes
    ----------
    use : `FILTER` drops the objects that fail, `CLASSIFY` calls the others by `name`, and `RATIO` only measures
    over : the measurement that it is divided by, if any
    side, threshold : as in a `Rule`
    """

    use: str
    measurement: str
    over: str | None = None
    side: str = ">="
    threshold: float = 0
    name: str = POSITIVE

    def __post_init__(self) -> None:
        require_choice(self.use, (FILTER, CLASSIFY, RATIO), "The use of a measurement")
        if not (isinstance(self.over, str) or (self.over is None and self.use != RATIO)):
            raise InputError("A ratio needs a measurement to divide by.")
        Rule(self.measurement, self.side, self.threshold, self.name)  # It checks the rest.

    @property
    def column(self) -> str:
        return self.measurement if self.over is None else ratio_name(self.measurement, self.over)

    @property
    def rule(self) -> Rule:
        return Rule(self.column, self.side, self.threshold, self.name if self.use == CLASSIFY else None)


def ratios_of(gates: tuple[Gate, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((gate.measurement, gate.over) for gate in gates if gate.over is not None)


def rules_of(gates: tuple[Gate, ...]) -> tuple[Rule, ...]:
    return tuple(gate.rule for gate in gates if gate.use != RATIO)


def check_gates(gates: tuple[Gate, ...]) -> None:
    if sum(gate.use == CLASSIFY for gate in gates) > _MOST_CLASSIFICATIONS:
        raise InputError(f"A step can classify its objects by {_MOST_CLASSIFICATIONS} measurements at most.")
