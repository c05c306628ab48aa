import numpy as np
from numpy.typing import NDArray

def window_statistics(
    x: NDArray[np.floating], bounds: NDArray[np.int64], rate: float, threads: int
) -> NDArray[np.float64]: ...
