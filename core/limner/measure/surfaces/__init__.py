"""The surfaces of objects in a volume: marching `cubes`, the `mesh` in the scan's coordinates, and its `shading`."""
