"""The options of the active contour, checked, with the defaults of the chosen variant."""

from dataclasses import dataclass
from typing import Any

from limner.options import number, refuse_options, require_choice, whole_number

MODES = ("default", "paper", "bhattacharyya", "misclassification", "template")
SCHEMES = ("cuts", "level set")


@dataclass
class Options:
    """The keywords of `active_contour`. Those that were left as None are filled in."""

    published: bool
    mode: Any
    colour: Any
    k: int
    template: str | int
    smoothness: float
    prior_weight: float
    constraint_weight: float
    evidence_weight: Any
    edge_weight: Any
    scheme: Any
    time_step: Any
    max_iterations: int

    def __post_init__(self) -> None:
        self._choose("mode", MODES[1:] if self.published else MODES)
        self._choose("scheme", SCHEMES[::-1] if self.as_paper else SCHEMES)
        self._choose("colour", (not self.published, self.published))
        self.k, self.max_iterations = whole_number(self.k, "k"), whole_number(self.max_iterations, "max_iterations", 1)
        for name in ("smoothness", "prior_weight", "constraint_weight"):
            number(getattr(self, name), name, 0, 1000)
        self._set("evidence_weight", self.has_evidence, 1, 0, 1000)
        self._set("edge_weight", self.cuts, 1, 0, 1)
        self._set("time_step", not self.cuts, 0.45, 0.01, 1)

    @property
    def as_paper(self) -> bool:
        return self.published or self.mode == "paper"

    @property
    def cuts(self) -> bool:
        return self.scheme == "cuts"

    @property
    def has_evidence(self) -> bool:
        return self.cuts and not self.published and self.mode in ("default", "template")

    def _choose(self, name: str, choices: tuple[Any, ...]) -> None:
        """The first of `choices` is the default."""
        setattr(self, name, choices[0] if getattr(self, name) is None else getattr(self, name))
        require_choice(getattr(self, name), choices, name)

    def _set(self, name: str, applies: bool, default: float, low: float, high: float) -> None:
        value, variant = getattr(self, name), "Published" if self.published else "Enhanced"
        if not applies:
            refuse_options(f"on the {variant} mode {self.mode!r} with the {self.scheme}", **{name: value})
        setattr(self, name, number(default if value is None else value, name, low, high))
