"""Calls as a graph, the pixels that they run on, and running them between the page's events."""
