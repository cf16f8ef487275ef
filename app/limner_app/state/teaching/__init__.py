"""Lessons, and stepping through them."""
