"""A prior: a list of examples, and what is learned from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from limner.archive import Saveable
from limner.arrays import InputError
from limner.contour.prior.examples import Example, summarise
from limner.contour.prior.model import Distributions, Model
from limner.contour.prior.storage import decode, encode
from limner.steps import Progress, Steps, stepwise


@dataclass(frozen=True, eq=False)
class Prior(Saveable):
    """Examples of one kind of object. It never changes: each edit returns a new prior.

    `train_prior` makes one from lists, and ``Prior()`` is empty.

    Examples
    --------
    >>> import numpy as np
    >>> prior = Prior().add(np.eye(8), np.eye(8), name="diagonal")
    >>> Prior.from_bytes(prior.to_bytes()).names
    ('diagonal',)
    """

    examples: tuple[Example, ...] = ()
    _models: dict[int, Model] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.examples)

    @property
    def names(self) -> tuple[str, ...]:
        """The examples' names, which are all different."""
        return tuple(example.name for example in self.examples)

    @property
    def channels(self) -> int:
        """The number of channels that every example has; 1 if any is grey or they differ."""
        counts = {example.channels for example in self.examples}
        return counts.pop() if len(counts) == 1 else 1

    def add(
        self,
        image: ArrayLike,
        mask: ArrayLike,
        *,
        channel_axis: int | None = None,
        spacing: ArrayLike | None = None,
        name: str | None = None,
    ) -> Prior:
        """This prior with one more example. Adding an image and mask that it already has changes nothing.

        Parameters
        ----------
        image : ([planes,] rows, cols[, channels]) array
        mask : ([planes,] rows, cols) array
            Not zero on the objects. It need not mark all of them.
        channel_axis : int, optional
            The axis of the channels in a colour image.
        spacing : sequence of float, optional
            The size of a pixel along each axis. Only the ratios matter.
        name : str, optional
            What to call the example.

        Returns
        -------
        Prior
        """
        return self.merge(Prior((summarise(image, mask, channel_axis, spacing, name or f"example {len(self) + 1}"),)))

    def merge(self, other: Prior) -> Prior:
        """The examples of both priors, without repeats. A name that is taken gains a number."""
        examples = {example.name: example for example in self.examples}
        for example in other.examples:
            if any(map(example.repeats, examples.values())):
                continue
            name, copy = example.name, 1
            while name in examples:
                copy += 1
                name = f"{example.name} ({copy})"
            examples[name] = replace(example, name=name)
        return Prior(tuple(examples.values()))

    def remove(self, which: str | int) -> Prior:
        """This prior without the example of that name or position."""
        gone = self._find(which)
        return Prior(tuple(example for example in self.examples if example is not gone))

    def only(self, which: str | int) -> Prior:
        """The prior made of the example of that name or position."""
        return Prior((self._find(which),))

    def distributions(self, *, k: int = 4, colour: bool = True, projected: bool = False) -> Distributions:
        """The mean density, up to `k` eigen-distributions and each example's density, as curves to plot.

        Parameters
        ----------
        k : int
            The most eigen-distributions.
        colour : bool
            False uses brightness alone.
        projected : bool
            True gives the densities of the Enhanced contour, over the evidence; False those of the colours.

        Returns
        -------
        Distributions
        """
        return self.model(min(self.channels, 3) if colour else 1).distributions(k, projected)

    def model(self, components: int) -> Model:
        """What the examples teach about their first `components` colour components. It is worked out once."""
        if not self.examples:
            raise InputError("The prior has no examples; add one first.")
        if components not in self._models:
            self._models[components] = Model(self.examples, components)
        return self._models[components]

    def to_bytes(self) -> bytes:
        """The prior as a small versioned file, with no pickle and no picture; by custom ``*.limner-prior``."""
        return encode(self.examples)

    @classmethod
    def from_bytes(cls, data: bytes) -> Prior:
        """The prior that `to_bytes` wrote. A damaged or newer file raises `InputError`."""
        return cls(decode(data))

    def _find(self, which: str | int) -> Example:
        if which in self.names:
            return self.examples[self.names.index(which)]
        if isinstance(which, int | np.integer) and -len(self) <= which < len(self):
            return self.examples[which]
        raise InputError(f"The prior has no example {which!r}; its examples are: {', '.join(self.names) or 'none'}.")


@stepwise
def train_prior(
    images: Iterable[ArrayLike],
    masks: Iterable[ArrayLike],
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Steps[Prior]:
    """Learn what one kind of object looks like. One example is enough.

    Parameters
    ----------
    images : sequence of 2-D or 3-D images
        Their sizes may differ.
    masks : sequence of ([planes,] rows, cols) arrays
        Not zero on the objects. A mask need not mark every object of its image.
    channel_axis : int, optional
        The axis of the channels in colour images.
    spacing : sequence of float, optional
        The size of a pixel along each axis, in every image. Only the ratios matter.
    names : sequence of str, optional
        What to call the examples.

    Returns
    -------
    Prior
        For `active_contour`. An image and mask that are given twice count once.

    References
    ----------
    .. [1] M. Dai, Z. Zhou and Y. Guo, "A distribution prior model for airplane segmentation without exact template",
           2020, §2.2.

    Examples
    --------
    >>> import numpy as np
    >>> import limner
    >>> disc = np.hypot(*np.ogrid[-24:24, -24:24]) < 8
    >>> prior = limner.train_prior([disc * 200], [disc])
    >>> moved = np.roll(disc, 12, axis=1)
    >>> np.array_equal(limner.active_contour(moved * 200, None, prior).mask, moved)
    True
    """
    images, masks = list(images), list(masks)
    names = [f"example {number + 1}" for number in range(len(images))] if names is None else names
    if not images:
        raise InputError("There are no examples; give at least one image and its mask.")
    if len(masks) != len(images) or len(names) != len(images):
        other = f"{len(masks)} masks" if len(masks) != len(images) else f"{len(names)} names"
        raise InputError(f"There are {len(images)} images and {other}; give lists of equal length.")
    examples: list[Example] = []
    for image, mask, name in zip(images, masks, names, strict=True):
        yield Progress("Learning", len(examples) / len(images))
        try:
            examples.append(summarise(image, mask, channel_axis, spacing, str(name)))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return Prior().merge(Prior(tuple(examples)))
