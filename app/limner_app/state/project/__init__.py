"""The user's work as plain data: documents, their history, and the bundled samples."""
