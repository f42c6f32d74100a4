"""Chooses the reader for one file of text."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from bot.corpora.readers.decoding import Text
from bot.corpora.readers.discord_exports import export_documents, export_kind, refuse_export_without_ids
from bot.corpora.readers.fields import SAMPLE_RECORDS, Fields, Record
from bot.corpora.readers.findings import Findings, NotText
from bot.corpora.readers.gutenberg import without_boilerplate
from bot.corpora.readers.json_records import find_json
from bot.corpora.readers.layout import cut_documents
from bot.corpora.readers.markdown import is_markdown, prose_lines
from bot.corpora.readers.subtitles import is_subtitles, speeches
from bot.corpora.readers.tables import find_table, table_records
from bot.store.document import Document

SAMPLE_CHARACTERS = 2_000_000

_MARKED_UP = {
    r"\{\\rtf": ("a rich text (RTF) document", "Save it as plain text and add that."),
    r"<!doctype html|<html[\s>]": ("a web page", "Save or copy its text as plain text and add that."),
    r"<\?xml|<svg[\s>]": ("an XML file", "Convert it to plain text, CSV or JSON and add that."),
    r"%!PS": ("a PostScript file", "Convert it to plain text and add that."),
}


def read_text(text: Text, findings: Findings) -> Iterator[Document]:
    refuse_export_without_ids(text.head, findings)
    for opening, (kind, remedy) in _MARKED_UP.items():
        if re.match(opening, text.head.lstrip(), re.IGNORECASE):
            raise NotText(kind, remedy)
    if is_subtitles(text.head):
        findings.formats["subtitles"] += 1
        return map(Document, speeches(text.lines()))
    if found := find_json(text, findings):
        return _from_records(*found, findings)
    table = find_table(text, findings.column)
    if table and not (table.rows_above > 1 and is_markdown(text)):  # A page may merely quote a table.
        return _from_records(table.label, table_records(text, table, findings), findings)
    return _from_prose(text, findings)


def _from_records(label: str, records: Iterator[Record], findings: Findings) -> Iterator[Document]:
    sample, size = [], 0
    for record in islice(records, SAMPLE_RECORDS):
        sample.append(record)
        if (size := size + len(str(record))) > SAMPLE_CHARACTERS:
            break
    if not any(sample):
        return iter(())
    if kind := export_kind(sample):
        documents = export_documents(kind, sample, chain(sample, records), findings)
    else:
        documents = Fields(sample, findings).documents(chain(sample, records))
    findings.formats[f"{kind} {label}" if kind else label] += 1
    return documents


def _from_prose(text: Text, findings: Findings) -> Iterator[Document]:
    if findings.column:
        findings.note("`column=` does not apply to plain text, which was read whole.")
    title, lines = without_boilerplate(text.lines())
    markdown = not title and is_markdown(text)
    layout, texts = cut_documents(prose_lines(lines, findings) if markdown else lines)
    findings.formats["Markdown" if markdown else f"text ({layout})"] += 1
    if title:
        findings.note("The Project Gutenberg header and licence were left out.")
    return (Document(document, title=title) for document in texts)
