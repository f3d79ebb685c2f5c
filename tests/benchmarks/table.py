"""Measurements beside their targets, and Markdown tables to print them in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A measurement that must not exceed its target or, with `at_least`, must reach it."""

    what: str
    measured: float
    target: float
    unit: str = "ms"
    at_least: bool = False

    @property
    def met(self):
        return self.measured >= self.target if self.at_least else self.measured <= self.target


def print_table(header, lines):
    cells = [[str(cell) for cell in line] for line in (header, *lines)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for line in cells:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print(flush=True)


def show(rows):
    print_table(
        ["Measured", "Result", "Target", ""],
        [
            [
                row.what,
                f"{row.measured:.{0 if row.measured >= 100 else 2}f} {row.unit}",
                f"{'at least' if row.at_least else 'at most'} {row.target:g} {row.unit}",
                "met" if row.met else "SHORT",
            ]
            for row in rows
        ],
    )
