import numpy as np
from numpy.typing import NDArray

__all__ = ["mean_shares"]

def mean_shares(
    rows: NDArray[np.float32],
    roots: NDArray[np.int64],
    children: NDArray[np.int64],
    features: NDArray[np.int64],
    thresholds: NDArray[np.float64],
    shares: NDArray[np.float64],
) -> NDArray[np.float64]: ...
