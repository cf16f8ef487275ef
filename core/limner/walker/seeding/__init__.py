"""The seeds that were painted, and those that a click, a box or the frame implies."""
