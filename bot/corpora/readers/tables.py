"""Tells a table from prose, and finds its separator and its header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bot.corpora.readers.decoding import Text
from bot.corpora.readers.fields import KNOWN_NAMES, TEXT_NAMES, Record, plain_name, words_in
from bot.corpora.readers.findings import Findings
from bot.corpora.readers.rows import split_rows

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"  # For a table of one column, whose commas are text.
TITLE_ROWS = 20  # The most that may stand above the header.
SAMPLE_ROWS = 200
MOST_COLUMNS = 2000

_NAME = re.compile(r"[^\W\d][\w ()/#.%?-]{0,40}")
_FIGURE = re.compile(r"\d[\d ,./:+-]*+(?:[AaPp][Mm] ?)?(?:[A-Z]{2,4}[\d:+-]*)?")  # A number or a time.


class Table(NamedTuple):
    separator: str
    first_row: int  # Of the data, counting rows that are not empty.
    names: list[str]
    rows_above: int  # Titles and the like.

    @property
    def label(self) -> str:
        return "TSV" if self.separator == "\t" else "CSV"


def find_table(text: Text, column: str | None) -> Table | None:
    lines = text.head_lines[: 20 * SAMPLE_ROWS]
    samples = {s: list(islice(_filled_rows(iter(lines), s), SAMPLE_ROWS)) for s in SEPARATORS + NO_SEPARATOR}
    # The name only settles what the structure leaves open.
    named_as_table = text.path.suffix.lower() in (".csv", ".tsv")
    expected = bool(column) or named_as_table
    wanted = {plain_name(column)} if column else set()
    named = [table for s in SEPARATORS if (table := _under_known_header(s, samples[s], wanted))]
    if named:
        return max(named, key=lambda table: len(table.names))
    regular = [table for s in SEPARATORS if (table := _of_regular_rows(s, samples[s], expected))]
    if named_as_table:
        regular += filter(None, [_of_single_cells(samples[","])])
    return _of_one_column(samples[NO_SEPARATOR], wanted, expected) or next(iter(regular), None)


def table_records(text: Text, table: Table, findings: Findings) -> Iterator[Record]:
    names, width = table.names, len(table.names)
    text_is_last = plain_name(names[-1]) in (*TEXT_NAMES, plain_name(findings.column or "text"))
    if table.rows_above:
        findings.skipped["rows above the table"] += table.rows_above
    for row in islice(_filled_rows(text.lines(), table.separator), table.first_row, None):
        if len(row) > width and any(map(str.strip, row[width:])):
            if not text_is_last:
                findings.skipped["rows with more cells than the header"] += 1
                continue
            row[width - 1 :] = [_rejoin(row[width - 1 :], table.separator)]
        if row != names:  # Joined files repeat their header.
            yield dict(zip(names, row, strict=False))


def _rejoin(cells: list[str], separator: str) -> str:
    """Text that was typed with separators and no quotes. Reading dropped the spaces after them."""
    text = cells[0]
    for cell in cells[1:]:
        text += separator + ("" if text[-1:].isdigit() and cell[:1].isdigit() else " ") + cell.lstrip()
    return text


def _filled_rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return (row for row in split_rows(lines, separator) if any(map(str.strip, row)))


def _under_known_header(separator: str, rows: list[list[str]], wanted: set[str]) -> Table | None:
    for number, row in enumerate(rows[:TITLE_ROWS]):
        names = [plain_name(cell) for cell in row[:MOST_COLUMNS] if cell.strip()]
        known = sum(name in KNOWN_NAMES or name in wanted for name in names)
        if len(row) < 2 or not known or not _could_be_header(row):
            continue
        below = rows[number + 1 :]
        fitting = sum(len(other) == len(row) for other in below) / max(len(below), 1)
        names_text = any(name in TEXT_NAMES or name in wanted for name in names)
        if (names_text and known >= 2) or ((names_text or known >= 2) and fitting >= 0.8):
            return Table(separator, number + 1, _distinct(row), number)
    return None


def _of_one_column(rows: list[list[str]], wanted: set[str], expected: bool) -> Table | None:
    usual = (*TEXT_NAMES, *wanted) if expected else ("text", "message", "content")
    for number, row in enumerate(rows[: 5 if expected else 1]):
        if plain_name(row[0]) in usual and _NAME.fullmatch(row[0].strip()):
            return Table(NO_SEPARATOR, number + 1, [row[0].strip()], number)
    return None


def _of_single_cells(rows: list[list[str]]) -> Table | None:
    """One column as a spreadsheet saves it, with any comma in quotes, under an unknown name or none."""
    if not rows or any(len(row) > 1 for row in rows):
        return None
    return Table(NO_SEPARATOR, int(_has_header(rows)), ["text"], 0)


def _of_regular_rows(separator: str, rows: list[list[str]], expected: bool) -> Table | None:
    """Rows of equal width, under a header of unknown names or none."""
    if len(rows) < (1 if expected else 3):
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if not 2 <= width <= MOST_COLUMNS:
        return None
    first = next(number for number, row in enumerate(rows) if len(row) == width and _is_filled(row, rows))
    body = [row for row in rows[first:] if len(row) == width]
    if first > TITLE_ROWS or len(body) < 0.9 * (len(rows) - first) or len(body) < len(rows) / 2:
        return None
    columns = [column for column in zip(*body, strict=True) if any(map(str.strip, column))]
    has_header = _has_header(body)
    has_quoted_cell = any(separator in cell for row in body for cell in row)
    # Prose with one comma a line is regular too, but has no column of numbers or labels.
    if len(columns) < 2 or not (
        any(_is_label_column(column[has_header:]) for column in columns)
        or separator == "\t"
        or expected + has_header + has_quoted_cell >= 2
    ):
        return None
    if has_header:
        return Table(separator, first + 1, _distinct(body[0]), first)
    names = [str(number + 1) for number in range(width)]
    if width == 2:
        wordier = max((0, 1), key=lambda index: sum(words_in(row[index]) for row in body))
        if _is_category([row[1 - wordier] for row in body]):
            names[1 - wordier] = "category"
    return Table(separator, first, names, first)


def _is_filled(row: list[str], rows: list[list[str]]) -> bool:
    """A spreadsheet pads a title with empty cells to the table's width."""
    filled = [sum(map(bool, cells)) for cells in (row, *rows) if len(cells) == len(row)]
    return filled[0] >= min(2, max(filled))


