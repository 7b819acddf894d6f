"""The twins of SolveBenchmarks in SciPy, with its FFT on all cores."""

import argparse
from collections.abc import Callable

import numpy as np
import scipy.fft
import scipy.sparse
import scipy.sparse.linalg

from harness import Run, choose, measure, scaled
from inputs import noise, weighted

STEPS = 50


def repeated(count: int, compute: Callable[[], np.ndarray]) -> Run:
    last = {}
    return count, lambda: last.update(result=compute()), lambda: weighted(last["result"])


def cg_matrix() -> Run:
    n = scaled(40, 1000, 2)
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    a, b = scipy.sparse.kronsum(line, line, format="csr"), noise(n * n, 1).astype(np.float64)
    return repeated(6, lambda: scipy.sparse.linalg.cg(a, b, rtol=0, maxiter=STEPS)[0])


def fft(real: type, complex_: type) -> Run:
    n = scaled(48, 2048, 2)
    signal = noise(2 * n * n, 1, 1, -0.5).astype(real).view(complex_).reshape(n, n)
    return repeated(40, lambda: scipy.fft.fft2(signal, workers=-1).view(real))


def fft_floats() -> Run:
    return fft(np.float32, np.complex64)


def fft_doubles() -> Run:
    return fft(np.float64, np.complex128)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for workload in choose(parser, (cg_matrix, fft_floats, fft_doubles)).workloads:
        measure(workload)


if __name__ == "__main__":
    main()
