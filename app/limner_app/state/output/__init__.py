"""What leaves the app: exports, scripts, batches, project files and share links."""
