"""The parameters of the Distance workspace, stage by stage, and when each has an effect."""

from collections.abc import Callable, Mapping
from typing import Any

import limner
from limner_app.state.engine.graph import view
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, field, slider, switch
from limner_app.state.workspaces.declaration import Workspace

BASELINES = {
    "Plain EDT": "edt",
    "Opening + EDT": "opening",
    "Closing + EDT": "closing",
    "k-distance": "k-distance",
    "Thresholded density": "threshold",
    "Fuzzy distance": "fuzzy",
}
THRESHOLDING = ("polarity", "smoothing", "flatten", "threshold", "adaptive")
_NOISE = ("salt", "pepper", "blur")
_KERNELS = ("triweight", "uniform", "triangular", "epanechnikov", "biweight", "tricube", "cosine")
When = Callable[[Any, Scene], object]


def evidence(settings: Any, scene: Scene) -> str:
    """Where the objects come from: "given" probabilities, "points", another workspace's "mask", an image that is
    "binary" already, a "threshold" or the "network"."""
    if settings.given or scene.coverage:
        return "given"
    if scene.mask or scene.source.points:
        return "mask" if scene.mask else "points"
    if settings.route == "network" and "image" not in scene.step.sources and _is_binary(scene):
        return "binary"
    return "threshold" if settings.published else settings.route


def _is_binary(scene: Scene) -> bool:
    return scene.know(view(limner.distance.checks.is_binary, scene.source.image))


def _from(*sources: str) -> When:
    return lambda settings, scene: evidence(settings, scene) in sources


def _enhanced(*sources: str) -> When:
    return lambda settings, scene: not settings.published and (not sources or evidence(settings, scene) in sources)


def _model(*models: str) -> When:
    return lambda settings, scene: (
        settings.published and settings.model in models and evidence(settings, scene) != "given"
    )


def _has_p_min(settings: Any, scene: Scene) -> bool:
    return settings.published and (settings.model == "kernel" or evidence(settings, scene) == "given")


def _published(settings: Any, _: Scene) -> bool:
    return settings.published


def _against(*baselines: str) -> When:
    return lambda settings, _: settings.rival in baselines


_THRESHOLD: dict[str, Any] = {"advanced": True, "when": _from("threshold")}
_CLEANING: dict[str, Any] = {"advanced": True, "when": _enhanced("mask", "points", "binary", "threshold")}
_KERNEL: dict[str, Any] = {"advanced": True, "when": _model("kernel")}
_WATERSHED: dict[str, Any] = {"advanced": True, "when": _published}


