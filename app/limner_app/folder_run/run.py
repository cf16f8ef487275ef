"""From the command's arguments to the results on disk."""

import glob
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

import limner
import limner_app.state
from limner.arrays import InputError
from limner.io import check_file_size
from limner.steps import drain
from limner_app.folder_run.results import ResultsFolder, without_results
from limner_app.folder_run.workers import in_parallel
from limner_app.state.engine.graph import Results
from limner_app.state.output import batch
from limner_app.state.output.batch import Job, Outcome, Procedure
from limner_app.state.output.project_file import read_project
from limner_app.state.pipeline.opening import naming, series_of
from limner_app.state.project.document import File
from limner_app.state.project.pairing import is_clutter

_HEADER_BYTES = 2**20
_KILLED = "Its process was killed, most likely for lack of memory. Try fewer --jobs."


def run_on_files(project: Path, names: Sequence[str], out: Path, cores: int, overwrite: bool) -> bool:
    """Write each image's results, and the tables, into `out`, and return whether every image was done.

    A file that fails is reported, and the rest go on. After an interrupt the tables hold what is finished.
    """
    with naming(project.name):
        document = read_project(_load(project).data)
    inputs = without_results(list(dict.fromkeys(_expand(names))), out)
    if not (jobs := batch.pair(inputs, document, _series_of)):
        raise InputError("There are no images to run it on.")
    folder = ResultsFolder(out, inputs)
    procedure = drain(batch.prepare(document, Results()))
    outcomes, keys = {job.name: Outcome(job.name, error=batch.STOPPED) for job in jobs}, {}
    for job in filter(lambda job: folder.has_record(job.name), jobs):
        with suppress(InputError, OSError):  # Its own job reports that.
            keys[job.name] = _key(procedure, _loaded(job))
            outcomes[job.name] = folder.recall(job.name, keys[job.name]) or outcomes[job.name]
    if not overwrite:
        folder.refuse_replacing(outcomes, keys)
    waiting = [job for job in jobs if outcomes[job.name].error]
    try:
        for outcome in _run(procedure, waiting, folder, cores):
            outcomes[outcome.name] = outcome
    finally:
        listed = [replace(outcomes[job.name], source=job.source) for job in jobs]
        if any(outcome.error != batch.STOPPED for outcome in listed):
            folder.keep_tables(batch.tables(listed))
            print(batch.summary(listed, len(jobs) - len(waiting)), *procedure.notices, f"The results are in {out}.")
    return not any(outcome.error for outcome in listed)


def _run(procedure: Procedure, jobs: Sequence[Job[Path]], folder: ResultsFolder, cores: int) -> Iterator[Outcome]:
    """Each job's outcome, once its files are in the `folder`."""
    work = partial(_process, procedure)
    with closing(in_parallel(work, jobs, cores) if jobs[1:] else ((job, work(job)) for job in jobs)) as finished:
        for job, result in tqdm(finished, total=len(jobs), unit="image", disable=None if jobs[1:] else True):
            key, outcome = result or ("", Outcome(job.name, error=_KILLED))
            try:
                folder.keep(outcome, job.image[0].name, key)
            except (InputError, OSError) as error:
                outcome = Outcome(job.name, error=f"Its results were not written. {error}")
            if outcome.error:
                tqdm.write(f"{job.name}: {outcome.error}", sys.stderr)
            yield replace(outcome, files=())


def _process(procedure: Procedure, job: Job[Path]) -> tuple[str, Outcome]:
    try:
        loaded = _loaded(job)
    except (InputError, OSError) as error:
        return "", Outcome(job.name, error=str(error))
    return _key(procedure, loaded), drain(procedure.process(loaded))


def _key(procedure: Procedure, job: Job[File]) -> str:
    return f"{procedure.key(job)}-{_code()}"


@cache
def _code() -> str:
    """A digest of the code that computes results, so that those of another release are not taken for its own."""
    folders = (Path(package.__path__[0]) for package in (limner, limner_app.state))
    return File("", b"".join(path.read_bytes() for each in folders for path in sorted(each.rglob("*.py")))).digest[:8]


def _expand(names: Sequence[str]) -> Iterator[Path]:
    """Files, the files in folders, and patterns that the shell left alone; but no clutter, and no projects."""
    for name in names:
        for path in map(Path, [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]):  # noqa: PTH207
            found = sorted(p for p in path.iterdir() if p.is_file() and p.name[0] != ".") if path.is_dir() else [path]
            yield from (each for each in found if not is_clutter(each.name) and each.suffix != ".limner")


def _series_of(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return series_of(File(path.name, stream.read(_HEADER_BYTES)))
    except OSError:
        return None  # Its own job reports that.


def _loaded(job: Job[Path]) -> Job[File]:
    return Job(job.name, tuple(map(_load, job.image)), {role: _load(path) for role, path in job.companions.items()})


def _load(path: Path) -> File:
    check_file_size(path.stat().st_size)
    return File(path.name, path.read_bytes())
