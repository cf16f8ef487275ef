"""Filtering and classifying objects by their measurements."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError
from limner.grid.labels import as_labels
from limner.objects.naming import CLASS, UNCLASSIFIED, with_classes
from limner.options import number, require_choice
from limner.table import Table

POSITIVE = "positive"
_UNMEASURED = "unmeasured"


@dataclass(frozen=True)
class Rule:
    """A threshold on one measurement.

    Attributes
    ----------
    measurement : str
        A column of the table of objects.
    side : {">=", "<"}
        The side of the threshold on which an object passes.
    threshold : float
        In the measurement's own unit.
    name : str, optional
        What the objects that pass are called. Without a name the rule is a filter, and the others are dropped.
    """

    measurement: str
    side: str
    threshold: float
    name: str | None = None

    def __post_init__(self) -> None:
        require_choice(self.side, (">=", "<"), "A rule's side")
        object.__setattr__(self, "threshold", number(self.threshold, "A rule's threshold", -math.inf))
        if not isinstance(self.measurement, str) or not (self.name is None or isinstance(self.name, str)):
            raise InputError("A rule's measurement and name must be text.")
        if self.name is not None and self.name.strip() in ("", CLASS, "image", "condition", "objects"):
            raise InputError(f"A rule cannot be called “{self.name}”. Give it another name.")

    def passes(self, values: Array) -> Array:
        """Whether each of `values` passes. NaN never does."""
        return values >= self.threshold if self.side == ">=" else values < self.threshold

    @property
    def classes(self) -> tuple[str, str]:
        """What the objects that pass are called, and the others."""
        return str(self.name), "negative" if self.name == POSITIVE else f"not {self.name}"


def add_ratios(table: Table, ratios: Iterable[Sequence[str]]) -> Table:
    """Add columns that divide one measurement by another, such as two channels' or two compartments' means.

    Parameters
    ----------
    table : Table
        From `measure_objects` or `measure_cells`.
    ratios : iterable of (str, str)
        Each numerator and denominator.

    Returns
    -------
    Table
        With a column "numerator / denominator" for each, which is NaN where the denominator is 0.

    Examples
    --------
    >>> table = Table({"label": np.array([1, 2]), "mean_a": np.array([6.0, 1]), "mean_b": np.array([3.0, 0])})
    >>> add_ratios(table, [("mean_a", "mean_b")])["mean_a / mean_b"].tolist()
    [2.0, nan]
    """
    for above, below in ratios:
        divisor = _measured(table, below)
        ratio = _measured(table, above) / np.where(divisor == 0, np.nan, divisor)
        table = Table(table.columns | {ratio_name(above, below): ratio})
    return table


def ratio_name(above: str, below: str) -> str:
    return f"{above} / {below}"


def apply_rules(table: Table, rules: Iterable[Rule]) -> Table:
    """Drop the objects that fail a filter, and classify the rest.

    Parameters
    ----------
    table : Table
        One row an object.
    rules : iterable of Rule
        Their order decides only that of the new columns.

    Returns
    -------
    Table
        The rows that pass every filter. Each named rule adds a column of its name: 1 where an object passes, 0 where it
        does not, and NaN where its measurement is NaN. The column "class" then joins the object's earlier class, if it
        had one, with its verdicts, as in "tumour, positive".

    Examples
    --------
    >>> table = Table({"label": np.array([1, 2, 3]), "area": np.array([4, 50, 60]), "mean": np.array([9, 9, 2])})
    >>> ruled = apply_rules(table, [Rule("area", ">=", 10), Rule("mean", ">=", 5, "positive")])
    >>> ruled["label"].tolist(), ruled["class"].tolist()
    ([2, 3], ['positive', 'negative'])
    """
    rules, kept = list(rules), np.ones(len(table), bool)
    for rule in rules:
        if rule.name is None:
            kept &= rule.passes(_measured(table, rule.measurement))
    table = table if kept.all() else table.take(kept)
    for rule in rules:
        if rule.name is not None:
            if rule.name in table.columns:
                raise InputError(f"A rule cannot be called “{rule.name}”, since the table has a column of that name.")
            values = _measured(table, rule.measurement)
            passes, unknown = rule.passes(values), np.isnan(values)
            classes = np.array([*rule.classes, _UNMEASURED])[np.where(unknown, 2, ~passes)]
            if CLASS in table.columns:
                classes = np.strings.add(np.strings.add(table[CLASS], ", "), classes)
            table = with_classes(table, classes, {rule.name: np.where(unknown, np.nan, passes)})
    return table


def rule_classes(rules: Iterable[Rule], earlier: Sequence[str] = ()) -> list[str]:
    """Every class that `apply_rules` can give to measured objects of the `earlier` classes, in a fixed order."""
    choices = [*([earlier] if earlier else []), *(rule.classes for rule in rules if rule.name is not None)]
    return [", ".join(parts) or UNCLASSIFIED for parts in itertools.product(*choices)]


def keep_objects(objects: ArrayLike, table: Table) -> Array:
    """Remove from a label image the objects that have no row in a table.

    Parameters
    ----------
    objects : ([planes,] rows, cols) array of int
        Numbered objects.
    table : Table
        Its first column holds their numbers, as after `apply_rules`.

    Returns
    -------
    array of int
        The objects that are left, under their own numbers.

    Examples
    --------
    >>> keep_objects([[1, 2, 3]], Table({"label": np.array([1, 3])})).tolist()
    [[1, 0, 3]]
    """
    objects = as_labels(objects, "objects")
    return objects * np.isin(objects, table.first)


def _measured(table: Table, name: str) -> Array:
    if name not in table.columns or table[name].dtype.kind not in "biuf":
        raise InputError(
            f"A rule or a ratio needs the measurement “{name}”, which these objects lack. The names of measurements "
            f"follow the image's unit and channels. Choose another, or remove it.{table.suggest(name)}"
        )
    return table[name]
