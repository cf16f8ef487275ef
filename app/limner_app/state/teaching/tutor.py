"""Walks a student through a lesson, in the real workspaces."""

from typing import Any

import param

from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.document import File
from limner_app.state.teaching.lessons import Lesson, Setting, read_lesson
from limner_app.state.workspaces import WORKSPACES


class Tutor(param.Parameterized):
    lesson: Any = param.Parameter(None)
    index: Any = param.Integer(0)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench

    async def begin_bundled(self, key: str) -> None:
        """A workspace's lesson has the workspace's key."""
        if key not in WORKSPACES or not WORKSPACES[key].has_lesson:
            return self._bench.host.tell(f"There is no lesson called {key!r}.", error=True)
        return await self.begin((File(f"{key}.toml", await self._bench.host.fetch(f"lessons/{key}.toml")),))

    async def begin(self, files: tuple[File, ...]) -> None:
        lesson = await read_lesson(files, self._bench.samples)
        await self._bench.host.require("markdown")
        self._bench.replacing_examples(lambda: self.go(0, lesson))

    def go(self, index: int, lesson: Lesson | None = None) -> None:
        """Open a step's scene as new work, so that whatever was open before is kept."""
        lesson = lesson or self.lesson
        if lesson and 0 <= index < len(lesson.steps):
            scene = lesson.steps[index].scene
            self.param.update(lesson=lesson, index=index)
            self._bench.open_document(scene.document, then=lambda: self._arrange(scene))

    def solve(self) -> None:
        """Do the step's task for the student."""
        step, bench = self.lesson.steps[self.index], self._bench
        if bench.session.document.image != step.scene.document.image:
            return bench.open_document(step.scene.document, then=self.solve)
        bench.session.edit(step.solution.document, own=False)
        self._arrange(step.solution)
        if step.solution.pin:
            bench.viewer.pin(step.scene.document, step.scene.layer)
        return None

    def close(self) -> None:
        self.lesson = None

    def _arrange(self, setting: Setting) -> None:
        viewer = self._bench.viewer
        viewer.param.update(layer=setting.layer, compare=setting.compare, pinned=None)
        viewer.look(probe=setting.probe, frame=setting.frame)
        if setting.press:
            self._bench.act(setting.press)
