"""The folder that results go to. It keeps a record of what was written, which tells those files from the user's."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from limner.arrays import InputError
from limner_app.state.output.script import safe_name
from limner_app.state.project.files import File, stem
from limner_app.state.study.outcomes import TABLES, Outcome

RECORDS = ".limner-run"
_OF_TABLES = ""  # The name of the record of the run's tables, which no image has.


@dataclass(frozen=True)
class Record:
    """The `files` that were written for the job called `name`, with their digests.

    Attributes
    ----------
    image : the name of the job's first file
    key : names all that the files follow from
    """

    name: str
    image: str
    key: str
    files: Mapping[str, str]


def without_results(paths: Sequence[Path], out: Path) -> list[Path]:
    """`paths` without what a run has written into `out`, or beside an image that is among them."""
    given, ours = set(paths), set()
    for folder in {path.parent for path in paths}:
        for name, record in _written(folder, _records(folder)).items():
            if record.name == _OF_TABLES or folder / record.image in given or folder.resolve() == out.resolve():
                ours.add(folder / name)
    return [path for path in paths if path not in ours]


class ResultsFolder:
    """`path`, which is made if need be. Nothing there replaces one of the `inputs`, or any other file beside them."""

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except OSError as error:
            raise InputError(f"Results cannot be written into {path}: {error.strerror}.") from error
        self._path, self._records, here = path, _records(path), path.resolve()
        self._written = _written(path, self._records)
        places = (place for each in inputs for place in (each.resolve(), each.parent.resolve() / each.name))
        self._inputs = {place.name for place in places if place.parent == here}
        others = {each.name for each in path.iterdir()} - self._written.keys() if self._inputs else ()
        self._users = {name.lower() for name in others}
        self._refuse_users(TABLES)

    def has_record(self, name: str) -> bool:
        return name in self._records

    def recall(self, name: str, key: str) -> Outcome | None:
        """The outcome of an earlier run, if it had the same `key` and its files are still as they were written."""
        record = self._records[name]
        if record.key == key and record.files.keys() <= self._written.keys():
            with suppress(InputError, OSError):
                return Outcome.from_bytes((self._path / RECORDS / f"{key}.outcome").read_bytes())
        return None

    def refuse_replacing(self, names: Collection[str], keys: Mapping[str, str]) -> None:
        """Refuse a run of the jobs called `names` that would lose anything. `keys` are of those that have a record."""
        prefixes = tuple(f"{safe_name(stem(name)).lower()}-" for name in names)
        for path in sorted(self._path.iterdir()):
            if record := self._written.get(path.name):
                # Another image's results would stay, but drop out of the tables.
                lost = record.name != _OF_TABLES and keys.get(record.name) != record.key
            else:
                lost = path.name not in self._inputs and path.name.lower().startswith((*prefixes, *TABLES))
            if lost:
                raise InputError(f"{path} is there already. Choose another --out, or pass --overwrite.")

    def keep(self, name: str, outcome: Outcome, image: str, key: str) -> None:
        """Replace an image's results by those of `outcome`, which has none if it failed."""
        record = Record(name, image, key, {file.name: file.digest for file in outcome.files})
        notes = [] if outcome.error else [File(f"{key}.outcome", replace(outcome, files=()).to_bytes())]
        self._replace(record, outcome.files, notes)

    def keep_tables(self, tables: Sequence[File]) -> None:
        self._replace(Record(_OF_TABLES, "", "", {file.name: file.digest for file in tables}), tables, [], TABLES)

    def _replace(self, record: Record, files: Sequence[File], notes: list[File], stale: Iterable[str] = ()) -> None:
        """All is written aside first, so a full disk harms nothing. No file then appears before its record."""
        self._refuse_users(record.files)
        records, old = self._path / RECORDS, self._records.get(record.name)
        aside = records / "unfinished"
        listed = File(f"{File('', record.name.encode()).digest}.json", json.dumps(asdict(record)).encode())
        moves = [(file, records) for file in (*notes, listed)] + [(file, self._path) for file in files]
        try:
            aside.mkdir(parents=True, exist_ok=True)
            for file, _ in moves:
                (aside / file.name).write_bytes(file.data)
            for name in (*stale, *(name for name in (old.files if old else ()) if self._written.get(name) is old)):
                (self._path / name).unlink(missing_ok=True)
            if old:
                (records / f"{old.key}.outcome").unlink(missing_ok=True)
            for file, folder in moves:
                (aside / file.name).replace(folder / file.name)
        finally:
            shutil.rmtree(aside, ignore_errors=True)
        self._written |= dict.fromkeys(record.files, record)

    def _refuse_users(self, names: Iterable[str]) -> None:
        for name in names:
            if name.lower() in self._users:
                raise InputError(f"{self._path / name} is a file of yours, beside the inputs. Choose another --out.")


def _records(folder: Path) -> dict[str, Record]:
    def readable() -> Iterator[Record]:
        for path in (folder / RECORDS).glob("*.json"):
            with suppress(OSError, TypeError, ValueError):  # The files of a damaged record count as the user's.
                record = Record(**json.loads(path.read_bytes()))
                if all(Path(name).name == name for name in (f"{record.key}.outcome", *record.files)):
                    yield record

    return {record.name: record for record in readable()}


def _written(folder: Path, records: Mapping[str, Record]) -> dict[str, Record]:
    """The record of each file in `folder` that is still as it was written."""
    written = {}
    for record in records.values():
        for name, digest in record.files.items():
            with suppress(OSError):
                if File(name, (folder / name).read_bytes()).digest == digest:
                    written[name] = record
    return written
