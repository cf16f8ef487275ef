"""The Contour workspace: an active contour with a distribution prior that is learned from examples."""

from typing import ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.objects import connected_objects
from limner_app.state.display.colours import LINE, MARK
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File
from limner_app.state.workspaces.contour import report
from limner_app.state.workspaces.contour.examples import example_actions, example_names, read_prior, stored_prior
from limner_app.state.workspaces.contour.parameters import (
    ContourParameters,
    has_evidence,
    is_level_set,
    uses_colour,
    uses_prior,
)
from limner_app.state.workspaces.declaration import (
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


class Contour(ContourParameters):
    key, title, method = "contour", "Contour", "Active contour with a distribution prior"
    purpose = "find look-alikes"
    variants = (
        Variant("Active contour with a distribution prior", "Dai, Zhou and Guo's method, as published."),
        Variant(
            "Active contour over learned evidence",
            "Adds colour, edges, saliency and texture. The prior's densities are of a score learned from the examples.",
        ),
    )
    actions_title = "Examples"
    tools = ("box", "ellipse", "polygon", "brush", "eraser")
    volumes = True
    marks = takes_mask = "start"
    stored: ClassVar = {"marks": Stored("Start"), "prior": Stored("Prior", "prior", read_prior)}
    experiments = (
        Experiment(
            "With and without a prior",
            "Train on half of 12 synthetic leaves of 96 × 96 pixels, and test on the other half.",
            "limner.contour.experiments.compare_on_leaves",
            {"count": 12, "size": 96, "ks": (3,)},
            "method",
            "F-measure",
        ),
    )

    def instead_of_strokes(self, scene: Scene, models: tuple[File, ...]) -> dict[str, File] | None:
        return {} if uses_prior(self, scene) else None  # With a prior, the contour needs no drawn start.

    def picture_of_marks(self, marks: Node, scene: Scene) -> Node:
        return view(Regions, view(np.greater, marks, 0), palette=(MARK,), fill=0.12, outline=0.8)

    def recipe(self, scene: Scene) -> Recipe:
        prior, start = stored_prior(scene), scene.marks or scene.mask
        if scene.marks and not scene.mask and not scene.know(scene.marks).any():
            start = None
        names = ("mode", "k", "template", "scheme", "time_step", "max_iterations", "smoothness")
        weights = ("prior_weight", "constraint_weight", "evidence_weight", "edge_weight")
        options = self.options(scene, *names, *weights, colour="published_colour" if self.published else "colour")
        options |= {"channel_axis": scene.channel_axis, "spacing": scene.spacing, "published": self.published}
        if self.mode == "default":
            del options["mode"]
        if "template" in options:
            options["template"] = self.template if self.template in range(len(example_names(scene))) else 0
        result = call("result", limner.active_contour, _image(scene), start, prior=prior, **options)
        found, frame = (
            call("found", connected_objects, result.dot("mask")),
            view(report.frame_at, result, scene.focus.frame),
        )
        mask = (
            call("mask", np.greater, objects, 0)
            if (objects := scene.corrected(found)) is not found
            else result.dot("mask")
        )
        shown = mask if scene.alters and scene.focus.frame is None else frame.dot("mask")
        layers = {
            "Outline": Layer(view(Regions, shown, "inside", (LINE,), fill=0.5, bold=True), opacity=0.4, follows=result),
            "Start": Layer(view(Regions, result.dot("start"), "start", (MARK,))),
        }
        outline = view(Regions, mask, "", ("#000000",), fill=0)
        if is_level_set(self, scene):
            layers["Level set φ"] = Layer(
                view(Map, result.dot("phi"), "φ", "diverging", unit="px"), outline, opacity=0.9
            )
        elif has_evidence(self, scene):
            layers["Evidence"] = Layer(view(report.evidence_map, result), outline, opacity=0.9)
        charts = [
            view(report.density_chart, frame, self.component),
            view(report.energy_chart, result, scene.focus.frame),
        ]
        projected = bool(uses_prior(self, scene) and has_evidence(self, scene))
        if projected:
            charts.insert(0, view(report.evidence_chart, frame))
        if prior and self.applies("k", scene):
            learned = call(
                "learned", prior.dot("distributions"), k=self.k, colour=uses_colour(self, scene), projected=projected
            )
            charts.append(view(report.eigen_chart, learned, self.component))
        return Recipe(
            "Drag a box around the object, or paint its start."
            if start is None
            else _NEXT[not (prior or self.published)],
            Products({"mask": Output("Mask", mask)}, found=found),
            Drawing(layers, interim=layers["Outline"], frames=view(len, result.dot("history"))),
            Readings((view(report.figures, result),), tuple(charts), (result.dot("notices"),)),
            example_actions(scene, prior, mask),
        )


def _image(scene: Scene) -> Node:
    """The scene's image. A reduced copy gets the image's own dtype back, by which a prior knows its scale."""
    if not scene.grid.reduced or "image" in scene.step.sources:
        return scene.image
    return call("image", _as_type, scene.image, scene.source.image.dot("dtype"))


def _as_type(means: Array, dtype: np.dtype) -> Array:
    return means if dtype.kind == "f" else means.round().astype(dtype)


_NEXT = (
    "Play or scrub the timeline to watch the outline and its prior settle.",
    "Happy with the outline? Add it as an example, and clear the start to find the others like it.",
)
