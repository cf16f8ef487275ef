"""The distribution prior: `examples`, the `model` and `eigen`-distributions fitted to them, and their `training`."""
