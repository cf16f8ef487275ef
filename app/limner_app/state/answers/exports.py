"""What the objects of the whole project can be saved as."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import Any

import limner
from limner.arrays import InputError
from limner.io.writers.annotations import Annotated
from limner.measure import summarise_conditions
from limner.objects.naming import classes_of
from limner.steps import Progress, Steps
from limner.table import Table
from limner_app.state.answers.findings import Answers, Findings
from limner_app.state.engine.graph import Results
from limner_app.state.output.exports import csv_file, figures, zipped
from limner_app.state.output.script import safe_name
from limner_app.state.pipeline.gates import class_colours
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.files import File, stem
from limner_app.state.study import jobs
from limner_app.state.study.outcomes import ImageResult
from limner_app.state.study.snapshot import Snapshot


@dataclass(frozen=True)
class _Asked:
    """The findings, and the choices that held when an export was asked for."""

    snapshot: Snapshot
    findings: Findings
    plotted: str | None
    statistic: str

    @property
    def colours(self) -> dict[str, str]:
        met = {name for table in self.findings.tables.values() for name in classes_of(table).tolist()}
        return class_colours(self.snapshot.project.pipeline.classes, self.findings.gates, met)


def _objects(asked: _Asked) -> Steps[File]:
    yield Progress("Exporting", 0)
    return csv_file("objects.csv", asked.findings.objects())


def _images(asked: _Asked) -> Steps[File]:
    yield Progress("Summarising", 0)
    return csv_file("by-image.csv", asked.findings.images(asked.statistic))


def _figures(asked: _Asked) -> Steps[File]:
    """What stands beside each image, such as the share of each class or the volume."""

    def row(result: ImageResult, found: Mapping[str, float]) -> dict[str, Any]:
        return {"image": result.name, "condition": result.condition, **found}

    def computed(result: ImageResult, plan: Plan, results: Results) -> Steps[dict[str, Any]]:
        return row(result, (yield from figures(plan, results)))

    if asked.findings.gates:  # The figures that were kept are of all the objects.
        rows = yield from asked.snapshot.visit(computed)
    else:
        rows = [row(each, each.figures) for each in asked.findings.results]
    return csv_file("figures.csv", Table.from_rows(rows))


def _conditions(asked: _Asked) -> Steps[File]:
    yield Progress("Summarising", 0)
    return csv_file("by-condition.csv", summarise_conditions(asked.findings.images(asked.statistic)))


def _plot(asked: _Asked) -> Steps[File]:
    yield Progress("Plotting", 0)
    images, column, objects = asked.findings.plot(asked.findings.chosen(asked.plotted), asked.statistic)
    return File("plot.svg", limner.io.write_plot(images, column, objects))


def _coco(asked: _Asked) -> Steps[File]:
    return File("coco.json", (yield from _counting(limner.io.write_coco, asked)))


def _yolo(asked: _Asked) -> Steps[File]:
    return File("yolo.zip", (yield from _counting(limner.io.write_yolo, asked)))


def _geojson(asked: _Asked) -> Steps[File]:
    """QuPath takes one file for each image."""
    files, colours, results = list[File](), asked.colours, asked.findings.results
    for result, (_, labels, table) in zip(results, _annotated(asked.findings), strict=True):
        yield Progress("Outlining", len(files) / len(results))
        name = safe_name(f"{stem(result.name)}.geojson")
        box = result.outcome.box if result.outcome else None
        files.append(File(name, limner.io.write_geojson(labels, table, colours=colours, box=box)))
    return zipped("geojson.zip", files) if files[1:] else files[0]


def _counting(writer: Any, asked: _Asked) -> Steps[bytes]:
    """A writer takes its images one by one, and does not know how many there are."""
    steps, done = writer.steps(_annotated(asked.findings), classes=[*asked.colours]), 0
    while True:
        try:
            yield Progress(next(steps).stage, done / len(asked.findings.results))
        except StopIteration as finished:
            return finished.value
        done += 1


def _annotated(findings: Findings) -> Iterator[Annotated]:
    """Each image under its file's path from the folder that holds them all, or where that is not its own, its name."""
    root = commonpath([each.entry.folder for each in findings.results])
    paths = [
        str(PurePosixPath(each.entry.folder, each.entry.own.image[0].name).relative_to(root))
        for each in findings.results
    ]
    for result, path in zip(findings.results, paths, strict=True):
        labels = result.labels()
        assert labels is not None and result.outcome
        if box := result.outcome.box:  # Under the slide's own name, they would be taken for pixels of the whole.
            level = result.outcome.whereabouts.get("level", 0)
            yield f"{stem(result.name)}-level{level}-part{'_'.join(map(str, box))}.png", labels, result.table
        else:
            yield (path if paths.count(path) == 1 else result.name), labels, result.table


WRITERS: dict[str, Callable[[_Asked], Steps[File]]] = {
    "objects": _objects,
    "images": _images,
    "conditions": _conditions,
    "figures": _figures,
    "plot": _plot,
    "coco": _coco,
    "yolo": _yolo,
    "geojson": _geojson,
}


def export(answers: Answers, key: str, save: Callable[[File], object] | None = None) -> None:
    """Compute the images that are missing, and `save` one of the `WRITERS`' files, by default as a download."""
    bench, gates, choices = answers.bench, answers.gates, (answers.plotted, answers.statistic)
    snapshot = bench.snapshot()

    def steps() -> Steps[None]:
        findings = Findings((yield from snapshot.complete()), gates)
        if not findings.results:
            raise InputError("There are no objects to export: every image is excluded or has no result.")
        (save or bench.host.save)((yield from WRITERS[key](_Asked(snapshot, findings, *choices))))
        if missing := sum(findings.left_out.values()):
            subject = "1 image has no result, and is" if missing == 1 else f"{missing} images have no result, and are"
            bench.host.tell(f"{subject} left out. The list of images says why.", error=True)

    bench.chores.add("Exporting", steps, jobs.WRITERS)
