"""The parameters of the Edges workspace."""

from collections.abc import Callable, Mapping
from typing import Any

import limner
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, slider, switch
from limner_app.state.workspaces.declaration import Workspace

_DENOISERS = {"The method's own": "own", "DCT shrinkage": "dct", "Non-local means": "nlm", "None": "none"}


def _denoiser_takes(option: str) -> Callable[[Any, Scene], bool]:
    return lambda settings, _: settings.takes(option)


def _intensity(label: str, doc: str, **control: Any) -> Any:
    return slider(label, None, (0, None), doc, offer=lambda scene: (0, 1.5 * scene.span), **control)


class EdgesParameters(Workspace):
    sigma = slider(
        "Noise σ",
        None,
        (0, None),
        "The noise's standard deviation, in the image's units. Higher removes more, and detail with it.",
        offer=lambda scene: (0.002 * (scene.span or 1), 0.6 * (scene.span or 1)),
        log=True,
        when=_denoiser_takes("sigma"),
    )
    step = slider(
        "Step",
        1,
        (1, 8),
        "The distance between windows. 1, the paper's, is the smoothest; 8 is the fastest, and blocky.",
        step=1,
        when=_denoiser_takes("step"),
    )
    high = _intensity(
        "Edge threshold",
        "The least strength that begins an edge: a step in intensity, which Enhanced weighs. Lower finds more.",
    )
    smoothing = slider(
        "Edge scale", None, (0, 6), "Higher ignores finer detail, and rounds corners.", step=0.05, unit="px"
    )
    every_slice = switch(
        "Every slice",
        False,
        "Work on the whole volume, and not only on the slice that is showing.",
        when=lambda _, scene: scene.source.plane is not None,
    )
    low = _intensity(
        "Continuing threshold",
        "An edge that has begun goes on while its strength is at least this. Lower it to close gaps.",
        advanced=True,
        when=lambda settings, _: settings.detector in ("own", "canny"),
    )
    denoiser = choice("Denoiser", _DENOISERS, "Another way to remove the noise, as a baseline.", advanced=True)
    detector = choice(
        "Detector",
        {"The method's own": "own", "Plain Canny": "canny", "Sobel": "sobel", "Prewitt": "prewitt"},
        "Enhanced weighs Canny's edges by texture and colour; plain Canny does not. Sobel and Prewitt only threshold.",
        advanced=True,
    )
    density = choice(
        "Density model",
        {"Strongly sparse": "strong", "Mildly sparse": "mild", "Each component's own": "auto"},
        "The shape that components are taken to have, which sets the shrinkage curve. The paper's is the first.",
        advanced=True,
        when=_denoiser_takes("density"),
    )
    component = slider(
        "Plotted component",
        1,
        (1, 63),
        "The filter to plot, counted along the basis's rows.",
        step=1,
        advanced=True,
        when=_denoiser_takes("density"),
    )
    tolerance = slider(
        "Scoring tolerance",
        2.0,
        (0, 6),
        "How far from a true edge still counts as a hit.",
        step=0.5,
        unit="px",
        advanced=True,
        when=lambda _, scene: scene.clean or scene.truth,
    )

    @property
    def denoiser_in_use(self) -> str:
        """Its name among `limner.edges.DENOISERS`."""
        return self.denoiser if self.denoiser != "own" else "paper" if self.published else "adaptive"

    def takes(self, option: str) -> bool:
        """Whether the denoiser in use has this `option`."""
        return option in limner.edges.DENOISERS[self.denoiser_in_use]

    @classmethod
    def upgraded(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Version 1 had no switch: the paper's denoiser and the adaptive one were two values of `denoiser`.

        Its projects name the detector "canny", and so keep the plain one, for which their thresholds were set.
        """
        if values.get("denoiser") in ("paper", "adaptive"):
            return {**values, "denoiser": "own", "published": values["denoiser"] == "paper"}
        return values
