"""The parameters of the Seeds workspace."""

from typing import Any

import limner
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, slider, switch
from limner_app.state.workspaces.declaration import Workspace


def _is_walker(settings: Any, _: Scene) -> bool:
    return settings.algorithm == "walker"


def _neighbourhoods(scene: Scene) -> dict[str, int | None]:
    first, *others = limner.walker.CONNECTIVITIES[scene.ndim]
    return {f"{first} neighbours": None} | {f"{count} neighbours": count for count in others}


class SeedsParameters(Workspace):
    prior = slider(
        "Colour prior",
        1.0,
        (0, 10),
        "Higher lets pixels join the label whose seeds they look like. At 0 only edges and nearness count.",
        step=0.1,
        when=_is_walker,
    )
    beta = slider(
        "Edge sensitivity β",
        None,
        (0.1, 10_000),
        "Higher stops the walker at fainter edges. Lower gives smoother outlines, nearer to midway between the seeds.",
        log=True,
        offer=lambda scene: (
            (0.3, 30) if scene.step.parameters.get("weights", "adaptive") == "adaptive" else (1, 10_000)
        ),
    )
    unseeded = switch(
        "Find similar objects too",
        False,
        "Also label objects that hold no seed but look like a seeded one.",
        when=lambda settings, scene: _is_walker(settings, scene) and settings.prior > 0,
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
        "Adaptive weights scale themselves to the image's contrast and noise. The other two are the textbook's.",
        advanced=True,
    )
    connectivity = choice(
        "Connectivity",
        {"Nearest": None},
        "More neighbours give less blocky outlines, and take longer.",
        advanced=True,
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
    )
    walkers = slider(
        "Simulated walkers",
        0,
        (0, 1000),
        "Above 0, a click with the select tool releases this many. They ignore the colour prior.",
        step=50,
        advanced=True,
        when=_is_walker,
    )
    background = slider(
        "Background label",
        None,
        (0, None),
        "It is left out of measurements and scores; at 0 none is. Auto takes label 2, or failing that the frame's.",
        step=1,
        offer=lambda _: (0, 9),
        advanced=True,
    )
