"""The numba kernels, which trust their arguments. `pipeline` strings them together."""
