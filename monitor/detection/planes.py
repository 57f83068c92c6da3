"""The network's input: the current picture, and the same view at five earlier times.

Training shares this file, so it imports nothing else of the monitor.
"""

# How many seconds back each earlier picture is taken from. The last one is the background.
AGES_S = {
    "site": (0.4, 1.2, 4.0, 15.0, 240.0),
    "lookout": (60.0, 120.0, 240.0, 600.0, 1500.0),
}
COLOUR_PLANES = 3  # red, green and blue of the current picture; the earlier ones follow in grey
PLANES = COLOUR_PLANES + len(AGES_S["site"])
GREY_WEIGHTS = (0.299, 0.587, 0.114)  # OpenCV's
