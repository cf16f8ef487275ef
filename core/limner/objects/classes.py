"""Named, coloured classes of object."""

from __future__ import annotations

import colorsys
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from limner.arrays import InputError

# Okabe and Ito's palette, ordered so that the first two differ most, then two of Paul Tol's.
_SAFE = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#aa4499", "#bbcc33")
# The other labels, up to 255, step round the hues by the golden ratio, at three lightnesses in turn.
_FURTHER = (colorsys.hls_to_rgb(n * 0.618034 % 1, (0.7, 0.42, 0.56)[n % 3], 0.8) for n in range(255 - len(_SAFE)))
PALETTE = (*_SAFE, *(f"#{bytes(round(255 * x) for x in colour).hex()}" for colour in _FURTHER))

LONGEST_NAME = 80
SPARE_LABEL = 255  # The label of the seeds of a class whose own number is the background's label.


@dataclass(frozen=True)
class ObjectClass:
    """A kind of object, or the background.

    Attributes
    ----------
    number : int
        Its value in an image of classes. The background's is 0.
    name : str
        One line of text.
    colour : str
        As "#rrggbb".
    """

    number: int
    name: str
    colour: str

    def __post_init__(self) -> None:
        if type(self.number) is not int or self.number not in range(2**31):
            raise InputError("A class's number is a whole number, from 0 for the background.")
        if not (isinstance(self.name, str) and 0 < len(name := " ".join(self.name.split())) <= LONGEST_NAME):
            raise InputError(f"A class needs a name of 1 to {LONGEST_NAME} characters.")
        if not (isinstance(self.colour, str) and re.fullmatch("#[0-9a-fA-F]{6}", self.colour)):
            raise InputError(f"A class's colour is written as #rrggbb, and {self.colour!r} is not.")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "colour", self.colour.lower())

    @property
    def is_background(self) -> bool:
        """Whether it is the background, or is called so, as is the segment that 3D Slicer's users grow it from."""
        return not self.number or self.name.lower() == "background"


@dataclass(frozen=True)
class Classes:
    """The classes of a project. ``classes[number]`` is an `ObjectClass`, with a plain name if it was given none.

    Parameters
    ----------
    named : sequence of ObjectClass
        Those that were given a name and a colour.
    background_label : int
        The label of the background's seeds, since 0 marks no seed. At 0 there is no background.

    Examples
    --------
    >>> classes = Classes().with_class(1, name="nucleus").added("stroma")
    >>> [(each.number, each.name) for each in classes.listed()]
    [(1, 'nucleus'), (2, 'stroma')]
    >>> classes[0].name, classes[7].name
    ('background', 'class 7')
    """

    named: tuple[ObjectClass, ...] = ()
    background_label: int = 2

    def __post_init__(self) -> None:
        object.__setattr__(self, "named", tuple(sorted(self.named, key=lambda each: each.number)))
        if len({each.number for each in self.named}) < len(self.named):
            raise InputError("Two classes have the same number.")
        names = [each.name for each in self.named]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"There is a class called “{twice[0]}” already.")

    def __getitem__(self, number: int) -> ObjectClass:
        if found := next((each for each in self.named if each.number == number), None):
            return found
        name = {0: "background", 1: "object"}.get(number, f"class {number}")
        while any(each.name == name for each in self.named):
            name += "′"
        return ObjectClass(int(number), name, PALETTE[((number or self.background_label) - 1) % len(PALETTE)])

    @property
    def numbers(self) -> tuple[int, ...]:
        """Those of the named classes, but for the background."""
        return tuple(each.number for each in self.named if each.number)

    @property
    def first(self) -> int:
        """The class of an object that was given none."""
        return self.numbers[0] if self.numbers else 1 + (self.background_label == 1)

    def listed(self, used: Iterable[int] = ()) -> tuple[ObjectClass, ...]:
        """The named classes and those whose numbers are `used`, ascending, without the background. Never empty."""
        return tuple(self[number] for number in sorted({self.first, *self.numbers, *map(int, used)} - {0}))

    def with_class(self, number: int, *, name: str | None = None, colour: str | None = None) -> Classes:
        """With another `name` or `colour` for one class. It is named from then on."""
        old = self[number]
        new = ObjectClass(number, old.name if name is None else name, colour or old.colour)
        return replace(self, named=(*(each for each in self.named if each != old), new))

    def added(self, name: str | None = None) -> Classes:
        """With one more class, which takes the lowest number and the first colour that are free."""
        seedless = {self.background_label} if SPARE_LABEL in self.numbers else set()  # Its label is another class's.
        number = min({*range(1, SPARE_LABEL)} - {*self.numbers} - seedless, default=0)
        if not number:
            raise InputError(f"There can be {SPARE_LABEL - 1} classes at most.")
        taken = {self[each].colour for each in (0, *self.numbers)}
        return self.with_class(number, name=name, colour=next(colour for colour in PALETTE if colour not in taken))

    def adopting(self, other: Classes) -> Classes:
        """With each class of `other` whose number and name are free here. A plain name such as "class 3" gives way."""
        kept = [each for each in self.named if each.name != Classes()[each.number].name]
        taken = {*(each.number for each in kept), *(each.name for each in kept)}
        new = {each.number: each for each in other.named if not taken & {each.number, each.name}}
        names = {each.name for each in new.values()}
        old = (each for each in self.named if each.number not in new and each.name not in names)
        return replace(self, named=(*old, *new.values()))

    def without(self, number: int) -> Classes:
        """Without the name and colour of one class."""
        return replace(self, named=tuple(each for each in self.named if each.number != number))

    def label(self, number: int) -> int:
        """The label of a class's seeds. It is the class's number, unless that is 0 or is taken by the background."""
        return {self.background_label: SPARE_LABEL, 0: self.background_label}.get(number, number)

    def number(self, label: int) -> int:
        """The class that seeds with this `label` stand for: the inverse of `label`."""
        if label == SPARE_LABEL and self.background_label in self.numbers:
            return self.background_label
        return 0 if label == self.background_label else label
