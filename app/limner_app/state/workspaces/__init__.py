"""The methods, in the order of their tabs. A new one is a module here and a name in this list."""

from limner_app.state.workspace import Workspace
from limner_app.state.workspaces.contour import Contour
from limner_app.state.workspaces.distance import Distance
from limner_app.state.workspaces.edges import Edges
from limner_app.state.workspaces.seeds import Seeds

WORKSPACES: dict[str, type[Workspace]] = {workspace.key: workspace for workspace in (Seeds, Contour, Distance, Edges)}
