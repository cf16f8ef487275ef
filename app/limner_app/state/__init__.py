"""What the app knows and does, with no user interface: the page and the command line both drive it."""
