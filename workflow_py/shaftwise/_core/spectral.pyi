import numpy as np
from numpy.typing import NDArray

__all__ = ["kurtogram"]

def kurtogram(x: NDArray[np.floating], mean: float, levels: int) -> list[NDArray[np.float64]]: ...
