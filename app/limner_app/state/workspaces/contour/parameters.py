"""The parameters of the Contour workspace."""

from collections.abc import Mapping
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
    return settings.published or settings.scheme == "level set"


def has_evidence(settings: Any, scene: Scene) -> bool:
    return not is_level_set(settings, scene) and settings.mode in ("default", "template")


def uses_colour(settings: Any, scene: Scene) -> bool:
    return scene.channel_axis is not None and (settings.published_colour if settings.published else settings.colour)


def _unless_published(settings: Any) -> bool:
    return not settings.published


def _weight(label: str, doc: str, **control: Any) -> Any:
    return slider(label, 1.0, (0, 5), doc, step=0.05, unit="×", **control)


class ContourParameters(Workspace):
    smoothness = _weight(
        "Smoothness μ", "Higher gives a shorter, rounder outline. Lower follows fine detail and noise."
    )
    prior_weight = _weight(
        "Prior weight λ", "Higher holds the inside closer to the examples' objects.", when=uses_prior
    )
    mode = choice(
        "Model",
        {
            "The full model": "default",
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
        advanced=_unless_published,
        when=_learns,
    )
    constraint_weight = _weight(
        "Constraint weight ν", "Higher keeps the prior nearer to one of the examples.", advanced=True, when=_learns
    )
    evidence_weight = _weight(
        "Evidence weight ρ",
        "Higher trusts single pixels more, and the densities less.",
        advanced=True,
        when=has_evidence,
    )
    edge_weight = slider(
        "Pull of edges",
        1.0,
        (0, 1),
        "At 1 the outline is drawn to edges. At 0 only its length counts.",
        step=0.05,
        advanced=True,
        when=lambda settings, scene: not is_level_set(settings, scene),
    )
    colour = switch(
        "Use colour",
        True,
        "Off, only brightness counts.",
        advanced=True,
        when=lambda settings, scene: scene.channel_axis is not None and not settings.published,
    )
    published_colour = switch(
        "Use colour",
        False,
        "The paper uses brightness alone. On, the same model runs on colours.",
        advanced=True,
        when=lambda settings, scene: scene.channel_axis is not None and settings.published,
    )
    scheme = choice(
        "Solver",
        {"Cuts": "cuts", "Level set": "level set"},
        "Cuts take large steps. The level set moves less than a pixel at a time, and has a φ layer.",
        advanced=True,
        when=lambda settings, _: not settings.published,
    )
    time_step = slider(
        "Time step Δt",
        0.45,
        (0.05, 1),
        "Higher moves the level set faster, and less steadily.",
        step=0.05,
        advanced=_unless_published,
        when=is_level_set,
    )
    max_iterations = slider(
        "Most iterations", 1000, (1, 3000), "It stops here if it is still moving.", step=1, advanced=True
    )
    component = choice(
        "Plotted component",
        {"First": 0},
        "The colour component whose densities are plotted.",
        advanced=True,
        offer=lambda _: {"Brightness": 0, "Red − blue": 1, "Green − magenta": 2},
        when=uses_colour,
    )

    @classmethod
    def upgraded(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """The first release had the paper's model as a mode, in colour, and let each mode choose its solver."""
        values = dict(values)
        if values.get("mode") == "paper":
            values |= {"published": True, "mode": "default", "published_colour": values.get("colour", True)}
        if values.get("scheme", "cuts") is None:
            values["scheme"] = "cuts"
        return values
