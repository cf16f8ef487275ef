"""A step's gates in its plan. They act on the table of its objects, so that no threshold segments anything again."""

from dataclasses import replace

import numpy as np

from limner.arrays import Array
from limner.measure import add_ratios, apply_rules
from limner.measure.rules import rule_classes
from limner.measure.summaries import percent, percent_name
from limner.objects import Classes, ObjectClass
from limner.objects.classes import LONGEST_NAME
from limner.objects.naming import classes_of
from limner.table import Table
from limner_app.state.display.classes import ClassRegions, classified_objects
from limner_app.state.display.colours import label_colour
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import Document
from limner_app.state.project.gates import CLASSIFY, Gate, ratios_of, rules_of
from limner_app.state.workspaces.declaration import Layer, Recipe

CLASSIFIED = "Classified"
_UNMEASURED = "#999999"


def without_gates(document: Document) -> Document:
    """`document` without the gates of the step that is showing. Those of earlier steps decide what that is given."""
    key = document.workspace
    return document.with_step(key, gates=()) if document.step(key).gates else document


def gated(table: Table, gates: tuple[Gate, ...]) -> Table:
    """The value of `gated_node`, for a table that is at hand."""
    return apply_rules(add_ratios(table, ratios_of(gates)), rules_of(gates))


def gated_node(table: Node, gates: tuple[Gate, ...]) -> Node:
    table = call("table", add_ratios, table, ratios) if (ratios := ratios_of(gates)) else table
    return call("table", apply_rules, table, rules) if (rules := rules_of(gates)) else table


def gate_figures(table: Table, gates: tuple[Gate, ...]) -> dict[str, float]:
    """The percentage and the number of the objects that each classification calls by its name."""
    figures: dict[str, float] = {}
    for name in (gate.name for gate in gates if gate.use == CLASSIFY):
        figures |= {percent_name(name): percent(table[name]), f"Objects, {name}": int(np.nansum(table[name]))}
    return figures


def class_colours(classes: Classes, gates: tuple[Gate, ...], met: set[str]) -> dict[str, str]:
    """Each class that an object can have under `gates`, and then any other that was `met`, with its colour."""
    named = {each.name: each.colour for each in classes.listed()}
    if any(gate.use == CLASSIFY for gate in gates):
        earlier = [*named] if any(name.startswith(f"{each}, ") for name in met for each in named) else []
        named = {name: label_colour(n) for n, name in enumerate(rule_classes(rules_of(gates), earlier), 1)}
    unnamed = {classes[number].name: classes[number].colour for number in range(1, 256)} if met - {*named} else {}
    return named | {name: unnamed.get(name, _UNMEASURED) for name in sorted(met - {*named})}


def with_classifications(recipe: Recipe, scene: Scene) -> Recipe:
    """`recipe` with a first layer and figures for the gates that classify, if there are any."""
    gates, objects = scene.step.gates, recipe.products.mask
    if not (scene.table and objects and any(gate.use == CLASSIFY for gate in gates)):
        return recipe
    layer = Layer(view(_classified, objects, scene.table, scene.classes, gates))
    count = next(n for n, node in enumerate(recipe.readings.figures, 1) if node.name == "count")
    figures = (
        *recipe.readings.figures[:count],
        view(gate_figures, scene.table, gates),
        *recipe.readings.figures[count:],
    )
    return replace(
        recipe,
        drawing=replace(recipe.drawing, layers={CLASSIFIED: layer, **recipe.drawing.layers}),
        readings=replace(recipe.readings, figures=figures),
    )


def _classified(objects: Array, table: Table, classes: Classes, gates: tuple[Gate, ...]) -> ClassRegions:
    names = classes_of(table).tolist()
    colours = class_colours(classes, gates, {*names})
    kinds = {name: ObjectClass(n % 255 + 1, name[:LONGEST_NAME], colours[name]) for n, name in enumerate(colours)}
    by_object = dict(zip(table.first.tolist(), map(kinds.__getitem__, names), strict=True))
    return classified_objects(objects, by_object)
