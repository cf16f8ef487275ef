"""``limner run``: a batch over files on disk, on several cores."""

import glob
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from limner.arrays import InputError
from limner.io import check_file_size
from limner.steps import drain
from limner_app.state.engine.graph import Results
from limner_app.state.output import batch
from limner_app.state.output.project_file import read_project
from limner_app.state.pipeline.opening import naming, series_of
from limner_app.state.project.document import File, stem

_HEADER_BYTES = 2**20


def run_on_files(project: Path, names: Sequence[str], out: Path, cores: int, overwrite: bool) -> list[batch.Outcome]:
    """Write each image's results, and the tables, into `out`. A file that fails is reported, and the rest go on."""
    with naming(project.name):
        document = read_project(_load(project).data)
    jobs = batch.pair(list(dict.fromkeys(_expand(names))), document, _series_of)
    if not jobs:
        raise InputError("There are no files to run it on.")
    if not overwrite:
        _refuse_overwriting(out, jobs)
    procedure = drain(batch.prepare(document, Results()))
    out.mkdir(parents=True, exist_ok=True)
    outcomes = _in_parallel(procedure, jobs, out, cores) if jobs[1:] else [_process(procedure, jobs[0], out)]
    for table in batch.tables(jobs, outcomes):
        (out / table.name).write_bytes(table.data)
    return outcomes


def _in_parallel(
    procedure: batch.Procedure, jobs: Sequence[batch.Job[Path]], out: Path, cores: int
) -> list[batch.Outcome]:
    pool = ProcessPoolExecutor(max(1, min(cores, len(jobs))), get_context("spawn"))
    try:
        started = {pool.submit(_process, procedure, job, out): job for job in jobs}
        for future in tqdm(as_completed(started), total=len(jobs), unit="image", disable=None):
            if error := _outcome(future, started[future]).error:
                tqdm.write(f"{started[future].name}: {error}", sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return [_outcome(future, job) for future, job in started.items()]


def _expand(names: Sequence[str]) -> Iterator[Path]:
    """Files, the files in folders, and patterns that the shell left alone."""
    for name in names:
        for path in map(Path, [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]):  # noqa: PTH207
            inside = path.iterdir() if path.is_dir() else None
            yield from [path] if inside is None else sorted(p for p in inside if p.is_file() and p.name[0] != ".")


def _series_of(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return series_of(File(path.name, stream.read(_HEADER_BYTES)))
    except OSError:
        return None  # Its own job reports that.


def _load(path: Path) -> File:
    check_file_size(path.stat().st_size)
    return File(path.name, path.read_bytes())


def _refuse_overwriting(out: Path, jobs: Sequence[batch.Job[Path]]) -> None:
    prefixes = tuple(f"{stem(job.name).lower()}-" for job in jobs)
    for path in sorted(out.iterdir()) if out.exists() else ():
        if path.name.lower() in batch.TABLES or path.name.lower().startswith(prefixes):
            raise InputError(f"{path} is there already. Choose another --out, or pass --overwrite.")


def _process(procedure: batch.Procedure, job: batch.Job[Path], out: Path) -> batch.Outcome:
    try:
        image = tuple(map(_load, job.image))
        companions = {role: _load(path) for role, path in job.companions.items()}
        outcome = drain(batch.process(procedure, batch.Job(job.name, image, companions)))
        for file in outcome.files:
            (out / file.name).write_bytes(file.data)
    except (InputError, OSError) as error:
        return batch.Outcome(job.name, error=str(error))
    return replace(outcome, files=())


def _outcome(future: Future[batch.Outcome], job: batch.Job[Path]) -> batch.Outcome:
    try:
        return future.result()
    except BrokenProcessPool:
        return batch.Outcome(job.name, error="A worker was killed, most likely for lack of memory. Try --jobs 1.")
