"""Objects that lie in other objects, such as spots in nuclei, or nuclei in a piece of tissue."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, require_shape
from limner.grid.labels import as_labels
from limner.metrics.overlap import label_pairs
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
    own, around, pixels = label_pairs(*_checked(objects, parents))
    order = np.argsort(pixels * (around > 0), kind="stable")
    parent_of = dict(zip(own[order].tolist(), around[order].tolist(), strict=True))  # The largest share comes last.
    return Table(table.columns | {"parent": np.array([parent_of.get(n, 0) for n in table.first.tolist()], int)})


def _checked(objects: ArrayLike, parents: ArrayLike) -> tuple[Array, Array]:
    objects, parents = as_labels(objects, "objects"), as_labels(parents, "parents")
    require_shape(parents, objects.shape, "image of the parents")
    return objects, parents
