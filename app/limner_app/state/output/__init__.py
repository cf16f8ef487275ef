"""What leaves the app: exports, scripts, project files and share links."""
