"""The left side: the method, its steps and its controls."""
