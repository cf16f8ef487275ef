"""The Limner app: its state, its views, the static site and the command line."""
