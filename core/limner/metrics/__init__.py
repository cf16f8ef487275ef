"""Scores of a result against a reference. Import from the modules, one family of scores to each."""