class DistanceParameters(Workspace):
    route = choice(
        "Find objects by",
        {"Network": "network", "Threshold": "threshold"},
        "A small network finds compact objects, such as nuclei and colonies. A threshold suits any other shape.",
        when=_enhanced("network", "threshold"),
    )
    sensitivity = slider(
        "Sensitivity",
        0.5,
        (0, 1),
        "Higher gains faint objects. Lower loses false ones.",
        step=0.01,
        when=_from("network"),
    )
    threshold = slider(
        "Threshold",
        None,
        (None, None),
        "How far above the background an object must be. Lower it to find fainter objects.",
        offer=lambda scene: (0, scene.span),
        when=_from("threshold"),
    )
    split = slider(
        "Split",
        0.5,
        (0, 1),
        "Higher parts objects at slighter dips in their depth. At 0 all that touch are one.",
        step=0.01,
        when=_enhanced(),
    )
    diameter = slider(
        "Object diameter",
        None,
        (2, 2000),
        "The size at which the network looks. Raise it if objects fall into pieces.",
        unit="px",
        log=True,
        offer=lambda _: (3, 300),
        when=_from("network"),
    )
    depth_radius = slider(
        "Watershed radius",
        2.5,
        (1, 20),
        "The kernel's radius for the background, whose SDT is the depth. Higher ignores larger dents and holes.",
        step=0.5,
        unit="px",
        when=_published,
    )
    radius = slider(
        "Kernel radius",
        9.0,
        (1, 20),
        "For the distance map. Higher averages more neighbours.",
        step=0.5,
        unit="px",
        when=_model("kernel"),
    )
    crossover = slider(
        "Crossover",
        0.315,
        (0, 1),
        "For the distance map: the density that gives a coverage of one half.",
        step=0.005,
        when=_model("kernel"),
    )
    rho = slider(
        "Trust ρ", 0.75, (0.01, 1), "The probability that a set pixel is real.", step=0.01, when=_model("uniform")
    )

    min_size = slider(
        "Smallest object",
        None,
        (0, None),
        "Objects with fewer pixels are dropped.",
        step=1,
        unit="px²",
        offer=lambda _: (0, 1000),
        advanced=True,
    )
    max_size = field(
        "Largest object", None, (1, 1e9), "Objects with more pixels are dropped.", unit="px²", advanced=True
    )
    keep_border = switch(
        "Keep objects on the border", True, "Off drops the objects that the frame cuts.", advanced=True
    )
    given = switch(
        "The image is a probability map",
        False,
        "Take its values for the coverage.",
        advanced=True,
        when=lambda settings, scene: not scene.coverage and (settings.given or scene.channel_axis is None),
    )

    polarity = choice(
        "Objects are",
        {"Automatic": None, "Bright on dark": "bright", "Dark on bright": "dark"},
        "Set this if the background was taken for the objects.",
        advanced=True,
        when=_from("threshold", "binary"),
    )
    smoothing = slider(
        "Smoothing", None, (0, 8), "Blur before the threshold. Raise it for noise.", step=0.1, unit="px", **_THRESHOLD
    )
    flatten = slider(
        "Background scale",
        None,
        (0, 2000),
        "Shading broader than this is removed. Keep it above the objects' size; 0 removes none.",
        unit="px",
        offer=lambda scene: (0, min(2000, max(scene.source.shape))),
        **_THRESHOLD,
    )
    adaptive = switch(
        "Follow each object's brightness",
        True,
        "Off, one threshold outlines bright and faint objects alike.",
        **_THRESHOLD,
    )

    salt = slider(
        "Salt", None, (0, 0.8), "The share of the background that is set by mistake.", step=0.005, **_CLEANING
    )
    pepper = slider("Pepper", None, (0, 0.99), "The share of the objects that is missing.", step=0.005, **_CLEANING)
    blur = slider(
        "Coverage smoothing",
        None,
        (0, 10),
        "Higher removes more noise, and thinner objects with it.",
        step=0.1,
        unit="px",
        **_CLEANING,
    )

    model = choice(
        "Coverage model",
        {"Kernel density": "kernel", "Uniform": "uniform"},
        "How each pixel of the mask gets its probability, for the distance map.",
        advanced=True,
        when=_model("kernel", "uniform"),
    )
    kernel = choice(
        "Kernel",
        {name.capitalize(): name for name in _KERNELS},
        "How the weight of neighbours falls with distance.",
        **_KERNEL,
    )
    width = slider("Width", 0.13, (0.01, 1), "Higher makes the threshold softer.", step=0.01, **_KERNEL)
    steepness = slider("Steepness", 2.15, (1, 8), "Higher bends the ramp into a step.", step=0.05, **_KERNEL)
    p_min = slider(
        "Least coverage", 0.05, (0, 0.5), "Anything lower counts as 0.", step=0.01, advanced=True, when=_has_p_min
    )
    normalise = switch("Normalise the density", False, "Stretch it to run from 0 to 1 first.", **_KERNEL)
    within_mask = switch("Only within the mask", False, "Unset pixels keep a coverage of 0.", **_KERNEL)
    split_cleaned = switch(
        "Clean before the watershed",
        False,
        "Split the pixels whose coverage is above one half. The paper splits the mask itself, specks and all.",
        **_KERNEL,
    )
    depth_crossover = slider(
        "Watershed crossover", 0.35, (0, 1), "Higher ignores more of the background's specks.", step=0.005, **_WATERSHED
    )
    depth_width = slider("Watershed width", 0.5, (0.01, 1), "Higher gives a smoother depth.", step=0.01, **_WATERSHED)
    depth_steepness = slider(
        "Watershed steepness", 0.5, (0.1, 8), "Higher nears the plain distance transform.", step=0.05, **_WATERSHED
    )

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
    rival = choice("Baseline", BASELINES, "The other transform among the layers, to compare with.", advanced=True)
    rival_radius = slider(
        "Baseline's radius",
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

    @classmethod
    def upgraded(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Version 1 always thresholded, and had one choice of `coverage`, which held the paper's two models."""
        present = {name: value for name, value in values.items() if name != "coverage"}
        by_hand = any(values.get(name) not in (None, cls.param[name].default) for name in (*THRESHOLDING, *_NOISE))
        if by_hand and "route" not in values and ("coverage" in values or "published" not in values):
            present["route"] = "threshold"
        if "coverage" in values:
            model = values["coverage"]
            present |= {"published": model not in ("automatic", "given"), "given": model == "given"}
            present |= {"model": model, "split_cleaned": True} if present["published"] else {}
        return present
