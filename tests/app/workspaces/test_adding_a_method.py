"""The workspace that docs/architecture.md writes needs nothing else changed to work like the other four."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np

import limner
from limner.grid.threshold import otsu
from limner.steps import drain
from limner_app.state.editing.sweeps import sweep
from limner_app.state.output import exports, project_file
from limner_app.state.workspaces import WORKSPACES

PAGE = Path(__file__).parents[3] / "docs/architecture.md"


def test_a_fifth_workspace_is_exported_saved_swept_chained_and_batched(desk, as_file, spots, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "fifth", module := ModuleType("fifth"))
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1], vars(module))
    monkeypatch.setitem(WORKSPACES, "threshold", module.Threshold)
    image, other = spots()[0], spots(1)[0]
    desk.open(file := as_file("spots.png", image), workspace="threshold")
    desk.set(factor=1.2)
    expected = image > 1.2 * otsu(image)
    np.testing.assert_array_equal(limner.read_labels(desk.export("mask.png")), expected)

    saved = project_file.read_project(project_file.write_project(desk.session.document).data)
    assert saved.step("threshold").parameters == {"published": False, "step_name": "", "channel": None, "factor": 1.2}
    assert len(drain(sweep(desk.session.document, "factor", desk.viewer.focus, desk.bench.results())).values) > 5

    monkeypatch.chdir(tmp_path)
    Path(file.name).write_bytes(file.data)
    exec(exports.script(desk.bench.full_plan()).text, variables := {})
    np.testing.assert_array_equal(variables["mask"], expected)

    desk.add(as_file("other.png", other))
    made = desk.export_all()["other-mask.png"]
    np.testing.assert_array_equal(limner.read_labels(made), other > 1.2 * otsu(other))

    desk.do(desk.session.feed, "distance", "mask")
    assert desk.output("objects").max() == 2
