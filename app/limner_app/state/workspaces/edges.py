"""The Edges workspace: noise is shrunk away in a learned sparse code, and then Canny finds the edges."""

from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.grid.morphology import boundary
from limner_app.state.charts import Chart, Curve, Tile
from limner_app.state.colours import LINE
from limner_app.state.document import File
from limner_app.state.graph import Node, call, contents, view
from limner_app.state.pictures import Map, Photo, Regions
from limner_app.state.scene import Scene
from limner_app.state.settings import choice, slider
from limner_app.state.workspace import Action, Experiment, Layer, Output, Recipe, Stored, Workspace

_DENOISERS = {
    "Learned, adaptive": "adaptive",
    "ICA, as in the paper": "paper",
    "DCT shrinkage": "dct",
    "Non-local means": "nlm",
    "None": "none",
}
_BASELINES = {
    "Canny alone": ("none", "canny"),
    "Sobel alone": ("none", "sobel"),
    "Prewitt alone": ("none", "prewitt"),
    "Non-local means + Canny": ("nlm", "canny"),
    "The paper's ICA + Canny": ("paper", "canny"),
    "DCT shrinkage + Canny": ("dct", "canny"),
}


def _read_basis(source: bytes) -> Any:
    return limner.edges.Basis.from_bytes(source)


def _shrinks(settings: Any, _: Scene) -> bool:
    return settings.denoiser in ("paper", "dct")


def _intensity(label: str, doc: str, share: float, **control: Any) -> Any:
    return slider(label, None, (0, None), doc, offer=lambda scene: (0, share * scene.span), **control)


class Edges(Workspace):
    key, title, method = "edges", "Edges", "ICA edge detection"
    gives = ("image", "mask")
    stored: ClassVar = {"basis": Stored("Basis", "basis", _read_basis)}
    reference = "clean"
    experiments = (
        Experiment(
            "Methods compared",
            "Each denoiser and detector on a noisy synthetic scene of 192 × 192 pixels.",
            "limner.edges.experiments.compare_methods",
            {"size": 192},
            "method",
            "best Pratt",
        ),
        Experiment(
            "Step size",
            "The paper's shrinkage with windows 1 to 8 pixels apart, on a synthetic scene of 192 × 192 pixels.",
            "limner.edges.experiments.sweep_step",
            {"size": 192},
            "step",
            "PSNR",
        ),
        Experiment(
            "Noise level",
            "Three denoisers as noise grows from a quarter to twice the scene's deviation, at 128 × 128 pixels.",
            "limner.edges.experiments.sweep_noise",
            {"size": 128},
            "noise",
            "PSNR",
            ("method",),
        ),
    )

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

    def recipe(self, scene: Scene) -> Recipe:
        file = scene.files.get("basis")
        basis = call("basis", limner.edges.Basis.from_bytes, contents(file)) if file else None
        cleaned = self._denoise(scene, self.denoiser, basis)
        found = self._find(scene, cleaned, self.detector, self.options(scene, "smoothing", "low", "high"))
        image, edges = cleaned.dot("image"), found.dot("edges")
        photo = view(_photo, cleaned, scene.channel_axis)
        layers = {
            "Edges": _edge_layer(photo, edges),
            "Edges on the input": Layer(_lines(edges), opacity=1),
            "Denoised": Layer(photo, opacity=1),
            "Removed noise": Layer(view(_removed, scene.image, image), opacity=1),
            "Edge strength": Layer(view(Map, found.dot("strength"), "step", "magma"), opacity=1),
        }
        for name, (denoiser, detector) in _BASELINES.items():
            theirs = self._denoise(scene, denoiser, basis)
            lines = self._find(scene, theirs, detector, {}).dot("edges")
            layers[name] = _edge_layer(view(_photo, theirs, scene.channel_axis), lines)
        shown = basis or call("basis", limner.edges.shipped_basis)
        shown = call("basis", limner.edges.dct_basis) if self.denoiser == "dct" else shown
        density = self.options(scene, "density")
        component = call("component", _component, shown, self.component - 1, scene.image, cleaned, **density)
        figures = [call("share", _figures, edges, cleaned.dot("sigma"))]
        if scene.clean or scene.truth:
            references = (scene.image, scene.clean, scene.truth)
            figures.insert(0, call("scores", _scores, image, edges, *references, scene.channel_axis, self.tolerance))
        return Recipe(
            "Move the threshold to keep more or fewer edges. Compare with the image to see the noise go.",
            layers,
            interim=Layer(photo, opacity=1, follows=cleaned),
            outputs={"edges": Output("Edges", edges), "denoised": Output("Denoised image", image, "image")},
            mask=edges,
            image=image,
            figures=tuple(figures),
            charts=(view(_basis_tile, shown), view(_histogram_chart, component), view(_shrinkage_chart, component)),
            notices=(cleaned.dot("notices"),),
            chosen={"sigma": cleaned.dot("sigma"), **{name: found.dot(name) for name in ("smoothing", "low", "high")}},
            actions=_actions(scene),
            actions_title="Your own basis",
        )

    def _denoise(self, scene: Scene, method: str, basis: Node | None) -> Node:
        options: dict[str, Any] = {"method": method, "channel_axis": scene.channel_axis}
        if method != "none":
            options["sigma"] = self.sigma
        if method in ("paper", "dct"):
            options |= {"step": self.step, "density": self.density}
        if method in ("adaptive", "paper"):
            options["basis"] = basis
        return call("cleaned", limner.edges.remove_noise, scene.image, **options)

    def _find(self, scene: Scene, cleaned: Node, detector: str, options: dict[str, Any]) -> Node:
        options |= {"detector": detector, "removed_noise": cleaned.dot("sigma"), "channel_axis": scene.channel_axis}
        return call("found", limner.edges.find_edges, cleaned.dot("image"), **options)


