"""The parameters of the Contour workspace."""

from typing import Any

from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, slider, switch
from limner_app.state.workspaces.contour.examples import example_names
from limner_app.state.workspaces.declaration import Workspace


def uses_prior(settings: Any, scene: Scene) -> bool:
    return "prior" in scene.files and settings.mode not in ("bhattacharyya", "misclassification")


def _learns(settings: Any, scene: Scene) -> bool:
    return uses_prior(settings, scene) and settings.mode != "template"


def is_level_set(settings: Any, _: Scene) -> bool:
    return (settings.scheme or ("level set" if settings.mode == "paper" else "cuts")) == "level set"


def _weight(label: str, doc: str, **control: Any) -> Any:
    return slider(label, 1.0, (0, 5), doc, step=0.05, unit="×", **control)


class ContourParameters(Workspace):
    smoothness = _weight(
        "Smoothness μ", "Higher gives a shorter, rounder outline. Lower follows fine detail and noise."
    )
    prior_weight = _weight(
        "Prior weight λ", "Higher holds the inside closer to the examples' colours.", when=uses_prior
    )
    mode = choice(
        "Model",
        {
            "Default": "default",
            "The paper's, as written": "paper",
            "Bhattacharyya alone": "bhattacharyya",
            "Misclassification probability": "misclassification",
            "One fixed template": "template",
        },
        "The energy that the outline lowers. The last three are what the paper compares itself with.",
    )
    template = choice(
        "Template",
        {"First": 0},
        "The one example that the inside must resemble.",
        offer=lambda scene: {name: index for index, name in enumerate(example_names(scene))},
        when=lambda settings, scene: settings.mode == "template" and "prior" in scene.files,
    )
    k = slider(
        "Eigen-distributions k",
        4,
        (0, 10),
        "How many ways the prior may bend away from the examples' mean. More suits varied objects.",
        step=1,
        advanced=True,
        when=_learns,
    )
    constraint_weight = _weight(
        "Constraint weight ν", "Higher keeps the prior nearer to one of the examples.", advanced=True, when=_learns
    )
    evidence_weight = _weight(
        "Evidence weight ρ",
        "Higher trusts more where the examples' objects differ from their backgrounds.",
        advanced=True,
        when=lambda settings, scene: uses_prior(settings, scene) and not is_level_set(settings, scene),
    )
    edge_weight = slider(
        "Pull of edges",
        1.0,
        (0, 1),
        "At 1 the outline is drawn to edges. At 0 only its length counts.",
        step=0.05,
        advanced=True,
    )
    colour = switch(
        "Use colour",
        True,
        "Off, only brightness counts, as in the paper.",
        advanced=True,
        when=lambda _, scene: scene.channel_axis is not None,
    )
    scheme = choice(
        "Scheme",
        {"The model's own": None, "Cuts": "cuts", "Level set": "level set"},
        "Cuts take large steps. The level set moves less than a pixel at a time, and has a φ layer.",
        advanced=True,
    )
    time_step = slider(
        "Time step Δt",
        0.45,
        (0.05, 1),
        "Higher moves the level set faster, and less steadily.",
        step=0.05,
        advanced=True,
        when=is_level_set,
    )
    max_iterations = slider(
        "Most iterations", 1000, (10, 3000), "It stops here if it is still moving.", step=10, advanced=True
    )
    component = choice(
        "Plotted component",
        {"First": 0},
        "The colour component whose densities are plotted.",
        advanced=True,
        offer=lambda _: {"Lightness": 0, "Green to red": 1, "Blue to yellow": 2},
        when=lambda settings, scene: scene.channel_axis is not None and settings.colour,
    )
