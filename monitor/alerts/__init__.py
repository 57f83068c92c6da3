"""The alert stage: smoke masks over time in, events out. No I/O and no clock."""
