"""Prints rows of text in columns."""

from collections.abc import Sequence


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column holds names, and the others figures."""
    first, *widths = (max(map(len, column)) for column in zip(*rows))
    for name, *figures in rows:
        print(name.ljust(first), *map(str.rjust, figures, widths), sep="  ", flush=True)
