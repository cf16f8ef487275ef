"""The Contour workspace: an active contour with a distribution prior that is learned from examples."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.objects import connected_objects
from limner_app.state.charts import Chart, Curve
from limner_app.state.colours import LINE, MARK
from limner_app.state.document import File
from limner_app.state.graph import Node, call, contents, view
from limner_app.state.pairing import pair_with_masks
from limner_app.state.pictures import Map, Regions
from limner_app.state.scene import Scene
from limner_app.state.settings import choice, slider, switch
from limner_app.state.workspace import Action, Experiment, Layer, Output, Recipe, Stored, Workspace

_PRIOR_FILE = "examples.limner-prior"


def _read_prior(source: bytes) -> Any:
    return limner.contour.Prior.from_bytes(source)


def _uses_prior(settings: Any, scene: Scene) -> bool:
    return "prior" in scene.files and settings.mode not in ("bhattacharyya", "misclassification")


def _learns(settings: Any, scene: Scene) -> bool:
    return _uses_prior(settings, scene) and settings.mode != "template"


def _is_level_set(settings: Any, _: Scene) -> bool:
    return (settings.scheme or ("level set" if settings.mode == "paper" else "cuts")) == "level set"


def _prior(scene: Scene) -> Node | None:
    file = scene.files.get("prior")
    return call("prior", limner.contour.Prior.from_bytes, contents(file)) if file else None


def _example_names(scene: Scene) -> tuple[str, ...]:
    prior = _prior(scene)
    return scene.know(prior).names if prior else ()


def _weight(label: str, doc: str, **control: Any) -> Any:
    return slider(label, 1.0, (0, 5), doc, step=0.05, unit="×", **control)


class Contour(Workspace):
    key, title, method = "contour", "Contour", "Active contour with a distribution prior"
    tools = ("box", "ellipse", "brush", "eraser")
    marks = takes_mask = "start"
    stored: ClassVar = {"marks": Stored("Start"), "prior": Stored("Prior", "prior", _read_prior)}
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

    smoothness = _weight(
        "Smoothness μ", "Higher gives a shorter, rounder outline. Lower follows fine detail and noise."
    )
    prior_weight = _weight(
        "Prior weight λ", "Higher holds the inside closer to the examples' colours.", when=_uses_prior
    )
    mode = choice(
        "Model",
        {
            "Default": "default",
            "The paper's, as written": "paper",
            "Bhattacharyya alone": "bhattacharyya",
            "Misclassification probability": "misclassification",
            "One fixed template": "template",
        },
        "The energy that the outline lowers. The last three are what the paper compares itself with.",
    )
    template = choice(
        "Template",
        {"First": 0},
        "The one example that the inside must resemble.",
        offer=lambda scene: {name: index for index, name in enumerate(_example_names(scene))},
        when=lambda settings, scene: settings.mode == "template" and "prior" in scene.files,
    )
    k = slider(
        "Eigen-distributions k",
        4,
        (0, 10),
        "How many ways the prior may bend away from the examples' mean. More suits varied objects.",
        step=1,
        advanced=True,
        when=_learns,
    )
    constraint_weight = _weight(
        "Constraint weight ν", "Higher keeps the prior nearer to one of the examples.", advanced=True, when=_learns
    )
    evidence_weight = _weight(
        "Evidence weight ρ",
        "Higher trusts more where the examples' objects differ from their backgrounds.",
        advanced=True,
        when=lambda settings, scene: _uses_prior(settings, scene) and not _is_level_set(settings, scene),
    )
    edge_weight = slider(
        "Pull of edges",
        1.0,
        (0, 1),
        "At 1 the outline is drawn to edges. At 0 only its length counts.",
        step=0.05,
        advanced=True,
    )
    colour = switch(
        "Use colour",
        True,
        "Off, only brightness counts, as in the paper.",
        advanced=True,
        when=lambda _, scene: scene.channel_axis is not None,
    )
    scheme = choice(
        "Scheme",
        {"The model's own": None, "Cuts": "cuts", "Level set": "level set"},
        "Cuts take large steps. The level set moves less than a pixel at a time, and has a φ layer.",
        advanced=True,
    )
    time_step = slider(
        "Time step Δt",
        0.45,
        (0.05, 1),
        "Higher moves the level set faster, and less steadily.",
        step=0.05,
        advanced=True,
        when=_is_level_set,
    )
    max_iterations = slider(
        "Most iterations", 1000, (10, 3000), "It stops here if it is still moving.", step=10, advanced=True
    )
    component = choice(
        "Plotted component",
        {"First": 0},
        "The colour component whose densities are plotted.",
        advanced=True,
        offer=lambda _: {"Lightness": 0, "Green to red": 1, "Blue to yellow": 2},
        when=lambda settings, scene: scene.channel_axis is not None and settings.colour,
    )

    def instead_of_strokes(self, scene: Scene) -> dict[str, Node] | None:
        return {} if _uses_prior(self, scene) else None  # With a prior, the contour finds its own start.

    @staticmethod
    def picture_of_marks(marks: Array) -> Regions:
        return Regions(marks > 0, palette=(MARK,), fill=0.12, outline=0.8)

    def recipe(self, scene: Scene) -> Recipe:
        prior, start = _prior(scene), scene.marks or scene.mask
        if scene.marks and not scene.mask and not scene.know(scene.marks).any():
            start = None
        names = ("mode", "colour", "k", "template", "scheme", "time_step", "max_iterations", "smoothness")
        weights = ("prior_weight", "constraint_weight", "evidence_weight", "edge_weight")
        options = self.options(scene, *names, *weights) | {"channel_axis": scene.channel_axis}
        if "template" in options:
            options["template"] = self.template if self.template in range(len(_example_names(scene))) else 0
        result = call("result", limner.active_contour, scene.image, start, prior=prior, **options)
        mask, frame = result.dot("mask"), view(_frame, result, scene.focus.frame)
        shown = frame.dot("mask")
        layers = {
            "Outline": Layer(view(Regions, shown, "inside", (LINE,), fill=0.5, bold=True), opacity=0.4, follows=result),
            "Start": Layer(view(Regions, result.dot("start"), "start", (MARK,))),
        }
        outline = view(Regions, mask, "", ("#000000",), fill=0)
        if _is_level_set(self, scene):
            layers["Level set φ"] = Layer(
                view(Map, result.dot("phi"), "φ", "diverging", unit="px"), outline, opacity=0.9
            )
        elif _uses_prior(self, scene):
            layers["Evidence"] = Layer(view(_evidence, result), outline, opacity=0.9)
        charts = [view(_densities, frame, self.component), view(_energies, result, scene.focus.frame)]
        if prior:
            learned = call("learned", prior.dot("distributions"), k=self.k, colour=self.colour)
            charts.append(view(_eigen_chart, learned, self.component))
        objects = call("objects", connected_objects, mask)
        return Recipe(
            "Drag a box around the object, or paint its start." if start is None else _NEXT[prior is None],
            layers,
            interim=layers["Outline"],
            outputs={"mask": Output("Mask", mask)},
            mask=mask,
            objects=objects,
            figures=(view(_figures, result),),
            charts=tuple(charts),
            notices=(result.dot("notices"),),
            frames=view(len, result.dot("history")),
            actions=_actions(scene, prior, scene.corrected(objects)),
            actions_title="Examples",
        )


_NEXT = (
    "Play or scrub the timeline to watch the outline and its prior settle.",
    "Happy with the outline? Add it as an example, and clear the start to find the others like it.",
)


def _actions(scene: Scene, prior: Node | None, mask: Node) -> tuple[Action, ...]:
    def add(outline: Node) -> Any:
        return lambda _: call("examples", _added, prior, scene.image, outline, scene.channel_axis, scene.source.name)

    actions = [
        Action(f"Remove {name}", "", "prior", partial(_removing, prior, index), item=name)
        for index, name in enumerate(_example_names(scene))
        if prior
    ]
    actions.append(Action("Add as example", "Teach the contour with the present outline.", "prior", add(mask)))
    if scene.mask:
        actions.append(Action("Add the input as example", "Teach it with the chained mask.", "prior", add(scene.mask)))
    help_files = "Pick images and their masks together, such as cell.png and cell_mask.png."
    return (*actions, Action("Add files…", help_files, "prior", partial(_adding_files, prior), picks=True))


def _removing(prior: Node, index: int, _: tuple[File, ...]) -> Node:
    return call("examples", _as_file, view(prior.dot("remove"), index))


def _adding_files(prior: Node | None, files: tuple[File, ...]) -> Node:
    for image, mask in pair_with_masks(files):
        read = call("example", limner.read_image, image)
        labels = call("outline", limner.read_labels, mask, like=read)
        prior = call("prior", _with_example, prior, read.dot("data"), labels, read.dot("channel_axis"), image.stem)
    return call("examples", _as_file, prior)


def _with_example(prior: Any, image: Array, mask: Array, channel_axis: int | None, name: str) -> Any:
    return (prior or limner.contour.Prior()).add(image, mask, channel_axis=channel_axis, name=name)


def _added(*example: Any) -> File | None:
    return _as_file(_with_example(*example))


def _as_file(prior: Any) -> File | None:
    return File(_PRIOR_FILE, prior.to_bytes()) if len(prior) else None


def _frame(result: Any, index: int | None) -> Any:
    """A frame of the finished `result`. While it runs, `result` is the newest frame itself."""
    history = getattr(result, "history", (result,))
    return history[-1 if index is None else min(max(index, 0), len(history) - 1)]


def _evidence(result: Any) -> Map:
    evidence = np.zeros(result.mask.shape) if result.evidence is None else result.evidence
    return Map(evidence, "evidence", "diverging")


def _figures(result: Any) -> dict[str, Any]:
    last = result.history[-1]
    return {"Iterations": last.iteration, "Stopped": result.stopped, "Energy": last.energy["total"]}


def _densities(frame: Any, component: int) -> Chart:
    component = min(component, len(frame.components) - 1)
    x = frame.values[component]
    curves = [Curve("inside", x, frame.inside[component]), Curve("outside", x, frame.outside[component])]
    if frame.prior is not None:
        curves.append(Curve("prior", x, frame.prior[component], "dashed"))
    return Chart("Densities", frame.components[component], tuple(curves))


def _energies(result: Any, index: int | None) -> Chart | None:
    if not hasattr(result, "history"):
        return None
    iterations = [frame.iteration for frame in result.history]
    curves = tuple(Curve(name, iterations, values) for name, values in result.energies.items())
    return Chart("Energy", "iteration", curves, None if index is None else _frame(result, index).iteration)


def _eigen_chart(learned: Any, component: int) -> Chart:
    component = min(component, len(learned.components) - 1)
    x = learned.values[component]
    eigen = (Curve(f"{n}", x, curve, "dashed") for n, curve in enumerate(learned.eigen[component], 1))
    curves = (Curve("mean", x, learned.mean[component]), *eigen)
    return Chart("Prior: mean and eigen-distributions", learned.components[component], curves)
