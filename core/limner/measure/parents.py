"""Objects that lie in other objects, such as spots in nuclei, or nuclei in a piece of tissue."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, require_shape
from limner.grid.labels import as_labels, commonest_labels, label_pairs
from limner.table import Table


def objects_within(objects: ArrayLike, parents: ArrayLike) -> Array:
    """Keep the objects that lie mostly inside other objects, or inside a mask. Those on its edge stay whole.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects, with 0 for the background.
    parents : array of int or bool
        Of the same shape, with 0 outside.

    Returns
    -------
    array of int
        The objects that have more than half of their pixels inside, numbered from 1 in their old order.

    Examples
    --------
    >>> objects_within([[1, 1, 0, 2, 2, 2]], [[0, 0, 0, 0, 1, 1]]).tolist()
    [[0, 0, 0, 1, 1, 1]]
    """
    objects, parents = _checked(objects, parents)
    own, around, pixels = label_pairs(objects, parents)
    numbers, ranks = np.unique(own, return_inverse=True)
    kept = (np.bincount(ranks, np.where(around > 0, pixels, -pixels)) > 0) & (numbers > 0)
    return (np.cumsum(kept) * kept).astype(objects.dtype)[np.searchsorted(numbers, objects)]


def add_parents(table: Table, objects: ArrayLike, parents: ArrayLike) -> Table:
    """Add to a table of objects the number of the object that each lies in.

    Parameters
    ----------
    table : Table
        From `measure_objects`. Its first column holds the objects' numbers.
    objects, parents : ([planes,] rows, cols) array of int
        Numbered objects of both kinds, of one shape, with 0 for the background.

    Returns
    -------
    Table
        With the column "parent": the one that holds most of the object, or 0 if it touches none.

    Examples
    --------
    >>> add_parents(Table({"label": np.array([1, 2])}), [[1, 2, 2, 2]], [[0, 5, 7, 7]])["parent"].tolist()
    [0, 7]
    """
    parent_of = _parent_of(objects, parents)
    return Table(table.columns | {"parent": np.array([parent_of.get(n, 0) for n in table.first.tolist()], int)})


def add_counts(table: Table, parents: ArrayLike, objects: ArrayLike, *, name: str = "count") -> Table:
    """Add to a table of objects, such as nuclei, how many other objects lie in each, such as spots.

    Parameters
    ----------
    table : Table
        Of the `parents`. Its first column holds their numbers.
    parents, objects : ([planes,] rows, cols) array of int
        Numbered objects of both kinds, of one shape, with 0 for the background.
    name : str
        That of the new column.

    Returns
    -------
    Table
        With the counts, which may be 0. An object counts once, for the parent that `add_parents` gives it.

    Examples
    --------
    >>> add_counts(Table({"label": np.array([5, 7])}), [[5, 7, 7, 7]], [[0, 1, 0, 2]])["count"].tolist()
    [0, 2]
    """
    counts = Counter(parent for number, parent in _parent_of(objects, parents).items() if number)
    return Table(table.columns | {name: np.array([counts[n] for n in table.first.tolist()], int)})


def _parent_of(objects: ArrayLike, parents: ArrayLike) -> dict[int, int]:
    numbers, around = commonest_labels(*_checked(objects, parents))
    return dict(zip(numbers.tolist(), around.tolist(), strict=True))


def _checked(objects: ArrayLike, parents: ArrayLike) -> tuple[Array, Array]:
    objects, parents = as_labels(objects, "objects"), as_labels(parents, "parents")
    require_shape(parents, objects.shape, "image of the parents")
    return objects, parents
