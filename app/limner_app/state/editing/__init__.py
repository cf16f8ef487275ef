"""A user at work: the edited document, its live result, and the tasks that were asked for."""
