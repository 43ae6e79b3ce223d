"""The headline rows as an SVG: a panel of bars for each, on a linear scale of its own."""

from collections.abc import Iterator, Sequence
from html import escape

from .model import COLUMNS, RATE, Row
from .results import Results
from .table import number

_PANELS_ACROSS = 2
_PANEL_WIDTH = 430
_PANEL_HEIGHT = 180
_MARGIN = 20
_NAME_WIDTH = 58
_LONGEST_BAR = 280
_BAR_PITCH = 24
_FOOTNOTE = "Unless a panel names a mode, each logger is in its fastest one."


def _panel(row: Row, results: Results) -> Iterator[str]:
    values = row.values(results)
    better = "more" if row.unit == RATE else "less"
    yield f'<text y="14" font-size="15" font-weight="bold">{escape(row.label)}</text>'
    yield f'<text y="32" fill="#57606a">{escape(row.unit)}; {better} is better</text>'
    for index, (column, value) in enumerate(values.items()):
        top = 42 + index * _BAR_PITCH
        length = max(1, _LONGEST_BAR * value / max(values.values()))
        colour, weight = ("#0b62c4", "bold") if column == "sotto" else ("#a9b1ba", "normal")
        text = f'<text y="{top + 14}" font-weight="{weight}"'
        yield f"{text}>{COLUMNS[column]}</text>"
        yield f'<path d="M{_NAME_WIDTH} {top}h{length:.1f}v18H{_NAME_WIDTH}z" fill="{colour}"/>'
        yield f'{text} x="{_NAME_WIDTH + length + 6:.1f}">{number(value)}</text>'


def render(rows: Sequence[Row], results: Results) -> str:
    panels = [row for row in rows if row.charted and row.values(results)]
    width = _PANELS_ACROSS * _PANEL_WIDTH + _MARGIN
    height = -(-len(panels) // _PANELS_ACROSS) * _PANEL_HEIGHT + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-size="13" fill="#1f2328" '
        'font-family="Helvetica, Arial, DejaVu Sans, sans-serif">',
        "<title>sotto beside other loggers</title>",
        '<rect width="100%" height="100%" fill="#ffffff"/>',
    ]
    for index, row in enumerate(panels):
        down, across = divmod(index, _PANELS_ACROSS)
        x, y = _MARGIN + across * _PANEL_WIDTH, _MARGIN + down * _PANEL_HEIGHT
        parts += [f'<g transform="translate({x} {y})">', *_panel(row, results), "</g>"]
    parts.append(f'<text x="{_MARGIN}" y="{height - _MARGIN}" fill="#57606a">{_FOOTNOTE}</text>')
    return "\n".join([*parts, "</svg>\n"])
