"""Measurements of labelled objects, and corrections by hand."""
