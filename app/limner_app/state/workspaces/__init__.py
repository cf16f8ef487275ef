"""The methods, in the order of their tabs. A new one is a module or a package here, and a name in this list."""

from limner_app.state.workspaces.cells import Cells
from limner_app.state.workspaces.contour.workspace import Contour
from limner_app.state.workspaces.declaration import Workspace
from limner_app.state.workspaces.distance.workspace import Distance
from limner_app.state.workspaces.edges.workspace import Edges
from limner_app.state.workspaces.seeds.workspace import Seeds

WORKSPACES: dict[str, type[Workspace]] = {
    workspace.key: workspace for workspace in (Seeds, Contour, Distance, Cells, Edges)
}
