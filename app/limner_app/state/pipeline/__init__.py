"""From a document to the calls behind its result: opening files, chaining workspaces, and scoring."""
