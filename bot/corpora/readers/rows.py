"""Splits lines into the cells of a table, and survives quotes that were typed by hand."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from bot.corpora.readers import limits
from lm.errors import Refusal

csv.field_size_limit(limits.LINE_CHARACTERS)


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A row whose quotes do not follow the rules of CSV is taken as one line with its quotes as text."""
    source = iter(lines)
    row_lines: list[str] = []
    again: deque[str] = deque()
    allowance = 1_000_000  # Of lines to read again, so that a file of open quotes takes linear time.

    def feed() -> Iterator[str]:
        size = 0
        while (line := again.popleft() if again else next(source, None)) is not None:
            size = len(line) + 1 + (size if row_lines else 0)
            if row_lines and size > limits.LINE_CHARACTERS:
                again.appendleft(line)
                return
            row_lines.append(line)
            yield line + "\n"

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                allowance += 10
                row_lines.clear()
                yield row
            return
        except csv.Error:
            allowance -= len(row_lines) - 1
            if allowance < 0:
                raise Refusal(
                    "Many of its rows open a quote and never close it. Save it from a spreadsheet as CSV."
                ) from None
            yield row_lines[0].split(separator)
            again.extendleft(reversed(row_lines[1:]))
            row_lines.clear()
