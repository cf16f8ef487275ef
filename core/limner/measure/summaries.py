"""From objects to answers. The objects of one image are not independent, so images are the replicates."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from limner.arrays import Array, InputError
from limner.measure.rules import Rule
from limner.objects.naming import CLASS, classes_of
from limner.options import require_choice
from limner.table import Table

IMAGE, CONDITION, OBJECTS = "image", "condition", "objects"
STATISTICS = {"mean": np.mean, "median": np.median, "total": np.sum}
CONFIDENCE = 0.95
_NUMBERS = ("label", "object", "painted_label")
_PLACES = tuple(f"{kind}_{axis}" for kind in ("centroid", "min", "max") for axis in ("plane", "row", "col"))


def measurements(table: Table) -> list[str]:
    """The columns that hold quantities, and not names or numberings."""
    return [name for name, values in table.columns.items() if values.dtype.kind in "biuf" and name not in _NUMBERS]


def is_place(name: str) -> bool:
    """Whether a column says where an object is or which way it points. The mean of -89° and 89° would be 0°."""
    return name in ("parent", "orientation") or name.partition(" ")[0] in _PLACES


def percent_name(name: str) -> str:
    return f"% {name}"


def percent(verdicts: Array) -> float:
    """The share of true `verdicts`, in percent of those that are not NaN."""
    return 100 * _statistic("mean", verdicts)


def pool_objects(tables: Mapping[str, Table], *, conditions: Mapping[str, str] | None = None) -> Table:
    """Put the objects of many images in one table.

    Parameters
    ----------
    tables : mapping of str to Table
        Each image's objects, under its name.
    conditions : mapping of str to str, optional
        Each image's condition. One that is left out has the condition "".

    Returns
    -------
    Table
        The columns "image" and "condition", the object's number, "class", and then the measurements. One that an image
        lacks is NaN.

    Examples
    --------
    >>> one, two = Table({"label": np.array([1])}), Table({"label": np.array([1, 2])})
    >>> pool_objects({"a": one, "b": two}, conditions={"b": "drug"})["condition"].tolist()
    ['', 'drug', 'drug']
    """
    counts = [len(table) for table in tables.values()]
    columns = {name: values.repeat(counts) for name, values in _names(tables, conditions).items()}
    names = [*dict.fromkeys(name for table in tables.values() for name in table.columns)]
    for name in dict.fromkeys([*names[:1], CLASS, *names] if names else []):
        parts = (classes_of(table) if name == CLASS else table.columns.get(name) for table in tables.values())
        columns[name] = np.concatenate(
            [np.full(n, np.nan) if p is None else p for p, n in zip(parts, counts, strict=True)]
        )
    return Table(columns)


def summarise_images(
    tables: Mapping[str, Table],
    *,
    conditions: Mapping[str, str] | None = None,
    rules: Iterable[Rule] = (),
    statistic: str = "mean",
) -> Table:
    """Reduce each image's objects to one row.

    Parameters
    ----------
    tables : mapping of str to Table
        Each image's objects, under its name.
    conditions : mapping of str to str, optional
        Each image's condition.
    rules : iterable of Rule
        Those that `apply_rules` has applied to the tables. Each named one gives a count and a percentage.
    statistic : {"mean", "median", "total"}
        What stands for a measurement over an image's objects. NaN is passed over.

    Returns
    -------
    Table
        "image", "condition" and the number of "objects"; the number in each class, where there are classes; each rule's
        percentage, such as "% positive"; and each measurement but positions and the orientation, named as in
        "mean of area". An image with no objects has a count of 0, and NaN for its means.

    Examples
    --------
    >>> table = Table({"label": np.array([1, 2]), "area": np.array([10, 30])})
    >>> next(summarise_images({"a": table}).rows())
    {'image': 'a', 'condition': '', 'objects': 2, 'mean of area': 20.0}
    """
    require_choice(statistic, STATISTICS, "statistic")
    each, named = list(tables.values()), [rule.name for rule in rules if rule.name]
    if lacking := [name for name in named for table in each if name not in table.columns]:
        raise InputError(f"The rule “{lacking[0]}” has not been applied to every table. Call apply_rules first.")
    columns = _names(tables, conditions) | {OBJECTS: np.array([len(table) for table in each], int)}
    for name in sorted({name for table in each if CLASS in table.columns for name in table[CLASS].tolist()}):
        columns[f"{OBJECTS}: {name}"] = np.array([np.count_nonzero(classes_of(table) == name) for table in each])
    columns |= {percent_name(name): np.array([percent(table[name]) for table in each]) for name in named}
    for name in dict.fromkeys(name for table in each for name in measurements(table)):
        if name not in named and not is_place(name):
            values = (_statistic(statistic, table[name]) if name in table.columns else math.nan for table in each)
            columns[f"{statistic} of {name}"] = np.fromiter(values, float)
    return Table(columns)


def summarise_conditions(images: Table) -> Table:
    """Compare conditions, with each image as one replicate, however many objects it holds.

    Parameters
    ----------
    images : Table
        From `summarise_images`.

    Returns
    -------
    Table
        A row for each "measurement" and "condition": the number of "images" that have a value, their "mean" and sample
        standard deviation "sd", and Student's 95% confidence interval of the mean, from "ci_low" to "ci_high". One
        image gives no interval.

    Examples
    --------
    >>> images = Table({"condition": np.array(["a", "a", "a"]), "objects": np.array([9, 10, 11])})
    >>> row = next(summarise_conditions(images).rows())
    >>> row["images"], row["mean"], round(row["ci_high"], 2)
    (3, 10.0, 12.48)
    """
    rows = []
    for name in measurements(images):
        for condition in dict.fromkeys(images[CONDITION].tolist()):
            values = images[name][(images[CONDITION] == condition) & np.isfinite(images[name])]
            count, mean = len(values), _statistic("mean", values)
            spread = float(values.std(ddof=1)) if count > 1 else math.nan
            reach = _student(count - 1) * spread / math.sqrt(count) if count > 1 else math.nan
            about = {"measurement": name, CONDITION: condition, "images": count}
            rows.append(about | {"mean": mean, "sd": spread, "ci_low": mean - reach, "ci_high": mean + reach})
    return Table.from_rows(rows)


def _names(tables: Mapping[str, Table], conditions: Mapping[str, str] | None) -> dict[str, Array]:
    return {IMAGE: np.array([*tables], str), CONDITION: np.array([(conditions or {}).get(n, "") for n in tables], str)}


def _statistic(name: str, values: Array) -> float:
    values = values[np.isfinite(values)]
    return float(STATISTICS[name](values)) if len(values) or name == "total" else math.nan  # type: ignore[operator]


@cache
def _student(freedom: int) -> float:
    """The two-sided critical value of Student's t. With t = √ν tan θ, the density of θ is cos θ to the power ν - 1."""
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 2**14)  # Nothing is left beyond 12 deviations.
    shares = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * shares[-1], shares, angles))
