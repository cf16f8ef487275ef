"""Which of a result's figures are the answer that the user came for, and how each of those is said."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from limner_app.state.display.pictures import figure, number

COVERED = "Area covered, %"
_MOST_ANSWERS, _MOST_SCORES = 4, 2

# A figure's name, its unit and its caption. The answers stand in this order.
_ANSWERS = (
    (r"Walkers at (.*)", "", r"of the walkers reach \1"),
    (r"Solved probability", "", "solved probability"),
    (r"Volume, mL", " mL", "volume"),
    (r"Volume of (.*), mL", " mL", r"\1"),
    (r"Share of (?!background,)(.*), %", "%", r"is \1"),
    (r"Objects", "", ""),
    (r"% (.*)", "%", r"\1"),
    (r"Median nucleus to cytoplasm", "", "median nucleus to cytoplasm"),
    (COVERED, "%", "of the area"),
    (r"Noise removed, RMS", "", "noise removed (RMS)"),
    (r"Edge pixels, %", "%", "of pixels are edges"),
)
_SCORES = (
    (r"Agreement with exact", "", "agreement with exact"),
    (r"Mean Dice of classes", "", "mean Dice of classes"),
    (r"Dice", "", "Dice"),
    (r"Object F1", "", "object F1"),
    (r"PSNR, dB", " dB", "PSNR"),
    (r"Pratt's figure", "", "Pratt's figure"),
    (r"(.*) mean error, (.*)", r" \2", r"\1 mean error"),
)


@dataclass(frozen=True)
class Headline:
    """The figure `name`, said as its value, then its `unit`, then its `caption`: 12.4, "%", "of the area"."""

    name: str
    unit: str
    caption: str
    is_score: bool = False

    def text(self, value: float) -> str:
        if self.is_score:
            return figure(value)
        return f"{value:,.0f}" if np.isfinite(value) and abs(value) >= 999.5 else number(value)


def headlines(
    figures: Mapping[str, float], objects: str = "objects", aside: Container[str] = ()
) -> tuple[Headline, ...]:
    """The answers among `figures`, then the main scores, or else the first two.

    `objects` captions a count, unless it names a class that has a share. The figures named in `aside` do not lead.
    """
    figures = {name: value for name, value in figures.items() if name not in aside}
    objects = "objects" if f"Share of {objects}, %" in figures else objects
    answers = [
        Headline(name, unit, caption or (objects.removesuffix("s") if _is_one(figures[name], objects) else objects))
        for name, unit, caption in _matching(figures, _ANSWERS)
    ]
    scores = [Headline(*each, is_score=True) for each in _matching(figures, _SCORES)][:_MOST_SCORES]
    chosen = (*answers[: _MOST_ANSWERS - len(scores)], *scores)
    return chosen or tuple(Headline(name, "", name, is_score=True) for name in [*figures][:2])


def in_brief(name: str, value: float) -> str:
    """A figure that stands alone, as on an image's tile: an answer with its unit, and any other after its name."""
    for _, unit, _ in _matching({name: value}, _ANSWERS):
        return number(value) + unit
    return f"{name} {number(value)}"


def _is_one(count: float, objects: str) -> bool:
    """Only these nouns are known to have a regular plural. A class's name stays as it was typed."""
    return count == 1 and objects in ("objects", "cells")


def _matching(figures: Mapping[str, float], kinds: tuple[tuple[str, str, str], ...]) -> Iterator[tuple[str, str, str]]:
    for pattern, unit, caption in kinds:
        for name in figures:
            if match := re.fullmatch(pattern, name):
                yield name, match.expand(unit), match.expand(caption)
