"""The Edges workspace: noise is shrunk away in a learned sparse code, and then Canny finds the edges."""

from typing import Any, ClassVar

import limner
from limner.arrays import Array
from limner_app.state.display.colours import LINE
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, contents, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File
from limner_app.state.workspaces.declaration import (
    Action,
    Drawing,
    Experiment,
    Layer,
    Output,
    Products,
    Readings,
    Recipe,
    Stored,
    Variant,
)
from limner_app.state.workspaces.edges import report
from limner_app.state.workspaces.edges.parameters import EdgesParameters

_NOISE_SAMPLE = 1024  # The side of the part of a large image in which its noise is measured.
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


class Edges(EdgesParameters):
    key, title, method = "edges", "Edges", "ICA edge detection"
    variants = (
        Variant("ICA edge detection", "Mendhurwar and colleagues' method, as published."),
        Variant("Edges after learned denoising", "Adds two passes of small networks to the sparse code shrinkage."),
    )
    actions_title = "Your own basis"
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

    def recipe(self, scene: Scene) -> Recipe:
        file = scene.files.get("basis")
        basis = call("basis", limner.edges.Basis.from_bytes, contents(file)) if file else None
        cleaned = self._denoise(scene, self.denoiser, basis)
        found = self._find(scene, cleaned, self.detector, self.options(scene, "smoothing", "low", "high"))
        image, edges = cleaned.dot("image"), found.dot("edges")
        photo = view(report.photo, cleaned, scene.channel_axis)
        layers = {
            "Edges": _edge_layer(photo, edges),
            "Edges on the input": Layer(_lines(edges), opacity=1),
            "Denoised": Layer(photo, opacity=1),
            "Removed noise": Layer(view(report.removed_noise, scene.image, image), opacity=1),
            "Edge strength": Layer(view(Map, found.dot("strength"), "step", "magma"), opacity=1),
        }
        for name, (denoiser, detector) in _BASELINES.items():
            theirs = self._denoise(scene, denoiser, basis)
            lines = self._find(scene, theirs, detector, {}).dot("edges")
            layers[name] = _edge_layer(view(report.photo, theirs, scene.channel_axis), lines)
        shown = basis or call("basis", limner.edges.shipped_basis)
        shown = call("basis", limner.edges.dct_basis) if self.denoiser == "dct" else shown
        density = self.options(scene, "density")
        component = call(
            "component", report.plotted_component, shown, self.component - 1, scene.image, cleaned, **density
        )
        figures = [call("share", report.figures, edges, cleaned.dot("sigma"), _noise_ratio(scene))]
        if scene.clean or scene.truth:
            references = (scene.image, scene.clean, scene.truth)
            figures.insert(
                0, call("scores", report.scores, image, edges, *references, scene.channel_axis, self.tolerance)
            )
        outputs = {"edges": Output("Edges", edges), "denoised": Output("Denoised image", image, "image")}
        charts = (
            view(report.basis_tile, shown),
            view(report.histogram_chart, component),
            view(report.shrinkage_chart, component),
        )
        chosen = {"sigma": cleaned.dot("sigma"), **{name: found.dot(name) for name in ("smoothing", "low", "high")}}
        return Recipe(
            "Move the threshold to keep more or fewer edges. Compare with the image to see the noise go.",
            Products(outputs, mask=edges, image=image),
            Drawing(layers, interim=Layer(photo, opacity=1, follows=cleaned)),
            Readings(tuple(figures), charts, (cleaned.dot("notices"),), chosen),
            _actions(scene),
        )

    def grid_scale(self, name: str, scene: Scene) -> float:
        return scene.know(_noise_ratio(scene)) if name == "sigma" else super().grid_scale(name, scene)

    def _denoise(self, scene: Scene, method: str, basis: Node | None) -> Node:
        options: dict[str, Any] = {"method": method, "channel_axis": scene.channel_axis}
        if method != "none":
            options |= self.options(scene, "sigma")
        if method in ("paper", "dct"):
            options |= {"step": self.step, "density": self.density}
        if method in ("adaptive", "paper"):
            options["basis"] = basis
        return call("cleaned", limner.edges.remove_noise, scene.image, **options)

    def _find(self, scene: Scene, cleaned: Node, detector: str, options: dict[str, Any]) -> Node:
        options |= {"detector": detector, "removed_noise": cleaned.dot("sigma"), "channel_axis": scene.channel_axis}
        return call("found", limner.edges.find_edges, cleaned.dot("image"), **options)


def _noise_ratio(scene: Scene) -> Node:
    """How much stronger the noise is in the full image than on the scene's grid. Reducing averages some away."""
    if not scene.grid.reduced:
        return view(float, 1)
    full = scene.grid.cut(scene.source.image, "image")
    return call("ratio", _measure_noise_ratio, full, scene.image, scene.channel_axis)


def _measure_noise_ratio(full: Array, reduced: Array, channel_axis: int | None) -> float:
    """White noise falls the most, by the root of the pixels in a block; noise in large blotches does not fall."""
    middle = full[tuple(slice(max(n - _NOISE_SAMPLE, 0) // 2, (n + _NOISE_SAMPLE) // 2) for n in full.shape[:2])]
    strong, weak = (limner.edges.estimate_noise(each, channel_axis=channel_axis) for each in (middle, reduced))
    most = (full.size / reduced.size) ** 0.5
    return min(max(strong / weak, 1), most) if weak else most


def _actions(scene: Scene) -> tuple[Action, ...]:
    def train(images: tuple[Node, ...], channel_axis: int | None) -> Node:
        return call("file", _as_file, call("trained", limner.edges.train_basis, images, channel_axis=channel_axis))

    def on_this(_: tuple[File, ...]) -> Node:
        return train((scene.clean or scene.image,), scene.channel_axis)

    def on_files(files: tuple[File, ...]) -> Node:
        return train(tuple(call("example", _flat_image, call("read", limner.read_image, file)) for file in files), -1)

    return (
        Action(
            "Train on this image", "Learn 63 filters from its patches.", "basis", on_this, watch=report.forming_tile
        ),
        Action("Train on files…", "Clean images like yours teach best.", "basis", on_files, True, report.forming_tile),
    )


def _flat_image(image: Any) -> Array:
    return image.data if len(image.shape) == 2 else image.data[len(image.data) // 2]


def _as_file(basis: Any) -> File:
    return File("trained.limner-basis", basis.to_bytes())


def _lines(edges: Node) -> Node:
    return view(Regions, edges, "edge", (LINE,), fill=3, outline=0)


def _edge_layer(photo: Node, edges: Node) -> Layer:
    return Layer(photo, _lines(edges), opacity=1)
