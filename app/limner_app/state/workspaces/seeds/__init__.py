"""The Seeds workspace: its `parameters`, the calls for `solving`, and the recipe in `workspace`, with its parts."""
