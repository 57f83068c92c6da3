"""Rebuilds the paper's comparisons. Run as `python -m benchmarks.paper SET [SET ...]`."""
