"""The Contour workspace: its `parameters`, the recipe in `workspace`, and the `report` that it draws on."""
