"""How the Numba workloads are compiled.

A bare literal is 64 bits wide in Numba and would widen the arithmetic around it, which halves the
vector lanes. Hence the f32(..) around the workloads' constants.
"""

import numpy as np
from numba import njit

f32 = np.float32

# NumPy's error model drops the test for zero before each division, which blocks vectorisation.
kernel = njit(parallel=True, fastmath=True, error_model="numpy")
helper = njit(fastmath=True, error_model="numpy", forceinline=True)
