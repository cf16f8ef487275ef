"""The Seeds workspace: its `parameters`, the recipe in `workspace`, its seeds' `labels`, and its `report`."""
