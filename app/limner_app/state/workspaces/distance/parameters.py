"""The parameters of the Distance workspace, stage by stage."""

from collections.abc import Callable
from typing import Any

from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, field, slider, switch
from limner_app.state.workspaces.declaration import Workspace

RIVALS = {
    "Plain EDT": "edt",
    "Opening + EDT": "opening",
    "Closing + EDT": "closing",
    "k-distance": "k-distance",
    "Thresholded density": "threshold",
    "Fuzzy distance": "fuzzy",
}
_KERNELS = ("triweight", "uniform", "triangular", "epanechnikov", "biweight", "tricube", "cosine")


def thresholds(settings: Any, scene: Scene) -> bool:
    """Whether the mask comes from thresholding the image."""
    return not (scene.mask or scene.source.points or settings.coverage == "given")


def _under(coverage: str) -> dict[str, Any]:
    return {"advanced": True, "when": lambda settings, _: settings.coverage == coverage}


def _against(*rivals: str) -> Callable[[Any, Scene], bool]:
    return lambda settings, _: settings.rival in rivals


_IMAGE: dict[str, Any] = {"advanced": True, "when": thresholds}


class DistanceParameters(Workspace):
    split = slider("Split", 0.5, (0, 1), "Higher parts objects at slighter necks. Lower merges them.", step=0.01)
    threshold = slider(
        "Threshold",
        None,
        (None, None),
        "How far above the background an object must be. Lower it to find fainter objects.",
        offer=lambda scene: (0, scene.span),
        when=thresholds,
    )
    min_size = slider(
        "Smallest object",
        None,
        (0, None),
        "Objects with fewer pixels are dropped.",
        step=1,
        unit="px²",
        offer=lambda _: (0, 1000),
    )
    coverage = choice(
        "Coverage",
        {"Automatic": "automatic", "Uniform": "uniform", "Kernel density": "kernel", "The image itself": "given"},
        "How each pixel gets its probability of belonging to an object. Kernel density is the paper's.",
    )

    polarity = choice(
        "Objects are",
        {"Automatic": None, "Bright on dark": "bright", "Dark on bright": "dark"},
        "Set this if the background was taken for the objects.",
        **_IMAGE,
    )
    smoothing = slider(
        "Smoothing", None, (0, 8), "Blur before the threshold. Raise it for noise.", step=0.1, unit="px", **_IMAGE
    )
    flatten = slider(
        "Background scale",
        None,
        (0, 2000),
        "Shading broader than this is removed. Keep it above the objects' size; 0 removes none.",
        unit="px",
        offer=lambda scene: (0, min(2000, max(scene.source.shape))),
        **_IMAGE,
    )
    adaptive = switch(
        "Follow each object's brightness", True, "Off, one threshold outlines bright and faint objects alike.", **_IMAGE
    )
    max_size = field(
        "Largest object", None, (1, 1e9), "Objects with more pixels are dropped.", unit="px²", advanced=True
    )
    keep_border = switch(
        "Keep objects on the border", True, "Off drops the objects that the frame cuts.", advanced=True
    )

    salt = slider(
        "Salt", None, (0, 0.8), "The share of the background that is set by mistake.", step=0.005, **_under("automatic")
    )
    pepper = slider(
        "Pepper", None, (0, 0.99), "The share of the objects that is missing.", step=0.005, **_under("automatic")
    )
    blur = slider(
        "Coverage smoothing",
        None,
        (0, 10),
        "Higher removes more noise, and thinner objects with it.",
        step=0.1,
        unit="px",
        **_under("automatic"),
    )
    rho = slider(
        "Trust ρ", 0.75, (0.01, 1), "The probability that a set pixel is real.", step=0.01, **_under("uniform")
    )
    kernel = choice(
        "Kernel",
        {name.capitalize(): name for name in _KERNELS},
        "How the weight of neighbours falls with distance.",
        **_under("kernel"),
    )
    radius = slider(
        "Kernel radius", 9.0, (1, 20), "Higher averages more neighbours.", step=0.5, unit="px", **_under("kernel")
    )
    crossover = slider(
        "Crossover", 0.315, (0, 1), "The density that gives a coverage of one half.", step=0.005, **_under("kernel")
    )
    width = slider("Width", 0.13, (0.01, 1), "Higher makes the threshold softer.", step=0.01, **_under("kernel"))
    steepness = slider("Steepness", 2.15, (1, 8), "Higher bends the ramp into a step.", step=0.05, **_under("kernel"))
    p_min = slider("Least coverage", 0.05, (0, 0.5), "Anything lower counts as 0.", step=0.01, **_under("kernel"))
    normalise = switch("Normalise the density", False, "Stretch it to run from 0 to 1 first.", **_under("kernel"))
    within_mask = switch("Only within the mask", False, "Unset pixels keep a coverage of 0.", **_under("kernel"))

    inside = switch(
        "Measure inside objects", False, "Distances to the background, rather than to the objects.", advanced=True
    )
    p_max = slider(
        "Mass p_max",
        0.95,
        (0.5, 1),
        "Higher brings the two bounds together, and takes longer. At 1 the transform is exact.",
        step=0.005,
        advanced=True,
    )
    d_max = field(
        "Greatest distance", None, (1e-6, 1e12), "Distances stop here. Empty is the image's diagonal.", advanced=True
    )
    samples = slider(
        "Monte Carlo samples", 16, (2, 256), "Four times as many halve the margin of error.", step=1, advanced=True
    )
    rival = choice("Rival", RIVALS, "The other transform among the layers, to compare with the SDT.", advanced=True)
    rival_radius = slider(
        "Rival's radius",
        1.5,
        (1, 8),
        "Higher removes larger specks, or fills larger holes.",
        step=0.5,
        unit="px",
        advanced=True,
        when=_against("opening", "closing"),
    )
    k = slider(
        "Neighbours k", 6, (1, 30), "Higher ignores more strays.", step=1, advanced=True, when=_against("k-distance")
    )
