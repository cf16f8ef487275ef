"""The Distance workspace: from a noisy mask to its coverage, its stochastic distance transform and its objects."""

import numpy as np

import limner
from limner.grid.edt import distance_to
from limner.metrics.distance import absolute_error
from limner_app.state.display.colours import HIGHLIGHT
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.declaration import (
    OBJECTS,
    Drawing,
    Experiment,
    Layer,
    Output,
    Products,
    Readings,
    Recipe,
    Variant,
)
from limner_app.state.workspaces.distance import report
from limner_app.state.workspaces.distance.parameters import RIVALS, DistanceParameters, thresholds


class Distance(DistanceParameters):
    key, title, method = "distance", "Distance", "Stochastic distance transform"
    variants = (
        Variant("Stochastic distance transform", "Öfverstedt, Lindblad and Sladoje's method, as published."),
        Variant("Counting with learned splitting", "Adds automatic coverage, and small networks that split objects."),
    )
    volumes = takes_points = True
    takes_mask = "mask"
    experiments = (
        Experiment(
            "Accuracy on noisy masks",
            "Mean error in pixels, on 4 masks of noisy lines and 4 of noisy discs.",
            "limner.distance.experiments.accuracy",
            {"images": 4},
            "method",
            "MAE",
            ("set",),
        ),
        Experiment(
            "Convergence",
            "Error against the exact transform. Four times the Monte Carlo samples should halve it.",
            "limner.distance.experiments.convergence",
            {"size": 96, "samples": 64},
            "samples",
            "MAE",
        ),
        Experiment(
            "Overlapping discs",
            "How often a watershed finds just the two discs, in 30 pairs at each level of noise.",
            "limner.distance.experiments.overlapping_discs",
            {"pairs": 30},
            "method",
            "noise 0.3",
        ),
        Experiment(
            "Localisation microscopy",
            "Mean error in nanometres, on 2 fields of simulated filaments.",
            "limner.distance.experiments.localisation",
            {"images": 2, "trials": 6, "size": 128},
            "method",
            "MAE",
        ),
    )

    def recipe(self, scene: Scene) -> Recipe:
        methods, spacing = limner.distance, scene.spacing
        found = self._foreground(scene, scene.image) if thresholds(self, scene) else None
        mask = found.dot("mask") if found else self._given_mask(scene)
        coverage, fit = self._coverage(scene, mask)
        seams = found and found.dot("flattened")
        options = {"split": self.split, "coverage": coverage, "image": seams, "min_size": 0, "spacing": spacing}
        pieces = call("pieces", methods.split_objects, mask, **options)
        objects = call("kept", methods.filter_objects, pieces, **self.options(scene, *_FILTERS))

        truth = scene.truth or (scene.clean and found and self._foreground(scene, scene.clean).dot("mask"))
        distances = self._distances(scene, mask, coverage, truth)
        layers = {
            **distances.drawing.layers,
            "Coverage": Layer(view(Map, coverage, "coverage", "magma", (0, 1)), opacity=1),
            "Mask": Layer(view(Regions, mask, "mask", (HIGHLIGHT,), outline=0), opacity=0.7),
        }
        outputs = {**distances.products.outputs, "coverage": Output("Coverage", coverage, "map")}
        if not scene.source.points:  # These two are filled in later; here they only take the first place.
            layers, outputs = {OBJECTS: Layer(), **layers}, {"objects": Output("Objects", objects), **outputs}
        chosen = {"min_size": call("speck", methods.speck_size, pieces)}
        chosen |= {name: found.dot(name) for name in _FOREGROUND[:-1]} if found else {}
        chosen |= {"salt": fit.dot("salt"), "pepper": fit.dot("pepper"), "blur": fit.dot("smoothing")} if fit else {}
        return Recipe(
            "Slide Split until touching objects come apart. Click a pixel to see its distribution of distances.",
            Products(outputs, found=objects, truth=truth),
            Drawing(layers),
            Readings(
                distances.readings.figures,
                (*distances.readings.charts, *self._curve(fit)),
                tuple(node.dot("notices") for node in (found, fit) if node),
                chosen,
            ),
        )

    def _foreground(self, scene: Scene, image: Node) -> Node:
        options = self.options(scene, *_FOREGROUND) | {"channel_axis": scene.channel_axis, "spacing": scene.spacing}
        return call("foreground", limner.distance.find_foreground, image, **options)

    def _given_mask(self, scene: Scene) -> Node:
        if self.coverage == "given":
            return call("mask", np.greater, _probabilities(scene), 0.5)
        return call("mask", np.greater, scene.mask or scene.image, 0)

    def _coverage(self, scene: Scene, mask: Node) -> tuple[Node, Node | None]:
        """The coverage, and the fit that chose it if there was one."""
        methods, spacing = limner.distance, scene.spacing
        if self.coverage == "given":
            return _probabilities(scene), None
        if self.coverage == "uniform":
            return call("coverage", methods.uniform_coverage, mask, rho=self.rho), None
        if self.coverage == "kernel":
            options = self.options(scene, "kernel", "radius", *_SOFT, "normalise", "p_min", "within_mask")
            return call("coverage", methods.kernel_coverage, mask, spacing=spacing, **options), None
        options = self.options(scene, "salt", "pepper", smoothing="blur")
        fit = call("fit", methods.fit_coverage, mask, spacing=spacing, **options)
        return fit.dot("coverage"), fit

    def _distances(self, scene: Scene, mask: Node, coverage: Node, truth: Node | None) -> Recipe:
        """The distance maps, beside their rival, and their errors if there is a truth."""
        methods, unit = limner.distance, scene.unit
        if self.inside:
            mask, coverage = call("outside", np.logical_not, mask), call("uncovered", np.subtract, 1, coverage)
        reach = {"d_max": self.d_max, "spacing": scene.spacing}
        maps = call("maps", methods.distance_maps, coverage, p_max=self.p_max, **reach)
        sampled = call("sampled", methods.monte_carlo, coverage, samples=self.samples, **reach)
        rival_options = self.options(scene, "k", method="rival", radius="rival_radius")
        if self.rival in ("threshold", "fuzzy"):
            rival_options["coverage"] = coverage
        rival = call("rival", methods.rival_distance, mask, **rival_options, **reach)
        sdt, rival_name = maps.dot("lower"), next(name for name, key in RIVALS.items() if key == self.rival)

        def distance_layer(node: Node) -> Layer:
            return Layer(view(report.distance_map, sdt, node, unit), opacity=0.85, follows=sampled)

        one = call("one", methods.realisation, coverage, rng=self.samples)
        layers = {
            "Distance": distance_layer(sdt),
            rival_name: distance_layer(rival),
            "Upper bound": distance_layer(maps.dot("upper")),
            "Variance": Layer(view(Map, maps.dot("variance"), "variance", "magma", unit=f"{unit}²"), opacity=0.9),
            "One realisation": Layer(view(Regions, one, "kept", outline=0), opacity=1),
            "Monte Carlo mean": distance_layer(sampled.dot("mean")),
            "Monte Carlo margin": Layer(view(Map, sampled.dot("margin"), "margin", "magma", unit=unit), opacity=0.9),
        }
        figures: tuple[Node, ...] = ()
        if truth:
            target = call("target", np.logical_not, truth) if self.inside else truth
            exact = call("exact", distance_to, target, spacing=scene.spacing)
            error = call("error", absolute_error, sdt, exact)
            layers["Distance error"] = Layer(view(Map, error, "error", "magma", unit=unit), opacity=0.9)
            figures = (call("errors", report.errors, sdt, rival, exact, rival_name, unit),)
        charts: tuple[Node, ...] = ()
        if scene.probe:
            spread = call("spread", methods.distance_distribution, coverage, scene.probe, **reach)
            charts = (view(report.spread_chart, spread, unit),)
        outputs = {
            "distance": Output("Distance", sdt, "map", main=True),
            "variance": Output("Variance", maps.dot("variance"), "map"),
        }
        return Recipe("", Products(outputs), Drawing(layers), Readings(figures, charts))

    def _curve(self, fit: Node | None) -> tuple[Node, ...]:
        if fit:
            return (view(report.threshold_chart, fit.dot("crossover"), fit.dot("width"), 1),)
        return (
            (view(report.threshold_chart, self.crossover, self.width, self.steepness),)
            if self.coverage == "kernel"
            else ()
        )


_FOREGROUND = ("polarity", "smoothing", "flatten", "threshold", "adaptive")
_FILTERS = ("min_size", "max_size", "keep_border")
_SOFT = ("crossover", "width", "steepness")


def _probabilities(scene: Scene) -> Node:
    """The image as a probability map: floats as they are, and whole numbers as a share of their type's largest."""
    if scene.channel_axis is not None:
        raise limner.InputError("A probability map has one channel. Choose it under Image, or another coverage.")
    data = scene.source.facts.data
    peak = int(np.iinfo(data.dtype).max) if data.dtype.kind in "iu" and data.max() > 1 else 1
    return call("coverage", np.divide, scene.image, peak)
