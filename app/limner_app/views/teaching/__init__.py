"""The views of lessons: the card, its controls, the report and the recorder."""
