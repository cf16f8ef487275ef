"""A stroke that begins a new object, such as a box, accepts what was outlined before it."""

from dataclasses import replace

from limner.steps import Steps
from limner.strokes import Stroke
from limner_app.state.editing.session import Session
from limner_app.state.engine.graph import Results
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.memory import require_room
from limner_app.state.pipeline.planning import plan
from limner_app.state.project.document import Document
from limner_app.state.workspaces.seeds.accepted import ACCEPT
from limner_app.state.workspaces.seeds.parameters import uses_prior


def accept_before(stroke: Stroke, session: Session, image: str, key: str, results: Results) -> Steps[None]:
    """Accept what the strokes before `stroke` give on an `image`, which need not be open. It is no step to undo."""
    if not (document := _holding(stroke, session, image, key)):
        return
    strokes = document.step(key).strokes
    planned = plan(document.with_step(key, strokes=strokes[: strokes.index(stroke)]), results.value, Focus(full=True))
    action = next((each for each in planned.recipe.actions if each.label == ACCEPT), None)
    if action and action.make and uses_prior(planned.workspace, planned.scene):  # With no prior a box gives nothing.
        require_room(planned)
        file = yield from results.steps(action.make(()))
        if _holding(stroke, session, image, key):
            showing = session.project.current
            session.turn_to(image)
            session.amend(session.finished(key, action.role, file, planned.scene.used))
            session.turn_to(showing)


def _holding(stroke: Stroke, session: Session, image: str, key: str) -> Document | None:
    """The image's document, unless the stroke has gone from it meanwhile."""
    entry = session.project.by_id.get(image)
    has_it = entry and stroke in entry.own.step(key).strokes
    return replace(session.project.document(entry), workspace=key) if has_it else None
