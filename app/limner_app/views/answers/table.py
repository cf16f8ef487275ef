"""The table of objects, on Bokeh's DataTable.

BokehJS makes a record of every row whenever it may have to sort, which takes seconds for 300,000. So Python sorts.
"""

import json
from typing import Any

import panel as pn
from bokeh.models import ColumnDataSource
from bokeh.models.dom import HTML
from bokeh.models.widgets.tables import DataTable, HTMLTemplateFormatter, TableColumn

from limner.table import Table
from limner_app.bridge import Shell
from limner_app.state.answers.findings import Answers, Findings
from limner_app.state.answers.listing import Listing, offered_columns
from limner_app.state.editing.viewing.display import Display
from limner_app.views.answers.panels import DockPanel, counted, left_out
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import button, pane, show, tag

_NUMBER = '<%- isNaN(value) ? "–" : Math.abs(value) >= 1000 ? value.toFixed(0) : +value.toPrecision(4) %>'
_LETTER, _PADDING, _NARROWEST, _WIDEST = 7, 30, 70, 260  # In pixels.


class ObjectTable(DockPanel):
    def __init__(self, shell: Shell, answers: Answers, display: Display) -> None:
        super().__init__(shell, answers, display)
        self.bar, self.chooser = pane(), pane()
        self._everything, self._order = True, ("", False)
        self._chosen: dict[str, bool] = {}
        self._findings, self._listing = Findings(), Listing(Table({}), {})
        self._listed: object = None
        self._headed: object = None
        display.param.watch(self._mark, "selected")
        listen(shell, {"table-scope": self._set_scope, "table-column": self._toggle, "table-sort": self._sort})

    def _set_scope(self, message: Message) -> None:
        self._everything = message["value"] == "all"
        self._refresh()

    def _toggle(self, message: Message) -> None:
        column = message["value"]
        self._chosen[column] = not offered_columns(self._findings, self._chosen).get(column)
        self._refresh()

    def _sort(self, message: Message) -> None:
        """A measurement falls first, and a name or a number rises."""
        is_measured = (column := message["value"]) in self._findings.measurements
        self._order = column, not self._order[1] if column == self._order[0] else is_measured
        self._refresh()

    def _build(self) -> list[Any]:
        self._source = ColumnDataSource(syncable=False)
        self._source.selected.on_change("indices", lambda attr, old, new: self._picked(new))
        fixed: Any = dict.fromkeys(("sortable", "reorderable", "multi_selectable"), False)
        self._table = DataTable(
            source=self._source, index_position=None, autosize_mode="none", row_height=24, margin=0, **fixed
        )
        self._table.update(sizing_mode="stretch_both", width=None, height=None)
        return [pn.pane.Bokeh(self._table, margin=0, sizing_mode="stretch_both")]

    def _draw(self) -> None:
        findings = self._findings = self._answers.findings(everything=self._everything)
        offered = offered_columns(findings, self._chosen)
        if self._listed != (wanted := (findings, offered, self._order)):
            columns = [name for name, listed in offered.items() if listed]
            self._listed, self._listing = wanted, Listing.of(findings, columns).sorted(*self._order)
            self._select([])
            self._source.data = {f"c{n}": values for n, values in enumerate(self._listing.table.columns.values())}
            self._head()
        self._mark()
        boxes = (
            tag(
                "label",
                tag("input", type="checkbox", checked="" if on else None, data_send="table-column", data_value=name),
                name.replace("_", " "),
            )
            for name, on in offered.items()
        )
        show(self.chooser, tag("div", *boxes, class_="ticks") if offered else tag("p", "None yet.", class_="hint"))
        scopes = (
            button(title, "table-scope", scope, aria_pressed=str(self._everything == (scope == "all")).lower())
            for scope, title in (("one", "This image"), ("all", "All images"))
        )
        many = len(self._answers.bench.session.project.images) > 1
        where = f" in {counted(len(findings.tables), 'image')}" if many and self._everything else ""
        said = f"{counted(len(self._listing.table), 'object')}{where}." if findings.tables else "No objects yet."
        switch = tag("span", *scopes, class_="either") if many else None
        show(self.bar, tag("div", switch, tag("p", said, left_out(findings), class_="hint"), class_="dock-bar"))

    def _head(self) -> None:
        """New columns would scroll the table back, so the arrow of the order comes through a property of the style."""
        names, words = [*self._listing.table.columns], self._listing.words
        if self._headed != (names, words):
            self._headed = names, words
            self._table.columns = [_column(place, name, words.get(name)) for place, name in enumerate(names)]
        column, falling = self._order
        self.layout.styles = {f"--order-{names.index(column)}": '"↓"' if falling else '"↑"'} if column in names else {}

    def _mark(self, *_: object) -> None:
        """Show the row of the selected object."""
        if not self._folded and (self._finding is None or self._finding.done() or self._display.selected):
            image = self._findings.name_of(self._answers.bench.session.project.current)
            self._select(self._listing.rows_of(image, self._display.selected))

    def _select(self, rows: list[int]) -> None:
        self._marked = rows
        self._source.selected.indices = rows

    def _picked(self, rows: list[int]) -> None:
        if rows and rows != self._marked and rows[0] < len(self._listing.table):
            self._marked = rows
            image, number = self._listing.object_at(rows[0])
            self._find(self._findings.id_of(image), number)


def _column(place: int, name: str, words: list[str] | None) -> TableColumn:
    """A title is markup, and a template is code, so names are escaped for each. "<%-" escapes what it shows."""
    title = button(name.replace("_", " "), "table-sort", name, style=f"--order:var(--order-{place})")
    template = _NUMBER
    if words is not None:
        literals = json.dumps(words).replace("%", "\\u0025")
        template = f'<span class="words"><%- {literals}[value] %></span>'
    width = min(max(_NARROWEST, _PADDING + _LETTER * max(map(len, [name, *(words or ())]))), _WIDEST)
    return TableColumn(
        field=f"c{place}", title=HTML(html=str(title)), width=width, formatter=HTMLTemplateFormatter(template=template)
    )
