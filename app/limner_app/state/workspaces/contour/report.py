"""The Contour workspace's pictures, figures and charts, made from the method's results."""

from typing import Any

from limner_app.state.display.charts import Chart, Curve
from limner_app.state.display.pictures import Map


def frame_at(result: Any, index: int | None) -> Any:
    """A frame of the finished `result`. While it runs, `result` is the newest frame itself."""
    history = getattr(result, "history", (result,))
    return history[-1 if index is None else min(max(index, 0), len(history) - 1)]


def evidence_map(result: Any) -> Map:
    return Map(result.evidence, "evidence", "diverging")


def figures(result: Any) -> dict[str, Any]:
    last = result.history[-1]
    return {"Iterations": last.iteration, "Stopped": result.stopped, "Energy": last.energy["total"]}


def density_chart(frame: Any, component: int) -> Chart:
    """The densities of one colour `component`. The evidence, where it is a component, comes before the colours."""
    return _densities(
        frame, min(component + (frame.components[0] == "evidence"), len(frame.components) - 1), "Densities"
    )


def evidence_chart(frame: Any) -> Chart:
    return _densities(frame, 0, "Densities of the evidence")


def _densities(frame: Any, component: int, title: str) -> Chart:
    x = frame.values[component]
    curves = [Curve("inside", x, frame.inside[component]), Curve("outside", x, frame.outside[component])]
    if component < len(frame.prior or ()):
        curves.append(Curve("prior", x, frame.prior[component], "dashed"))
    return Chart(title, frame.components[component], "density", tuple(curves))


def energy_chart(result: Any, index: int | None) -> Chart | None:
    if not hasattr(result, "history"):
        return None
    iterations = [frame.iteration for frame in result.history]
    curves = tuple(Curve(name, iterations, values) for name, values in result.energies.items())
    marker = None if index is None else frame_at(result, index).iteration
    return Chart("Energy", "iteration", "energy", curves, marker)


def eigen_chart(learned: Any, component: int) -> Chart:
    component = min(component, len(learned.components) - 1)
    x = learned.values[component]
    eigen = (Curve(f"{n}", x, curve, "dashed") for n, curve in enumerate(learned.eigen[component], 1))
    curves = (Curve("mean", x, learned.mean[component]), *eigen)
    return Chart("Prior: mean and eigen-distributions", learned.components[component], "density", curves)
