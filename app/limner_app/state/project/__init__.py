"""The user's work as plain data: projects, documents, their history, and the bundled samples."""
