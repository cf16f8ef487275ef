from xml.etree import ElementTree

import numpy as np
import pytest

from limner import InputError
from limner.io import write_plot
from limner.measure import (
    Rule,
    add_ratios,
    apply_rules,
    keep_objects,
    pool_objects,
    summarise_conditions,
    summarise_images,
)
from limner.measure.rules import rule_classes
from limner.table import Table
from peers import scipy


def objects(values, **more):
    return Table({"label": np.arange(1, len(values) + 1), "mean": np.array(values, float), **more})


def test_the_two_sides_of_a_threshold_share_out_every_measured_object(rng):
    table = objects([*rng.integers(0, 6, 50), np.nan])
    above, below = (apply_rules(table, [Rule("mean", side, 3)])["label"] for side in (">=", "<"))
    assert sorted([*above, *below]) == list(range(1, 51))
    assert set(np.unique(keep_objects(np.arange(52)[None], table.take(above - 1)))) == {0, *above}


def test_classes_join_and_an_object_with_no_value_is_neither_positive_nor_negative():
    table = objects([1, 5, np.nan, 7], **{"class": np.array(["a", "a", "b", "b"]), "area": np.array([2, 0, 1, 1])})
    rules = [Rule("mean", ">=", 5, "positive"), Rule("mean / area", "<", 1, "dim")]
    ruled = apply_rules(add_ratios(table, [("mean", "area")]), rules)
    assert ruled["class"].tolist() == [
        "a, negative, dim",
        "a, positive, unmeasured",
        "b, unmeasured, unmeasured",
        "b, positive, not dim",
    ]
    assert rule_classes(rules, ["a", "b"])[2::3] == ["a, negative, dim", "b, positive, not dim"]
    assert summarise_images({"x": ruled}, rules=rules)["% positive"] == pytest.approx([200 / 3])


def test_bad_rules_are_refused():
    for make, cause in (
        (lambda: Rule("mean", ">", 1), "side"),
        (lambda: Rule("mean", "<", np.nan), "finite"),
        (lambda: Rule("mean", "<", 1, "class"), "cannot be called"),
        (lambda: apply_rules(objects([1]), [Rule("mean", "<", 1, "mean")]), "has a column"),
        (lambda: apply_rules(objects([1]), [Rule("area (µm²)", "<", 1)]), "which these objects lack"),
        (lambda: summarise_images({"a": objects([1])}, rules=[Rule("mean", "<", 1, "b")]), "apply_rules"),
    ):
        with pytest.raises(InputError, match=cause):
            make()


def test_an_image_is_one_replicate_however_many_objects_it_has():
    tables = {"many": objects([10] * 1000), "few": objects([1, 2, 9]), "none": objects([]), "other": objects([5])}
    conditions = {"many": "drug", "few": "drug", "none": "drug", "other": "control"}
    images = summarise_images(tables, conditions=conditions)
    rows = {(row["measurement"], row["condition"]): row for row in summarise_conditions(images).rows()}
    assert (rows["mean of mean", "drug"]["images"], rows["mean of mean", "drug"]["mean"]) == (2, 7)
    assert rows["objects", "drug"]["images"] == 3 and np.isnan(rows["objects", "control"]["ci_low"])
    assert summarise_images(tables, statistic="median")["median of mean"][1] == 2
    pooled = pool_objects(tables, conditions=conditions)
    assert list(pooled.columns) == ["image", "condition", "label", "class", "mean"]
    assert pooled["image"][-2:].tolist() == ["few", "other"] and pooled["condition"][-1] == "control"


@pytest.mark.parametrize("count", [2, 3, 7, 60, 5000])
def test_intervals_against_scipy(rng, reference, count):
    values = rng.normal(3, 2, count)
    row = next(summarise_conditions(Table({"condition": np.full(count, "a"), "x": values})).rows())
    expected = reference(lambda: scipy.stats.ttest_1samp(values, 0).confidence_interval())
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(expected, rel=1e-5)


def test_the_plot_holds_each_image_and_the_extreme_objects_and_names_stay_text(rng):
    name = '<b a="1">&\x01'
    tables = {name: objects([*rng.random(5000), 99]), "b": objects([0.2]), "empty": objects([])}
    images = summarise_images(tables, conditions={name: name})
    root = ElementTree.fromstring(write_plot(images, "mean of mean", pool_objects(tables), width=800))
    dots = [(dot.get("data-image"), dot.get("data-object")) for dot in root.iterfind(".//{*}circle")]
    assert root.get("width") == "800" and len(dots) == 3002
    assert {("0", None), ("1", None), ("0", "5001")} <= set(dots)
    assert {'<b a="1">& ', "n = 1 image"} <= {text.text for text in root.iterfind(".//{*}text")}
