"""The choice of a slide's level, and of a part of it. It shows only for a pyramid."""

from limner.arrays import describe_shape
from limner.io.limits import fits
from limner_app.bridge import Shell
from limner_app.state.editing import slides
from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.document import IMAGE
from limner_app.views.messages import listen
from limner_app.views.parts.markup import button, pane, show, tag


class SlidePanel:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._viewer, self.layout = bench.viewer, pane()
        handlers = {
            "slide-level": lambda m: slides.choose(bench, resolution=int(m["value"])),
            "slide-part": lambda m: slides.take_visible(bench, m["visible"]),
            "slide-whole": lambda _: slides.choose(bench, resolution=None, part=None),
        }
        listen(shell, handlers)
        bench.viewer.param.watch(self._update, "plan")

    def _update(self, *_: object) -> None:
        plan = self._viewer.plan
        image, chosen = plan and plan.scene.source.facts, plan.document.step(IMAGE).parameters if plan else {}
        if not (image and (len(image.levels) > 1 or chosen.get("part") or chosen.get("resolution"))):
            return show(self.layout)
        levels, pixel = [], image.data[(0,) * len(image.shape)].nbytes
        for number, whole in enumerate(image.levels):
            shape = [round(n * a / b) for n, a, b in zip(image.shape, whole, image.levels[image.level], strict=False)]
            label = f"1/{image.levels[0][-1] / whole[-1]:.3g}" if number else "Full"
            size, large = f"{describe_shape(shape)} pixels", not fits(shape, pixel)
            title = f"{size} is past the limits. Zoom in, and take a part." if large else size
            pressed = str(number == image.level and not plan.unread).lower()
            levels.append(
                button(label, "slide-level", number, title=title, aria_pressed=pressed, disabled=large or None)
            )
        help = "Reads what the stage shows at full resolution, or as finely as the limits allow."
        take = tag("button", "Take the part on screen", type="button", data_visible="slide-part", title=help)
        whole = button("Whole slide", "slide-whole") if chosen.get("part") or plan.unread else None
        return show(
            self.layout,
            tag("h3", "Slide"),
            tag("div", *levels, class_="buttons levels", role="group", aria_label="Resolution"),
            tag("div", take if len(image.shape) == 2 and not plan.unread else None, whole, class_="buttons"),
        )
