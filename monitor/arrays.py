"""Names for the kinds of array that pass between the stages."""

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # height x width x 3, RGB
Mask = NDArray[np.bool_]  # height x width
Evidence = NDArray[np.float32]  # height x width, 0 (not smoke) to 1 (smoke)
Size = tuple[int, int]  # width, height
Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the picture
