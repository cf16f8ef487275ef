"""The Edges workspace: noise is shrunk away in a learned sparse code, and then Canny finds the edges."""

from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.grid.morphology import boundary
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

_NOISE_SAMPLE = 2**20  # The pixels in the part of a large image in which its noise is measured.
_BASELINE = "A baseline, chosen under Advanced. It is not the paper's method."


def _read_basis(source: bytes) -> Any:
    return limner.edges.Basis.from_bytes(source)


class Edges(EdgesParameters):
    key, title, method = "edges", "Edges", "ICA edge detection"
    purpose = "denoise, find edges"
    actions_title = "Your own basis"
    variants = (
        Variant("ICA edge detection", "Mendhurwar et al., 2011: sparse code shrinkage on an ICA basis, then Canny."),
        Variant(
            "Learned shrinkage and boundaries",
            "Adds the noise's spectrum, a small network that sets the shrinkage, and cues of texture and colour.",
        ),
    )
    gives = ("image", "mask")
    stored: ClassVar = {"basis": Stored("Basis", "basis", _read_basis)}
    reference, tiled = "clean", True
    experiments = (
        Experiment(
            "Methods compared",
            "Each denoiser and detector on a noisy synthetic scene of 192 × 192 pixels.",
            "limner.edges.experiments.compare_methods",
            {"size": 192},
            "method",
            "best Pratt",
            y_label="best Pratt's figure",
        ),
        Experiment(
            "Step size",
            "The paper's shrinkage with windows 1 to 8 pixels apart, on a synthetic scene of 192 × 192 pixels.",
            "limner.edges.experiments.sweep_step",
            {"size": 192},
            "step",
            "PSNR",
            x_label="step between windows, px",
            y_label="PSNR, dB",
        ),
        Experiment(
            "Noise level",
            "Three denoisers as noise grows from a quarter to twice the scene's deviation, at 128 × 128 pixels.",
            "limner.edges.experiments.sweep_noise",
            {"size": 128},
            "noise",
            "PSNR",
            ("method",),
            x_label="noise σ ÷ the scene's deviation",
            y_label="PSNR, dB",
        ),
    )

    @property
    def volumes(self) -> bool:  # type: ignore[override]
        return self.every_slice

    @property
    def variant(self) -> Variant:
        if self.denoiser == "own" and self.detector in (("own", "canny") if self.published else ("own",)):
            return super().variant
        stages = {"dct": "DCT shrinkage", "nlm": "Non-local means", "none": "No denoising"}
        first = stages.get(self.denoiser, "ICA shrinkage" if self.published else "Learned shrinkage")
        return Variant(
            f"{first}, then {'plain ' * (self.detector == 'canny')}{self.detector.replace('own', 'canny').title()}",
            _BASELINE,
        )

    def recipe(self, scene: Scene) -> Recipe:
        file = scene.files.get("basis")
        basis = call("basis", limner.edges.Basis.from_bytes, contents(file)) if file else None
        cleaned = self._denoise(scene, self.denoiser_in_use, basis)
        found = self._find(scene, cleaned, self.detector, self.options(scene, "smoothing", "low", "high"))
        image, edges = cleaned.dot("image"), found.dot("edges")
        photo = view(report.photo, cleaned, scene.source.channel)
        baselines = {"Plain Canny": (self.denoiser_in_use, "canny")} if self._weighs(self.detector) else {}
        baselines |= limner.edges.BASELINES
        layers = {
            "Edges": Layer(photo, _lines(edges), opacity=1),
            "Edges on the input": Layer(_lines(edges), opacity=1),
            "Denoised": Layer(photo, opacity=1),
            "Removed noise": Layer(view(report.removed_noise, scene.image, image, scene.channel_axis), opacity=1),
            "Edge strength": Layer(view(Map, found.dot("strength"), "step", "magma"), opacity=1),
        }
        for name, (denoiser, detector) in baselines.items():
            theirs = self._denoise(scene, denoiser, basis)
            lines = self._find(scene, theirs, detector, {}).dot("edges")
            under = view(report.photo, theirs, scene.source.channel)
            layers[name] = Layer(under, _lines(lines), opacity=1, figures=self._figures(scene, theirs, lines, detector))
        outputs = {"edges": Output("Edges", edges), "denoised": Output("Denoised image", image, "image", main=True)}
        chosen = {"sigma": cleaned.dot("sigma"), **{name: found.dot(name) for name in ("smoothing", "low", "high")}}
        charts = self._charts(scene, cleaned, basis)
        return Recipe(
            "Move the threshold to keep more or fewer edges. Compare with the image to see the noise go.",
            Products(outputs, mask=edges, image=image),
            Drawing(layers, interim=Layer(photo, opacity=1, follows=cleaned)),
            Readings(self._figures(scene, cleaned, edges, self.detector), charts, (cleaned.dot("notices"),), chosen),
            _actions(scene, self.published) if self.takes("basis") else (),
        )

    def grid_scale(self, name: str, scene: Scene) -> float:
        return scene.know(_noise_ratio(scene)) if name == "sigma" else super().grid_scale(name, scene)

    def _denoise(self, scene: Scene, method: str, basis: Node | None) -> Node:
        sigma = None if self.sigma is None else self._on_grid("sigma", scene)
        values = {"sigma": sigma, "step": self.step, "density": self.density, "basis": basis}
        options = {name: values[name] for name in limner.edges.DENOISERS[method]}
        chosen = {"published": method == "paper"} if method in ("paper", "adaptive") else {"method": method}
        if whole := _whole(scene):
            options["noise_from"] = whole
        return call(
            "cleaned", limner.edges.remove_noise, scene.image, **chosen, **options, channel_axis=scene.channel_axis
        )

    def _figures(self, scene: Scene, cleaned: Node, edges: Node, detector: str) -> tuple[Node, ...]:
        """The scores, where there is a reference. Without a truth, the ideal edges are those of the clean image."""
        inside, edges = scene.grid.inside, scene.grid.confined(edges, "edges")
        plain = call("share", report.figures, edges, scene.image, cleaned, _noise_ratio(scene), inside)
        if scene.truth:
            ideal = call("ideal", boundary, scene.grid.mirrored(scene.truth, "truth"))
        elif scene.clean:
            ideal = self._edges_of(scene, scene.clean, "own" if detector == "own" else "canny", {}).dot("edges")
        else:
            return (plain,)
        references = (scene.clean, scene.grid.confined(ideal, "ideal"), scene.channel_axis, self.tolerance, inside)
        return call("scores", report.scores, cleaned.dot("image"), edges, *references), plain

    def _charts(self, scene: Scene, cleaned: Node, basis: Node | None) -> tuple[Node, ...]:
        """Those of the noise's spectrum, the basis and one component's curves that the denoiser uses."""
        shown = basis or call("basis", limner.edges.shipped_basis)
        if not self.takes("density"):
            own = (
                view(report.spectrum_chart, cleaned),
                view(report.basis_tile, shown, "The first pass's basis, whose choice hardly matters here"),
            )
            return own if self.takes("basis") else ()
        shown = shown if self.takes("basis") else call("basis", limner.edges.dct_basis)
        curves = call(
            "component", report.plotted_component, shown, self.component - 1, scene.image, cleaned, self.density
        )
        return (
            view(report.basis_tile, shown, "The basis: 63 filters of 8 × 8 pixels"),
            view(report.histogram_chart, curves),
            view(report.shrinkage_chart, curves),
        )

    def _find(self, scene: Scene, cleaned: Node, detector: str, options: dict[str, Any]) -> Node:
        return self._edges_of(
            scene, cleaned.dot("image"), detector, options | {"removed_noise": cleaned.dot("coarse_sigma")}
        )

    def _edges_of(self, scene: Scene, image: Node, detector: str, options: dict[str, Any]) -> Node:
        options |= {"detector": "canny" if detector == "own" else detector, "channel_axis": scene.channel_axis}
        sliced = {"slice_axis": scene.source.plane[0]} if scene.source.plane and scene.ndim == 3 else {}
        if self._weighs(detector):
            options["weights"] = call(
                "weights", limner.edges.boundary_weights, image, **sliced, channel_axis=scene.channel_axis
            )
        return call("found", limner.edges.find_edges, image, **options, **sliced)

    def _weighs(self, detector: str) -> bool:
        return detector == "own" and not self.published


