import numpy as np
from numpy.typing import NDArray

__all__ = ["BLOCK", "sweep"]

BLOCK: int

def sweep(
    x: NDArray[np.floating],
) -> tuple[NDArray[np.float64], float, float, NDArray[np.uint8], NDArray[np.uint8]]: ...
