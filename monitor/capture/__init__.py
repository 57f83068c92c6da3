"""The capture stage: cameras and recordings in, timed frames out."""
