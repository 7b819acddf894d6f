"""The least program that runs a kernel, in Numba. Its twin is OneKernel.java."""

import numpy as np
from numba import njit, prange


@njit(parallel=True, cache=True)
def fill(squares: np.ndarray) -> None:
    for i in prange(squares.size):
        squares[i] = i * i


squares = np.zeros(1000, np.int32)
fill(squares)
print(squares[999])
