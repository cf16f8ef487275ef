"""Stands in for the app's page, to test the bridge by itself: one of each widget, and a way to run code in Python."""

import ast
import asyncio
import inspect

import numpy as np
import panel as pn
from bokeh.models import ColorBar, ColumnDataSource, DataTable, LinearColorMapper, TableColumn
from bokeh.plotting import figure


def build(shell):
    log = []
    slider = pn.widgets.IntSlider(label="Level", end=100)
    button, broken = pn.widgets.Button(label="Press"), pn.widgets.Button(label="Break")
    text, note = pn.widgets.TextInput(label="Words"), pn.pane.HTML("Nothing yet")
    others = pn.Row(
        pn.widgets.Toggle(label="Toggle"),
        pn.widgets.Checkbox(label="Checkbox"),
        pn.widgets.Switch(),
        pn.widgets.Select(options=["a", "b"], width=80),
        pn.widgets.RadioButtonGroup(options=["c", "d"]),
        pn.widgets.FloatSlider(width=80),
        pn.widgets.FloatInput(width=80),
        pn.widgets.IntInput(width=80),
        pn.widgets.MenuButton(label="Menu", items=["e"], width=80),
    )
    image = ColumnDataSource({"image": [np.eye(3, dtype=np.uint32)]}, name="image")
    plot = figure(width=300, height=200)
    plot.image_rgba("image", x=0, y=0, dw=1, dh=1, source=image)
    plot.image([np.eye(4, dtype=np.float32)], x=1, y=0, dw=1, dh=1)
    plot.line([0, 1], [0, np.nan])
    plot.add_layout(ColorBar(color_mapper=LinearColorMapper("Viridis256", low=0, high=1)), "right")
    table = DataTable(source=ColumnDataSource({"area": np.arange(3)}), columns=[TableColumn(field="area")], height=120)
    column = pn.Column(slider, button, broken, text, note, others)
    names = {"asyncio": asyncio, "np": np, "pn": pn, **locals()}

    async def run(payload):
        code = compile(payload["code"], "<test>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        names.update(payload=payload, result=None)
        if inspect.isawaitable(outcome := eval(code, names)):
            await outcome
        shell.send("result", {"value": names["result"]})

    slider.param.watch(lambda event: log.append(["slider", event.new]), "value")
    button.on_click(lambda event: log.append(["press", text.value]))
    broken.on_click(lambda event: 1 / 0)
    shell.on("run", run)
    shell.on("start", lambda payload: log.append(["start", payload]))
    shell.on("note", lambda payload: log.append(["note", payload["number"], slider.value]))
    shell.on_error(lambda error: log.append(["error", type(error).__name__]))
    return {"controls": column, "plots": pn.Row(pn.pane.Bokeh(plot), pn.pane.Bokeh(table))}
