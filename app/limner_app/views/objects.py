"""The table of objects, a page at a time, with a histogram of the column that it is sorted by."""

from typing import Any

import numpy as np
import panel as pn
from markupsafe import Markup

from limner.table import Table
from limner_app.bridge import Shell
from limner_app.state.display.charts import Chart, histogram
from limner_app.state.display.pictures import number
from limner_app.state.editing.display import Display
from limner_app.state.editing.viewer import Viewer
from limner_app.views.charts import Charts
from limner_app.views.markup import button, pane, show, tag
from limner_app.views.messages import listen
from limner_app.views.widgets import WIDE

_ROWS = 8
_NUMBERS = ("label", "object")
_FEWEST_FOR_HISTOGRAM = 3


class ObjectTable:
    def __init__(self, shell: Shell, viewer: Viewer, display: Display) -> None:
        self._viewer, self._display = viewer, display
        self._column, self._falling, self._page = "", False, 0
        self._text, self._histogram = pane(), Charts(110)
        self._table: Table | None = None
        self.layout = pn.Column(self._text, self._histogram.layout, **WIDE)
        viewer.param.watch(self._follow, "report")
        display.param.watch(self._reveal, "selected")
        listen(shell, {"sort": lambda m: self.sort(m["value"]), "page": lambda m: self.turn(int(m["value"]))})

    def sort(self, column: str) -> None:
        self._falling = not self._falling if column == self._column else column not in _NUMBERS
        self._column, self._page = column, 0
        self._update()

    def turn(self, page: int) -> None:
        self._page = page
        self._update()

    def _follow(self, *_: object) -> None:
        if self._viewer.report.table is not self._table:
            self._table, self._page = self._viewer.report.table, 0
            self._update()

    def _reveal(self, *_: object) -> None:
        if self._table:
            places = np.flatnonzero(_numbers(self._table)[self._order(self._table)] == self._display.selected)
            self.turn(int(places[0]) // _ROWS if len(places) else self._page)

    def _order(self, table: Table) -> Any:
        order = np.argsort(table.columns.get(self._column, _numbers(table)), kind="stable")
        return order[::-1] if self._falling else order

    def _update(self) -> None:
        table = self._table
        if not table:
            show(self._text)
            return self._histogram.show([])
        first = self._page * _ROWS
        head = tag("tr", *map(self._heading, table.columns))
        rows = (self._row(table, index) for index in self._order(table)[first : first + _ROWS])
        body = tag("table", tag("thead", head), tag("tbody", *rows))
        scroller = tag("div", body, class_="scroller", tabindex=0, role="region", aria_label="Objects")
        show(self._text, tag("h3", "Objects"), scroller, self._pager(len(table)))
        plotted = (
            self._column if self._column in table.columns and self._column not in _NUMBERS else _size_column(table)
        )
        chart = Chart("Histogram", plotted.replace("_", " "), (histogram("objects", table[plotted], 16),))
        return self._histogram.show([chart] if len(table) >= _FEWEST_FOR_HISTOGRAM else [])

    def _heading(self, column: str) -> Markup:
        order = ("descending" if self._falling else "ascending") if column == self._column else None
        return tag("th", button(column.replace("_", " "), "sort", column), aria_sort=order, scope="col")

    def _row(self, table: Table, index: int) -> Markup:
        label, *cells = (column[index] for column in table.columns.values())
        first = tag("td", button(label, "select", label, aria_label=f"Select object {label}"))
        chosen = "selected" if label == self._display.selected else None
        rest = (tag("td", number(cell)) for cell in cells)
        return tag("tr", first, *rest, data_send="select", data_value=label, class_=chosen)

    def _pager(self, count: int) -> Markup | None:
        if count <= _ROWS:
            return None
        first, last = self._page * _ROWS + 1, min(count, (self._page + 1) * _ROWS)
        back = button("‹", "page", self._page - 1, aria_label="Previous rows", disabled="" if first == 1 else None)
        on = button("›", "page", self._page + 1, aria_label="Next rows", disabled="" if last == count else None)
        return tag("div", back, tag("span", f"{first}–{last} of {count}"), on, class_="pager")


def _numbers(table: Table) -> Any:
    return next(iter(table.columns.values()))


def _size_column(table: Table) -> str:
    return next(name for name in table.columns if "area" in name or "volume" in name)
