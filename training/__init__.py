"""Trains the evidence networks. Not part of the wheel; see docs/training.md."""
