"""The Learn menu's entries beyond the methods' own lessons."""

from markupsafe import Markup

from limner_app.state.teaching.tutor import EXERCISES
from limner_app.views.parts.markup import button, join, manual_link, tag


def teaching_entries() -> Markup:
    return join(
        (
            tag("h3", "Exercises"),
            *(button(title, "lesson", key) for key, title in EXERCISES.items()),
            tag("h3", "For lecturers"),
            button(
                "Record a lesson", "record", title="Make steps of what you do in the page, and save them as one file."
            ),
            tag("button", "Present", type="button", data_present="", title="Large type, for a projector. Esc leaves."),
            manual_link("How lessons work", "tutorials/learn"),
        )
    )
