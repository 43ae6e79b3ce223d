"""The results as a Markdown table, aligned so that it reads in a terminal too."""

import math
from collections.abc import Iterator, Sequence

from .jobs import Results
from .model import BEST, COLUMNS, Row, Target

_LEGEND = (
    "In brackets after a peer's figure is its ratio to sotto's; after a target's ratio, the range "
    "over the runs.\nUnless a row says otherwise, sotto, Quill and spdlog are async; glog and "
    "Abseil, which have no such mode, write through a buffer."
)


def number(value: float) -> str:
    """Three significant digits, or all of a whole number's, and never an exponent."""
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(max(decimals, 0), 3)}f}"


def _goal(target: Target, unit: str) -> str:
    if not target.reference:
        return f"{target.relation} {target.bound:g} {unit}"
    if target.relation == "faster":
        return f"{target.bound:g}x faster than {target.reference_name}"
    return f"{target.relation} {target.bound:g}x {target.reference_name}"


def _outcome(row: Row, target: Target, results: Results) -> str:
    own = row.cells["sotto"]
    value = own.value(results)
    if value is None:
        return "not measured"
    detail = ""
    if target.reference:
        reference = target.reference.value(results)
        if reference is None:
            return "not measured"
        value = target.ratio(value, reference)
        ratios = list(map(target.ratio, own.rounds(results), target.reference.rounds(results)))
        detail = f": {value:.2f}x"
        if len(ratios) > 1 and own.metric != BEST:
            detail += f" ({min(ratios):.2f}-{max(ratios):.2f})"
    return ("met" if target.is_met(value) else "**missed**") + detail


def _lines(row: Row, columns: Sequence[str], results: Results) -> Iterator[list[str]]:
    """A row takes a line for each of its targets."""
    values = row.values(results)
    own = values.get("sotto")
    cells = [row.label, row.unit]
    for column in columns:
        text = number(values[column]) if column in values else ""
        if text and own and column != "sotto":
            text += f" ({number(values[column] / own)}x)"
        cells.append(text)
    if not row.targets:
        yield [*cells, "", ""]
    for target in row.targets:
        yield [*cells, _goal(target, row.unit), _outcome(row, target, results)]
        cells = [""] * len(cells)


def render(rows: Sequence[Row], results: Results) -> str:
    rows = [row for row in rows if row.values(results)]
    columns = [name for name in COLUMNS if any(name in row.values(results) for row in rows)]
    lines = [["Measure", "Unit", *(COLUMNS[name] for name in columns), "Target", "Result"]]
    lines += [line for row in rows for line in _lines(row, columns, results)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = range(2, 2 + len(columns))
    lines.insert(1, ["-" * (w - 1) + (":" if i in numeric else "-") for i, w in enumerate(widths)])

    text = ""
    for line in lines:
        cells = (f"{cell:{'>' if i in numeric else '<'}{widths[i]}}" for i, cell in enumerate(line))
        text += f"| {' | '.join(cells)} |\n"
    return f"{text}\n{_LEGEND}\n"
