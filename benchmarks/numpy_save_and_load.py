"""What SaveAndLoad.java does, in NumPy."""

import sys
import time

import numpy as np

path, rows = sys.argv[1], 256 * int(sys.argv[2])
array = np.add.outer(np.arange(rows, dtype="f4"), np.arange(1024, dtype="f4"))
start = time.perf_counter()
np.save(path, array)
saving = time.perf_counter() - start
del array

start = time.perf_counter()
back = np.load(path)
loading = time.perf_counter() - start
if back[-1, -1] != rows + 1022:
    sys.exit("the array came back changed")
print(saving, loading)
