"""The results of the whole project, as one zip."""

import zipfile
from collections.abc import Iterable
from dataclasses import replace

from limner.steps import Progress, Steps
from limner_app.state.engine.graph import Results, ancestry
from limner_app.state.engine.host import Host
from limner_app.state.output import exports
from limner_app.state.project.files import File
from limner_app.state.project.project import Entry
from limner_app.state.study.jobs import Job
from limner_app.state.study.outcomes import ImageResult, Outcome, summary, tables
from limner_app.state.study.snapshot import Snapshot

NAME = "limner-results.zip"


def save_results(snapshot: Snapshot, host: Host, *, everything: bool = False) -> Steps[None]:
    """Save each image's labels, and the tables. With `everything`, maps and previews are computed too."""
    project = snapshot.project
    with host.saving(NAME) as stream, zipfile.ZipFile(stream, "w") as archive:

        def write(files: Iterable[File]) -> None:
            for file in files:
                archive.writestr(zipfile.ZipInfo(file.name), file.data, zipfile.ZIP_DEFLATED, 1)

        def gated(result: ImageResult, job: Job, results: Results) -> Steps[ImageResult]:
            outcome = (yield from _after_gates(result, job, results)) or (yield from job.steps(results))
            write(outcome.files)
            return replace(result, outcome=replace(outcome, files=()), gates=())

        def take(entry: Entry, outcome: Outcome) -> None:
            write(outcome.files)
            found[entry.id] = ImageResult(entry, project.conditions[entry.id], replace(outcome, files=()))

        found: dict[str, ImageResult] = {}
        if everything:
            yield from snapshot.in_full(take)
        else:
            found = {each.id: each for each in (yield from snapshot.complete())}
            if any(each.gates for each in found.values()):
                found = {each.id: each for each in (yield from snapshot.each_job(gated))}
        for index, result in enumerate(found.values()):
            write(result.outcome.files if result.outcome else ())
            yield Progress("Exporting", index / len(found))
        listed = [found.get(entry.id) or ImageResult(entry, project.conditions[entry.id]) for entry in project.images]
        write(tables(listed, project.pipeline))
    host.tell(summary(listed), error=any(each.error for each in listed))


def _after_gates(result: ImageResult, job: Job, results: Results) -> Steps[Outcome | None]:
    """The outcome of `job`, from the labels and the table that were kept, unless those cannot give all of it."""
    if result.state != "done" or not result.outcome or job.document.truth or job.document.region:
        return None
    plan, outcome = (yield from job.plan(results)), result.outcome.under(result.gates)
    if not plan.scene.table:
        return outcome
    formats = exports.main_formats(plan)
    labels = {name: each for name, each in exports.main_outputs(plan).items() if each.kind == "labels"}
    results.known |= {plan.scene.table: outcome.table} | {each.node: result.labels(n) for n, each in labels.items()}
    files, figures = [], {name: result.outcome.figures.get(name, value) for name, value in outcome.figures.items()}
    for path, content in (exports.array_file(plan, name, formats[name]) for name in labels):
        files.append(File(path, (yield from results.steps(content))))
    for node in plan.recipe.readings.figures:
        if plan.scene.table in ancestry([node]):
            figures |= yield from results.steps(node)
    return replace(outcome, files=tuple(files), figures=figures)