def _actions(scene: Scene) -> tuple[Action, ...]:
    def train(images: tuple[Node, ...], channel_axis: int | None) -> Node:
        return call("file", _as_file, call("trained", limner.edges.train_basis, images, channel_axis=channel_axis))

    def on_this(_: tuple[File, ...]) -> Node:
        return train((scene.clean or scene.image,), scene.channel_axis)

    def on_files(files: tuple[File, ...]) -> Node:
        return train(tuple(call("example", _flat_image, call("read", limner.read_image, file)) for file in files), -1)

    return (
        Action("Train on this image", "Learn 63 filters from its patches.", "basis", on_this, watch=_forming),
        Action("Train on files…", "Clean images like yours teach best.", "basis", on_files, True, _forming),
    )


def _flat_image(image: Any) -> Array:
    return image.data if len(image.shape) == 2 else image.data[len(image.data) // 2]


def _as_file(basis: Any) -> File:
    return File("trained.limner-basis", basis.to_bytes())


def _photo(cleaned: Any, channel_axis: int | None) -> Photo:
    """The denoised image. While it is being made, `cleaned` is the image so far."""
    image = cleaned if isinstance(cleaned, np.ndarray) else cleaned.image
    return Photo(image, "denoised", channel_axis is not None)


def _lines(edges: Node) -> Node:
    return view(Regions, edges, "edge", (LINE,), fill=3, outline=0)


def _edge_layer(photo: Node, edges: Node) -> Layer:
    return Layer(photo, _lines(edges), opacity=1)


def _removed(noisy: Array, denoised: Array) -> Map:
    removed = noisy - denoised
    removed = removed if removed.ndim == 2 else removed.mean(-1)
    reach = 3 * float(removed.std()) or 1
    return Map(removed, "removed", "grey", (-reach, reach))


def _figures(edges: Array, sigma: float) -> dict[str, float]:
    return {"Noise σ": sigma, "Edge pixels, %": 100 * float(edges.mean())}


def _scores(
    denoised: Array,
    edges: Array,
    noisy: Array,
    clean: Array | None,
    truth: Array | None,
    axis: int | None,
    reach: float,
) -> dict[str, float]:
    ideal = None if truth is None else boundary(truth)
    reference = noisy if clean is None else clean
    scores = limner.edges.score(reference, denoised, edges, tolerance=reach, ideal=ideal, channel_axis=axis)
    names = {"Pratt": "Pratt's figure", "precision": "Edge precision", "recall": "Edge recall"}
    if clean is not None:
        names = {"PSNR": "PSNR, dB", **names, "SSIM": "SSIM", "SNR": "SNR, dB", "eRMS": "eRMS"}
    return {title: scores[key] for key, title in names.items()}


def _component(basis: Any, index: int, image: Array, cleaned: Any, **options: Any) -> Any:
    noise = cleaned.sigma / (float(image.std()) or 1)
    return limner.edges.describe_component(basis, index, noise=noise, **options)


def _basis_tile(basis: Any) -> Tile:
    return Tile("The basis: 63 filters of 8 × 8 pixels", limner.edges.mosaic(basis))


def _forming(basis: Any) -> Tile:
    return Tile("The filters, forming", limner.edges.mosaic(basis))


def _histogram_chart(component: Any) -> Chart:
    def logarithm(density: Array) -> Array:
        return np.log10(np.where(density > 1e-4, density, np.nan))

    curves = (
        Curve("measured", component.values, logarithm(component.histogram), "dots"),
        Curve("model", component.values, logarithm(component.density)),
        Curve("Gaussian", component.values, logarithm(component.gaussian), "dashed"),
    )
    return Chart("One component's density, log₁₀", "response", curves)


def _shrinkage_chart(component: Any) -> Chart:
    x = component.values
    return Chart(
        "Its shrinkage", "noisy response", (Curve("kept", x, component.shrunk), Curve("unchanged", x, x, "dashed"))
    )
