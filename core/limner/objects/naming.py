"""The names of the objects' classes, in their table."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, require_shape
from limner.grid.labels import as_labels, compact
from limner.objects.classes import Classes
from limner.table import Table

CLASS = "class"
UNCLASSIFIED = "object"  # The class of an object where a table has none.


def add_classes(table: Table, objects: ArrayLike, labels: ArrayLike, classes: Classes) -> Table:
    """Add the name of each object's class.

    Parameters
    ----------
    table : Table
        Its first column holds the objects' numbers.
    objects, labels : ([planes,] rows, cols) arrays of int
        The numbered objects, and the same objects under the numbers of their classes.
    classes : Classes
        The names of those.

    Returns
    -------
    Table
        With the column "class".

    Examples
    --------
    >>> classes = Classes().with_class(3, name="stroma")
    >>> add_classes(Table({"label": np.array([1, 2])}), [[1, 2]], [[3, 1]], classes)["class"].tolist()
    ['stroma', 'object']
    """
    objects, labels = as_labels(objects, "objects"), as_labels(labels)
    require_shape(labels, objects.shape, "label image", "objects")
    inside, class_of = objects > 0, np.zeros(int(max(objects.max(), table.first.max(initial=0))) + 1, np.intp)
    class_of[objects[inside]] = labels[inside]
    numbers, places = compact(class_of[table.first])
    return with_classes(table, np.array([classes[number].name for number in numbers.tolist()], str)[places], {})


def classes_of(table: Table) -> Array:
    """The name of each row's class."""
    return table[CLASS] if CLASS in table.columns else np.full(len(table), UNCLASSIFIED)


def with_classes(table: Table, classes: Array, more: dict[str, Array]) -> Table:
    """`table` with its `classes` and `more` columns. The class stands next to the object's number."""
    first = next(iter(table.columns))
    return Table({first: table.first, CLASS: classes} | table.columns | {CLASS: classes} | more)
