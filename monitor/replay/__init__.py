"""Recordings through the same pipeline as live cameras, and the files that show the result."""
