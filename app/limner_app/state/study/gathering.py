"""The results of the whole project, as one zip."""

import zipfile
from collections.abc import Iterable
from dataclasses import replace

from limner.steps import Progress, Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.host import Host
from limner_app.state.project.files import File
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.background import Study
from limner_app.state.study.jobs import Job
from limner_app.state.study.outcomes import ImageResult, Outcome, summary, tables

NAME = "limner-results.zip"


def save_results(project: Project, study: Study, host: Host, *, everything: bool = False) -> Steps[None]:
    """Save each image's labels, and the tables. With `everything`, maps and previews are computed too."""
    with host.saving(NAME) as stream, zipfile.ZipFile(stream, "w") as archive:

        def write(files: Iterable[File]) -> None:
            for file in files:
                archive.writestr(zipfile.ZipInfo(file.name), file.data, zipfile.ZIP_DEFLATED, 1)

        def in_full(result: ImageResult, job: Job, results: Results) -> Steps[ImageResult]:
            outcome = yield from replace(job, everything=everything).steps(results)
            write(outcome.files)
            return replace(result, outcome=replace(outcome, files=()))

        def take(entry: Entry, outcome: Outcome) -> None:
            write(outcome.files)
            found[entry.id] = ImageResult(entry, project.conditions[entry.id], replace(outcome, files=()))

        found: dict[str, ImageResult] = {}
        if everything:
            yield from study.in_full(take)
        else:
            gated = project.pipeline.step(project.pipeline.workspace).gates
            found = {each.id: each for each in (yield from study.each_job(in_full) if gated else study.complete())}
        for index, result in enumerate(found.values()):
            write(result.outcome.files if result.outcome else ())
            yield Progress("Exporting", index / len(found))
        listed = [found.get(entry.id) or ImageResult(entry, project.conditions[entry.id]) for entry in project.images]
        write(tables(listed))
    host.tell(summary(listed), error=any(each.error for each in listed))
