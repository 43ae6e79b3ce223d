"""The results as a Markdown table, aligned so that it reads in a terminal too."""

import math
from collections.abc import Container, Sequence

from .model import BEST, COLUMNS, RATE, Row, Target
from .results import Record, Results

_LEGEND = (
    "In brackets after a peer's figure is its ratio to sotto's; after a target's ratio, the range "
    "over the runs.\nA call's time is the median unless the row names another rank. Unless a row "
    "names a mode, each logger is in its fastest:\nasync for sotto and Quill, and writing through "
    "a buffer for the others."
)
_NOISE = 1.05  # a figure that is worse than an earlier commit's by more than this is marked
_EARLIER_LEGEND = (
    "After the earlier commit's figure is the ratio of today's to it. A figure is marked worse if "
    "it is so by over 5%,\nand in bold if every run was worse than every run of that commit.\n"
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


def _outcome(row: Row, target: Target, record: Record) -> str:
    own = row.cells["sotto"]
    results = others = record.current
    if target.is_earlier:
        others = record.earlier if record.commit.startswith(target.reference_name) else Results()
    value = own.value(results)
    if value is None:
        return "not measured"
    detail = ""
    if target.reference:
        reference = target.reference.value(others)
        if reference is None:
            return "not measured"
        value = target.ratio(value, reference)
        ratios = list(map(target.ratio, own.rounds(results), target.reference.rounds(others)))
        detail = f": {value:.2f}x"
        if len(ratios) > 1 and own.metric != BEST:
            detail += f" ({min(ratios):.2f}-{max(ratios):.2f})"
    return ("met" if target.is_met(value) else "**missed**") + detail


def _earlier_cell(row: Row, record: Record) -> str:
    figure = row.cells.get("sotto")
    if not figure:
        return ""
    before, now = figure.value(record.earlier), figure.value(record.current)
    if before is None:
        return "cannot run" if record.earlier.has_failed(figure.job) else ""
    if now is None:
        return number(before)
    text = number(before) + (f" ({now / before:.2f}x)" if before else "")
    # Of these two lists of runs, the first should not be the higher.
    low, high = (figure.rounds(results) for results in (record.current, record.earlier))
    if row.unit == RATE:
        before, now, low, high = now, before, high, low
    if now <= _NOISE * before:
        return text
    return text + (" **worse**" if min(low) > max(high) else " worse")


def _cell(row: Row, column: str, results: Results) -> str:
    values = row.values(results)
    if column not in values:
        has_failed = column in row.cells and results.has_failed(row.cells[column].job)
        return "**failed**" if has_failed else ""
    own = values.get("sotto")
    ratio = f" ({number(values[column] / own)}x)" if own and column != "sotto" else ""
    return number(values[column]) + ratio


def aligned(lines: Sequence[Sequence[str]], numeric: Container[int]) -> str:
    """The first line is the heading. The `numeric` columns are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * (w - 1) + (":" if i in numeric else "-") for i, w in enumerate(widths)]
    text = ""
    for line in (lines[0], rule, *lines[1:]):
        cells = (f"{cell:{'>' if i in numeric else '<'}{widths[i]}}" for i, cell in enumerate(line))
        text += f"| {' | '.join(cells)} |\n"
    return text


def render(rows: Sequence[Row], record: Record) -> str:
    results = record.current
    rows = [row for row in rows if any(_cell(row, name, results) for name in row.cells)]
    columns = [name for name in COLUMNS if any(_cell(row, name, results) for row in rows)]
    earlier = [record.commit[:7]] if record.commit else []
    lines = [["Measure", "Unit", *map(COLUMNS.__getitem__, columns), *earlier, "Target", "Result"]]
    for row in rows:
        cells = [_cell(row, column, results) for column in columns]
        if earlier:
            cells.append(_earlier_cell(row, record))
        verdict = ["", ""]
        if row.target:
            verdict = [_goal(row.target, row.unit), _outcome(row, row.target, record)]
        lines.append([row.label, row.unit, *cells, *verdict])
    text = aligned(lines, range(2, len(lines[0]) - 2))
    return f"{text}\n{_LEGEND}\n{_EARLIER_LEGEND if earlier else ''}"


def failures(rows: Sequence[Row], record: Record) -> str:
    """Says why each job failed, under the first row that needs it."""
    text = ""
    for results, where in ((record.current, ""), (record.earlier, f" at {record.commit[:7]}")):
        first_rows = {job: row for row in reversed(rows) for job in row.jobs()}
        for job, row in reversed(first_rows.items()):
            if results.has_failed(job):
                text += f"\n{row.label}{where}: {results.failure(job)}\n"
    return text
