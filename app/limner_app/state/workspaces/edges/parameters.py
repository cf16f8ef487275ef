"""The parameters of the Edges workspace."""

from typing import Any

from limner_app.state.engine.scene import Scene
from limner_app.state.engine.settings import choice, slider
from limner_app.state.workspaces.declaration import Workspace

_DENOISERS = {
    "Learned, adaptive": "adaptive",
    "ICA, as in the paper": "paper",
    "DCT shrinkage": "dct",
    "Non-local means": "nlm",
    "None": "none",
}


def _shrinks(settings: Any, _: Scene) -> bool:
    return settings.denoiser in ("paper", "dct")


def _intensity(label: str, doc: str, share: float, **control: Any) -> Any:
    return slider(label, None, (0, None), doc, offer=lambda scene: (0, share * scene.span), **control)


class EdgesParameters(Workspace):
    denoiser = choice("Denoiser", _DENOISERS, "How noise is removed before edges are sought.")
    sigma = _intensity(
        "Noise σ",
        "The noise's standard deviation, in the image's units. Higher removes more, and detail with it.",
        0.6,
        when=lambda settings, _: settings.denoiser != "none",
    )
    high = _intensity(
        "Edge threshold", "The least step in intensity that begins an edge. Lower it to find fainter edges.", 0.8
    )
    smoothing = slider(
        "Edge scale", None, (0, 6), "Higher ignores finer detail, and rounds corners.", step=0.05, unit="px"
    )
    low = _intensity(
        "Continuing threshold",
        "An edge that has begun goes on while its step is at least this. Lower it to close gaps.",
        0.8,
        advanced=True,
        when=lambda settings, _: settings.detector == "canny",
    )
    detector = choice(
        "Detector",
        {"Canny": "canny", "Sobel": "sobel", "Prewitt": "prewitt"},
        "Canny follows faint edges on from strong ones. The others only apply a threshold.",
        advanced=True,
    )
    step = slider(
        "Step",
        2,
        (1, 8),
        "The distance between windows. 1 is the smoothest; 8 is the fastest, and blocky.",
        step=1,
        advanced=True,
        when=_shrinks,
    )
    density = choice(
        "Density model",
        {"Each component's own": "auto", "Strongly sparse": "strong", "Mildly sparse": "mild"},
        "The shape that components are taken to have, which sets the shrinkage curve.",
        advanced=True,
        when=_shrinks,
    )
    component = slider(
        "Plotted component", 1, (1, 63), "The filter to plot, counted along the basis's rows.", step=1, advanced=True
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
