"""Python's side of the classes in the tool bar."""

from limner_app.bridge import Shell
from limner_app.state.display import colours
from limner_app.state.editing.classes import ClassList
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.views.messages import listen

_SWATCHES = 9  # The colour-blind-safe ones.


class ClassBar:
    def __init__(self, shell: Shell, viewer: Viewer) -> None:
        self._shell, self._viewer, self._list = shell, viewer, ClassList(viewer)
        viewer.param.watch(lambda _: self._describe(), "plan")
        listen(
            shell,
            {
                "class-add": lambda _: self._describe(added=self._list.add()) if viewer.plan else None,
                "class-change": lambda m: self._list.change(m["number"], name=m.get("name"), colour=m.get("colour")),
                "class-remove": lambda m: self._list.remove(m["number"]),
            },
        )

    def _describe(self, added: int | None = None) -> None:
        classes, listed = self._list.listed()
        described = [vars(each) | {"label": classes.label(each.number)} for each in (*listed, classes[0])]
        palette, work = colours.LABELS[:_SWATCHES], self._viewer.session.work
        self._shell.send("classes", {"listed": described, "palette": palette, "added": added, "work": work})
