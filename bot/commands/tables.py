"""Lays a table out in fixed-width text."""

import re

from rich.cells import cell_len

from bot.commands.reply import Table
from bot.commands.text import shortened

WIDEST_CELL = 60
_NUMBER = re.compile(r"[-+−≤≥<#]?[\d∞][\d,.]*(e[-+]?\d+)? ?[%×a-zA-Z/µ]{0,5}|[-–—]?")


def table_lines(table: Table) -> list[str]:
    """The header, then a line for each row."""
    rows = [
        [shortened(" ".join(cell.split()), WIDEST_CELL) for cell in row]
        for row in [table.columns, *table.rows]
    ]
    columns = []
    for column in zip(*rows, strict=True):
        width = max(map(cell_len, column))
        numeric = all(_NUMBER.fullmatch(cell) for cell in column[1:])
        gaps = [" " * (width - cell_len(cell)) for cell in column]
        columns.append(
            [gap + cell if numeric else cell + gap for cell, gap in zip(column, gaps, strict=True)]
        )
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
