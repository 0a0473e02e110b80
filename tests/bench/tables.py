"""The Markdown tables that every benchmark prints. A missed goal is a bold cell."""

import re
from collections.abc import Iterable, Iterator, Sequence

Row = dict[str, str]


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> bool:
    """Prints it, and tells whether it holds a miss."""
    print(text := markdown(headings, rows), flush=True)
    return "**" in text


def judged(cell: str, is_missed: bool) -> str:
    return f"**{cell}**" if is_missed else cell


def number(value: float) -> str:
    return f"{value:,.1f}" if value < 100 else f"{value:,.0f}"


def rows_of(text: str) -> Iterator[Row]:
    """Each row of each table, by heading."""
    for found in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        headings, _, *rows = ([c.strip() for c in r.split("|")[1:-1]] for r in found.splitlines())
        yield from (dict(zip(headings, row, strict=True)) for row in rows)


def value_of(cell: str) -> float | None:
    found = re.match(r"\**([\d,.]+)", cell)
    return float(found[1].replace(",", "")) if found else None
