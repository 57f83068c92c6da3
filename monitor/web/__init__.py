"""The control-room page and the JSON API under it."""
