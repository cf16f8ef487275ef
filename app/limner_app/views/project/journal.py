"""Python's end of the page's journal: the strokes, slider moves, undos and redos that no stored record holds yet."""

from collections.abc import Iterable
from contextlib import suppress

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.editing.session import Session
from limner_app.state.engine.settings import slid_value
from limner_app.state.pipeline.planning import settings_class
from limner_app.views.messages import Message, listen
from limner_app.views.stage.pointer import Stage


class Journal:
    """`last` names the newest entry that each piece of work has taken. One that is sent twice counts once."""

    def __init__(self, shell: Shell, session: Session, stage: Stage) -> None:
        self._shell, self._session, self._stage = shell, session, stage
        self.last: dict[str, object] = {}
        self._taken: set[tuple[str, str]] = set()
        session.param.watch(lambda event: shell.send("scope", {"onlyHere": event.new}), "only_here")
        listen(shell, {"stroke": self._draw, "travel": self._travel})

    def take(self, entry: Message) -> bool:
        """Take note of an `entry`, and say whether it is new."""
        if (name := (entry["work"], entry["id"])) in self._taken:
            return False
        self._taken.add(name)
        self.last[entry["work"]] = entry["id"]
        return True

    def replay(self, entries: Iterable[Message]) -> None:
        """Make the edits again, on the work that has just been opened."""
        session = self._session
        for entry in entries:
            with suppress(InputError):  # It would have been refused at the time, too.
                if "stroke" in entry:
                    self._draw(entry)
                elif "way" not in entry:
                    self._slide(entry)
                elif session.history.ahead(entry["way"]):  # It never leads out of the work.
                    self._travel(entry)
                else:
                    self._refuse(entry)

    def _draw(self, entry: Message) -> None:
        last, changes = self.last.get(entry["work"]), self._session.changes
        if self.take(entry):
            try:
                self._stage.receive(entry)
            finally:
                if self._session.changes == changes:
                    self.last[entry["work"]] = last
                    self._refuse(entry)

    def _slide(self, entry: Message) -> None:
        session, step, name = self._session, entry["step"], entry["name"]
        parameter = settings_class(step).declared().get(name)
        if self.take(entry) and parameter and entry["image"] in session.project.by_id:
            session.turn_to(entry["image"])
            if entry["beginsDrag"]:
                session.history.end_gesture()
            with session.param.update(only_here=entry["onlyHere"]):
                session.set(step, **{name: slid_value(parameter, entry["position"])})

    def _travel(self, entry: Message) -> None:
        """An undo or redo that leads to other work is no edit of this one, so it leaves the journal."""
        session, way = self._session, entry["way"]
        if (entry["work"], entry["id"]) in self._taken:
            return
        if entry["work"] == session.work and session.history.ahead(way):
            self.take(entry)
        else:
            self._refuse(entry)
        (session.undo if way == "undo" else session.redo)()

    def _refuse(self, entry: Message) -> None:
        self._shell.send("refused", {"work": entry["work"], "id": entry["id"]})
