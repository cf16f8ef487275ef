"""The parameters of the Seeds workspace."""

from typing import Any

import limner
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, slider, switch
from limner_app.state.workspaces.declaration import Workspace


def _is_walker(settings: Any, _: Scene) -> bool:
    return settings.algorithm == "walker"


def _is_enhanced(settings: Any, _: Any = None) -> bool:
    return not settings.published


def _is_published(settings: Any, _: Scene) -> bool:
    return settings.published


def _has_prior(settings: Any, scene: Scene) -> bool:
    return _is_walker(settings, scene) and _is_enhanced(settings)


def uses_prior(settings: Any, scene: Scene) -> bool:
    """Whether the enhanced prior is at work, without which there are neither single clicks nor classes."""
    return _has_prior(settings, scene) and settings.prior > 0


def _neighbourhoods(scene: Scene) -> dict[str, int | None]:
    first, *others = limner.walker.CONNECTIVITIES[scene.ndim]
    return {f"{first} neighbours": None} | {f"{count} neighbours": count for count in others}


class SeedsParameters(Workspace):
    """The two variants weigh edges on different scales, so each has its own β, weighting function and prior."""

    published_beta = slider(
        "Edge sensitivity β",
        90.0,
        (1, 10_000),
        "Higher stops the walker at fainter edges. It applies to intensities that run from 0 to 1.",
        log=True,
        when=_is_published,
    )
    published_weights = choice(
        "Edge weights",
        {"Gaussian": "gaussian", "Reciprocal": "reciprocal"},
        "exp(−β d²) or 1 / (1 + β d²), where d is the difference between two neighbours.",
        when=_is_published,
    )
    published_prior = slider(
        "Intensity prior",
        0.0,
        (0, 10),
        "Above 0, pixels are drawn to the class whose seeds have their value, even in objects that hold no seed.",
        step=0.1,
        when=lambda settings, scene: _is_walker(settings, scene) and settings.published,
    )
    prior = slider(
        "Prior",
        1.0,
        (0, 10),
        "Higher lets pixels join the class whose seeds they look like. At 0 only edges and nearness count.",
        step=0.1,
        when=_has_prior,
    )
    beta = slider(
        "Edge sensitivity β",
        None,
        (0.1, 10_000),
        "Higher stops the walker at fainter edges. Lower gives smoother outlines, nearer to midway between the seeds.",
        log=True,
        when=_is_enhanced,
        offer=lambda scene: (
            (0.3, 30) if scene.step.parameters.get("weights", "adaptive") == "adaptive" else (1, 10_000)
        ),
    )
    unseeded = switch(
        "Find similar objects too",
        False,
        "A classifier learns the colour and texture of each class, and finds it everywhere.",
        when=lambda settings, scene: uses_prior(settings, scene) and "colours" not in scene.step.files,
    )
    algorithm = choice(
        "Method",
        {"Random walker": "walker", "Minimum cut": "cut", "Shortest paths": "paths", "Eigenvectors": "eigenvectors"},
        "The walker's relatives, for comparing. The minimum cut and the eigenvectors run on a reduced copy.",
        advanced=True,
    )
    eigenvectors = slider(
        "Eigenvectors K",
        40,
        (2, 100),
        "More eigenvectors come closer to the exact answer.",
        step=1,
        advanced=True,
        when=lambda settings, _: settings.algorithm == "eigenvectors",
    )
    weights = choice(
        "Edge weights",
        {"Adaptive": "adaptive", "Gaussian": "gaussian", "Reciprocal": "reciprocal"},
        "Adaptive weights scale themselves to the image's contrast and noise. The other two are the slides'.",
        advanced=True,
        when=_is_enhanced,
    )
    connectivity = choice(
        "Connectivity",
        {"Nearest": None},
        "More neighbours give less blocky outlines, and take longer.",
        advanced=_is_enhanced,
        offer=_neighbourhoods,
    )
    smoothing = slider(
        "Smoothing",
        None,
        (0, 6),
        "Blur before edges are weighed. Raise it for noisy images, and lower it for fine detail.",
        step=0.1,
        unit="px",
        advanced=True,
        when=_is_enhanced,
    )
    walkers = slider(
        "Simulated walkers",
        0,
        (0, 1000),
        "Above 0, a click with the select tool releases this many. They ignore the prior.",
        step=50,
        advanced=True,
        when=_is_walker,
    )
    background = slider(
        "Background label",
        None,
        (0, None),
        "Which value in a file of seeds is the background; at 0 none is. Auto takes 2, or failing that the frame's.",
        step=1,
        offer=lambda _: (0, 9),
        when=lambda settings, scene: settings.background is not None or not scene.classes.numbers,
        advanced=True,
    )
