"""A batch in the page. Each finished image is kept in the browser until the zip of them all has been handed over."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from limner.arrays import InputError
from limner.steps import Progress, Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import counted
from limner_app.state.output.batch.jobs import pair
from limner_app.state.output.batch.outcomes import STOPPED, Outcome, summary, tables
from limner_app.state.output.batch.procedure import prepare
from limner_app.state.output.exports import zipped
from limner_app.state.pipeline.opening import series_of
from limner_app.state.project.document import Document, File

PACKAGES = ("imagecodecs", "tifffile", "nibabel")


def run(files: Sequence[File], document: Document, results: Results, host: Host) -> Steps[None]:
    """Apply the steps of `document` to each image among `files`. Closing the generator saves what is finished."""
    jobs, keys = pair(files, document, series_of), []
    procedure = yield from prepare(document, results)
    for job in jobs:
        keys.append(procedure.key(job))
        yield Progress("Preparing", len(keys) / len(jobs))
    recalled = host.recall(keys)
    while not recalled.done():
        yield Progress("Preparing", 1)
    kept = recalled.result()
    outcomes = [Outcome(job.name, job.source, error=STOPPED) for job in jobs]
    for index, key in enumerate(keys):
        with suppress(KeyError, InputError):
            outcomes[index] = replace(Outcome.from_bytes(kept.pop(key)), source=jobs[index].source)
    resumed, batch = sum(not each.error for each in outcomes), File("", "".join(keys).encode()).digest
    try:
        for index, job in enumerate(jobs):
            if outcomes[index].error:
                stage = f"File {index + 1} of {len(jobs)}"
                outcomes[index] = yield from counted(procedure.process(job), stage, index, len(jobs))
            if not outcomes[index].error:
                host.keep(keys[index], outcomes[index].to_bytes(), batch, len(jobs))
    except GeneratorExit:
        if any(not each.error for each in outcomes):
            _hand_over(outcomes, resumed, procedure.notices, host)
        raise
    _hand_over(outcomes, resumed, procedure.notices, host)
    host.forget(batch)


def save_kept(kept: Iterable[bytes], host: Host) -> None:
    """Save what the browser kept of a batch that was stopped."""
    host.save(_zip(sorted(map(Outcome.from_bytes, kept), key=lambda outcome: outcome.name)))


def _hand_over(outcomes: Sequence[Outcome], resumed: int, notices: Iterable[str], host: Host) -> None:
    host.save(_zip(outcomes))
    troubled = any(outcome.error or outcome.notices for outcome in outcomes)
    host.tell(" ".join([summary(outcomes, resumed), *notices]), error=troubled)


def _zip(outcomes: Sequence[Outcome]) -> File:
    return zipped("limner-results.zip", (*tables(outcomes), *(file for each in outcomes for file in each.files)))
