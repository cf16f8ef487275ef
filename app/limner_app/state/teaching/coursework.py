"""What a student has made of a lesson, as plain immutable data."""

from dataclasses import dataclass, replace

from limner_app.state.project.document import File
from limner_app.state.teaching.lessons import Lesson, LessonStep
from limner_app.state.teaching.scenes import Setting
from limner_app.state.teaching.snapshots import Snapshot


@dataclass(frozen=True)
class Attempt:
    """What a student has made of one step.

    Attributes
    ----------
    prediction : the number of a choice, from 1, or the student's own words
    revealed : whether the notice shows now
    seen : whether it has ever shown, or the goal has been checked. That fixes the prediction
    helped : whether Show me was used
    first, last : the result of the scene as it was given, and the latest one
    met : the result that met the goal
    shortfall : why the `last` result did not, if it was checked
    left : the step as the student left it, if that differs from its scene
    """

    prediction: int | str = ""
    revealed: bool = False
    seen: bool = False
    helped: bool = False
    first: Snapshot | None = None
    last: Snapshot | None = None
    met: Snapshot | None = None
    shortfall: str = ""
    checks: int = 0
    left: Setting | None = None

    def finishes(self, step: LessonStep) -> bool:
        return bool(self.met if step.goal else self.seen if step.asks else self.last)


@dataclass(frozen=True)
class Coursework:
    """A `lesson`, an attempt at each of its steps, and the `index` of the one that the student is at."""

    lesson: Lesson
    attempts: tuple[Attempt, ...]
    index: int = 0
    student: str = ""

    @classmethod
    def blank(cls, lesson: Lesson, index: int = 0) -> "Coursework":
        return cls(lesson, (Attempt(),) * len(lesson.steps), index)

    @property
    def done(self) -> int:
        """The number of steps that are finished."""
        return sum(map(Attempt.finishes, self.attempts, self.lesson.steps))

    @property
    def answers(self) -> tuple[object, ...]:
        """What the student has chosen, typed and had checked."""
        return self.student, *((each.prediction, each.seen, each.checks) for each in self.attempts)

    @property
    def is_begun(self) -> bool:
        changed = any(each.left for each in self.attempts)
        return changed or self.index > 0 or self.answers != self.blank(self.lesson).answers

    def is_of(self, files: tuple[File, ...]) -> bool:
        return {*files} == {*self.lesson.files}

    def carried_to(self, lesson: Lesson) -> "Coursework | None":
        """This work in another edition of its lesson, or None if they have no step in common.

        A step keeps its attempt, wherever it now stands, if it still sets the same problem.
        """
        unclaimed = dict(enumerate(map(_problem, self.lesson.steps)))
        origins: list[int | None] = []
        for problem in map(_problem, lesson.steps):
            origins.append(next((at for at, earlier in unclaimed.items() if earlier == problem), None))
            unclaimed = {at: earlier for at, earlier in unclaimed.items() if at != origins[-1]}
        if len(unclaimed) == len(self.attempts):
            return None
        attempts = tuple(Attempt() if at is None else self.attempts[at] for at in origins)
        index = origins.index(self.index) if self.index in origins else min(self.index, len(origins) - 1)
        return replace(self, lesson=lesson, attempts=attempts, index=index)


def _problem(step: LessonStep) -> tuple[object, ...]:
    """All that an answer depends on. The other words may be mended at will."""
    return step.question, step.choices, step.goal, step.scene.document, step.solution and step.solution.document
