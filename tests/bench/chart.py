"""Draws a table of times as SVG: for each job, a bar for each contestant."""

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from tables import Row, number, value_of

COLOURS = {"floor": "#8c959f", "corr CLI": "#0969da", "corr MCP": "#0969da"}
PEER_COLOUR = "#bc6c25"
NOT_CONTESTANTS = ("delay", "goal")
COLUMNS, WIDTH, LABEL, LONGEST, LINE = 3, 300, 112, 130, 16


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(row: Row, x: int, y: int) -> Iterator[str]:
    """Each has a scale of its own, which starts at zero."""
    (_, job), *cells = (it for it in row.items() if it[0] not in NOT_CONTESTANTS)
    slowest = max(value_of(cell) or 0 for _, cell in cells)
    yield text(x, y, job, 'font-weight="bold"')
    for line, (name, cell) in enumerate(cells, 1):
        ms, base = value_of(cell), y + line * LINE
        length = LONGEST * (ms or 0) / slowest
        yield text(x, base, name)
        yield (
            f'<rect x="{x + LABEL}" y="{base - 10}" width="{length:.1f}" height="11"'
            f' fill="{COLOURS.get(name, PEER_COLOUR)}"/>'
        )
        yield text(x + LABEL + length + 4, base, number(ms) if ms else cell)


def chart(title: str, rows: Sequence[Row]) -> str:
    tall = (len(rows[0]) - len(NOT_CONTESTANTS) + 1) * LINE
    width, height = COLUMNS * WIDTH + 16, -(-len(rows) // COLUMNS) * tall + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="12" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(16, 26, f"{title}, in milliseconds. Shorter is better.", 'font-size="14"'),
    ]
    for place, row in enumerate(rows):
        parts += panel(row, 16 + place % COLUMNS * WIDTH, 56 + place // COLUMNS * tall)
    return "\n".join([*parts, "</svg>", ""])
