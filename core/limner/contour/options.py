"""The options of the active contour."""

from dataclasses import dataclass

from limner.options import number, require_choice

MODES = ("default", "paper", "bhattacharyya", "misclassification", "template")
SCHEMES = ("cuts", "level set")


@dataclass(frozen=True)
class Options:
    """The options of `active_contour`, checked."""

    mode: str
    colour: bool
    k: int
    template: str | int
    smoothness: float
    prior_weight: float
    evidence_weight: float
    constraint_weight: float
    edge_weight: float
    scheme: str
    time_step: float
    max_iterations: int

    def __post_init__(self) -> None:
        require_choice(self.mode, MODES, "mode")
        require_choice(self.scheme, SCHEMES, "scheme")
        for name in ("smoothness", "prior_weight", "evidence_weight", "constraint_weight"):
            number(getattr(self, name), name, 0, 1000)
        number(self.edge_weight, "edge_weight", 0, 1)
        number(self.time_step, "time_step", 0.01, 1)
