"""Where results go: overlays, logs, the store and people."""
