"""The processing stage: a frame and its time in, a smoke mask out. No I/O and no clock."""
