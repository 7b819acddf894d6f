"""Fits the polynomials in dev.weft.internal.intrinsic and prints them as Java.

Usage: python tools/fit_polynomials.py [NAME...]    (needs mpmath)

Lawson's reweighted least squares brings each fit close to the minimax one. The
coefficients are then rounded one at a time, lowest degree first, and the rest are
fitted again so that they make up for each rounding.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.prec = 256
FLOAT, DOUBLE = 24, 53
POINTS, ROUNDS = 160, 30

Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Fit:
    """Asks for the P that best gives whole(x) = lead(x) + x^power * P(x^stride).

    The error is relative to whole(x), for x from low to high.
    """

    whole: Function
    lead: Function
    power: int
    stride: int
    low: float
    high: float
    terms: int
    bits: int


def odd(whole: Function, high: float, terms: int, bits: int) -> Fit:
    """The form x + x^3 P(x^2)."""
    return Fit(whole, lambda x: x, 3, 2, 0, high, terms, bits)


FITS = {
    "FloatTrig.sin": odd(mp.sin, 1.577, 4, FLOAT),
    "FloatTrig.tan": odd(mp.tan, 0.792, 6, FLOAT),
    "FloatInverseTrig.asin": odd(mp.asin, 0.5, 5, FLOAT),
    "FloatInverseTrig.atan": odd(mp.atan, 1, 9, FLOAT),
    "FloatHyperbolic.sinh": odd(mp.sinh, 2, 5, FLOAT),
    "FloatHyperbolic.tanh": odd(mp.tanh, 0.625, 5, FLOAT),
    "FloatExp.exp": Fit(mp.exp, lambda x: 1 + x, 2, 1, -0.3467, 0.3467, 5, FLOAT),
    "FloatExp.exp2": Fit(lambda x: 2**x, lambda _: 1, 1, 1, -0.5, 0.5, 6, FLOAT),
    "FloatLog.log": Fit(mp.log1p, lambda x: x, 2, 1, -0.2929, 0.4143, 8, FLOAT),
    "FloatPow.log": Fit(mp.atanh, lambda x: x + x**3 / 3, 5, 2, 0, 0.1716, 3, FLOAT),
    "DoubleTrig.sin": odd(mp.sin, 0.7854, 6, DOUBLE),
    "DoubleTrig.tanSin": Fit(mp.sin, lambda x: x - x**3 / 6, 5, 2, 0, 0.7854, 6, DOUBLE),
    "DoubleTrig.cos": Fit(mp.cos, lambda x: 1 - x**2 / 2, 4, 2, 0, 0.7854, 6, DOUBLE),
    "DoubleInverseTrig.asin": odd(mp.asin, 0.5, 13, DOUBLE),
    "DoubleInverseTrig.atan": odd(mp.atan, 0.5, 13, DOUBLE),
    "DoubleExp.expm1": Fit(mp.expm1, lambda x: x + x**2 / 2, 3, 1, -0.3466, 0.3466, 10, DOUBLE),
    "DoubleLog.log": odd(mp.atanh, 0.1716, 7, DOUBLE),
    "DoublePow.log": Fit(mp.atanh, lambda x: x + x**3 / 3, 5, 2, 0, 0.1716, 8, DOUBLE),
    "DoubleRoots.cbrt": Fit(lambda x: 1 / mp.cbrt(x), lambda _: 0, 0, 1, 1, 2, 5, DOUBLE),
}


def solve(fit: Fit) -> tuple[list[float], float]:
    """Returns the coefficients, lowest degree first, and the largest relative error."""
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    xs = [middle + radius * mp.cospi((i + 0.5) / POINTS) for i in range(POINTS)]
    goal = [1 - fit.lead(x) / fit.whole(x) for x in xs]
    basis = [
        [x ** (fit.power + fit.stride * j) / fit.whole(x) for x in xs] for j in range(fit.terms)
    ]
    weights = [mp.mpf(1)] * POINTS

    def errors(coefficients: list[mp.mpf]) -> list[mp.mpf]:
        return [
            g - mp.fsum(c * basis[j][i] for j, c in enumerate(coefficients))
            for i, g in enumerate(goal)
        ]

    def complete(fixed: list[mp.mpf]) -> list[mp.mpf]:
        free, left = basis[len(fixed) :], errors(fixed)
        weighted = [[w * b for w, b in zip(weights, f)] for f in free]
        gram = mp.matrix([[mp.fdot(w, f) for f in free] for w in weighted])
        return [*fixed, *mp.lu_solve(gram, [mp.fdot(w, left) for w in weighted])]

    rounded: list[mp.mpf] = []
    for degree in range(fit.terms):
        for _ in range(ROUNDS if degree == 0 else 2):
            sizes = [abs(e) for e in errors(complete(rounded))]
            largest = max(sizes)
            weights = [w * s / largest for w, s in zip(weights, sizes)]
        rounded.append(mp.fadd(complete(rounded)[degree], 0, prec=fit.bits))
    return [float(c) for c in rounded], float(max(abs(e) for e in errors(rounded)))


def literal(value: float, bits: int) -> str:
    """The exact Java literal."""
    digits, exponent = value.hex().split("p")
    digits = digits.rstrip("0").rstrip(".")
    return f"{digits}p{int(exponent)}{'f' if bits == FLOAT else ''}"


def main() -> None:
    """Prints Horner's rule for each fit named on the command line, or for all."""
    for name in sys.argv[1:] or FITS:
        fit = FITS[name]
        coefficients, error = solve(fit)
        highest, *rest = (literal(c, fit.bits) for c in reversed(coefficients))
        print(f"// {name}: relative error 2^{float(mp.log(error, 2)):.1f}")
        print(f"{'float' if fit.bits == FLOAT else 'double'} p = {highest};")
        for coefficient in rest:
            print(f"p = Math.fma(p, z, {coefficient});")


if __name__ == "__main__":
    main()
