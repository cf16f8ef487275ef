"""Lessons and exercises: reading them, following them, and recording them."""