def _whole(scene: Scene) -> Node | None:
    """The image or volume of which the scene is a region or a slice, unless reducing or an earlier step altered it."""
    grid, image = scene.grid, scene.source.image
    if not (grid.region or grid.plane) or grid.reduced or scene.image != grid.image(image):
        return None
    return call("slices", np.moveaxis, image, grid.plane[0], 0) if grid.plane and grid.plane[0] else image


def _noise_ratio(scene: Scene) -> Node:
    """How much stronger the noise is in the full image than on the scene's grid. Reducing averages some away."""
    if not scene.grid.reduced:
        return view(float, 1)
    full = scene.grid.cut(scene.source.image, "image")
    return call("ratio", _measure_noise_ratio, full, scene.image, scene.channel_axis)


def _measure_noise_ratio(full: Array, reduced: Array, channel_axis: int | None) -> float:
    """White noise falls the most, by the root of the pixels in a block; noise in large blotches does not fall."""
    shape = full.shape[: full.ndim - (channel_axis is not None)]
    side = round(_NOISE_SAMPLE ** (1 / len(shape)))
    middle = full[tuple(slice(max(n - side, 0) // 2, (n + side) // 2) for n in shape)]
    strong, weak = (limner.edges.estimate_noise(each, channel_axis=channel_axis) for each in (middle, reduced))
    most = (full.size / reduced.size) ** 0.5
    return min(max(strong / weak, 1), most) if weak else most


def _actions(scene: Scene, published: bool) -> tuple[Action, ...]:
    def train(images: tuple[Node, ...], channel_axis: int | None) -> Node:
        return call("file", _as_file, call("trained", limner.edges.train_basis, images, channel_axis=channel_axis))

    def on_this(_: tuple[File, ...]) -> Node:
        image = scene.clean or scene.image
        return train((call("example", _middle_slice, image) if scene.ndim == 3 else image,), scene.channel_axis)

    def on_files(files: tuple[File, ...]) -> Node:
        return train(tuple(call("example", _flat_image, call("read", limner.read_image, file)) for file in files), -1)

    worth = "" if published else " They matter under Published; here the network does nearly all the work."
    return (
        Action(
            "Train on this image",
            f"Learn 63 filters from its patches.{worth}",
            "basis",
            on_this,
            watch=report.forming_tile,
        ),
        Action(
            "Train on files…",
            f"Clean images like yours teach best.{worth}",
            "basis",
            on_files,
            True,
            report.forming_tile,
        ),
    )


def _flat_image(image: Any) -> Array:
    return image.data if len(image.shape) == 2 else _middle_slice(image.data)


def _middle_slice(volume: Array) -> Array:
    return volume[len(volume) // 2]


def _as_file(basis: Any) -> File:
    return File("trained.limner-basis", basis.to_bytes())


def _lines(edges: Node) -> Node:
    return view(Regions, edges, "edge", (LINE,), fill=3, outline=0)
