"""Every control that a workspace shows changes what it draws, plots, reports or exports."""

import dataclasses

import numpy as np
import pytest
from skimage import data

from limner import InputError
from limner.strokes import Stroke
from limner_app.state.editing.sweeps import sweep_values
from limner_app.state.engine.graph import Results
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.planning import plan
from limner_app.state.workspaces import WORKSPACES

FOCUS = Focus(probe=(20, 25))


def differ(one, other):
    if dataclasses.is_dataclass(one) and type(one) is type(other):
        one, other = (tuple(vars(each).values()) for each in (one, other))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) != len(other) or any(map(differ, one, other))
    if isinstance(one, np.ndarray):
        return not np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    return repr(one) != repr(other)


def shown(planned):
    """The nodes of all that the user can see or save, without the automatic values, which only echo the controls."""
    recipe = planned.recipe
    outputs = (output.node for output in recipe.products.outputs.values())
    layers = (layer.node for layer in recipe.drawing.layers.values())
    return [*outputs, *recipe.readings.figures, *recipe.readings.charts, *layers]


def visible(planned):
    return [name for name in planned.workspace.controls() if planned.workspace.applies(name, planned.scene)]


def trials(planned, name, results):
    is_field = planned.workspace.controls()[name].kind == "field"
    values = [3.0, 200.0] if is_field else sweep_values(planned, name)[0]
    for value in (values[-1], *values[:-1]):
        yield plan(
            planned.document.with_entries(planned.workspace.key, "parameters", {name: value}), results.value, FOCUS
        )


def changes(before, after, results):
    old, new = shown(before), shown(after)
    try:
        pairs = zip(old, new, strict=False)
        return bool(new) and any(a is not b and differ(results.value(a), results.value(b)) for a, b in pairs)
    except InputError:
        return False


@pytest.fixture
def furnished(desk, as_file, spots):
    """A document that gives each control something to act on: colour, noise, strokes, examples and a truth."""
    mask = spots()[1] | np.roll(spots()[1], (14, 12), (0, 1))
    texture = data.chelsea()[100:160, 150:240] * 0.5
    image = (
        texture
        + 90 * mask[..., None] * np.array([1, 0.8, 0.5])
        + np.random.default_rng(0).normal(10, 14, texture.shape)
    )
    for seed in range(3):
        desk.open(
            as_file(f"{seed}.png", np.roll(image, 9 * seed, 1).clip(0, 255) * (1 - 0.15 * seed)), workspace="contour"
        )
        desk.do(desk.bench.act, "Add as example")
    desk.open(as_file("spots.png", image.clip(0, 255)))
    desk.do(desk.bench.load, "truth", as_file("truth.png", mask))
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 22), (22, 28)]), "seeds")
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (56, 22), (4, 4), (4, 85)]), "seeds")
    return desk.session.document


def idle_controls(document, key, published, only=None):
    """The visible controls that change nothing. One that only another reveals is tried where it does."""
    results = Results()
    document = dataclasses.replace(document, workspace=key).with_entries(key, "parameters", {"published": published})
    first = plan(document, results.value, FOCUS)
    other = plan(document.with_entries(key, "parameters", {"published": not published}), results.value, FOCUS)
    assert changes(first, other, results)
    places = dict.fromkeys(visible(first), first)
    for name in visible(first):
        for trial in trials(first, name, results):
            places = dict.fromkeys(visible(trial) if shown(trial) else (), trial) | places
    tried = ((name, places[name]) for name in only or places)
    return [name for name, at in tried if not any(changes(at, each, results) for each in trials(at, name, results))]


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("key", [key for key, workspace in WORKSPACES.items() if workspace.variants])
def test_every_visible_control_has_an_effect(furnished, desk, key, published):
    """What has no work to do on the photograph must act on a noisy mask."""
    if idle := idle_controls(furnished, key, published):
        assert not idle_controls(desk.do(desk.bench.samples.document, "discs"), key, published, idle)