def _could_be_header(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    return len(row) <= MOST_COLUMNS and sum(bool(_NAME.fullmatch(c)) for c in cells) >= 0.6 * len(cells)


def _has_header(rows: list[list[str]]) -> bool:
    """Whether the first row is names, over a column of numbers or of longer text."""
    names = [cell.strip() for cell in rows[0]]
    if len(rows) < 2:
        return False
    columns = list(zip(*rows[1:], strict=True))
    if len(rows) > 2 and any(
        _NAME.fullmatch(name) and _are_figures(column) for name, column in zip(names, columns, strict=True)
    ):
        return True  # The other names may be whole questions, as in a form's answers.
    if not all(_NAME.fullmatch(name) and name.count(" ") < 4 for name in names if name):
        return False
    if any(name and name in column for name, column in zip(names, columns, strict=True)):
        return False
    return any(
        all(cell[:1].isdigit() for cell in column)
        or sum(map(words_in, column)) / len(column) >= max(3, 2 * words_in(name))
        for name, column in zip(names, columns, strict=True)
    )


def _are_figures(cells: tuple[str, ...]) -> bool:
    return all(_FIGURE.fullmatch(cell.strip()) for cell in cells)


def _is_label_column(cells: tuple[str, ...]) -> bool:
    # After a comma that ends a line of verse there is no word either, but no digit.
    numeric = not any(map(words_in, cells)) and any(map(str.isdigit, "".join(cells)))
    return numeric or _are_figures(cells) or (len(cells) >= 10 and _is_category(list(cells)))


def _is_category(cells: list[str]) -> bool:
    return 1 < len(set(cells)) <= len(cells) / 2 and all(words_in(cell) <= 1 for cell in cells)


def _distinct(row: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(row, 1):
        name = cell.strip() or str(number)
        names[f"{name} {number}" if name in names else name] = None
    return list(names)
