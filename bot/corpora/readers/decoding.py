"""Bytes to text."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import chardet

from bot.corpora.readers import limits
from bot.corpora.readers.containers import File
from bot.corpora.readers.findings import Findings, NotText
from lm.errors import Refusal

CHUNK = 1 << 18
SAMPLE_BYTES = 100_000
DOUBTFUL = 0.01  # chardet's confidence in a file that mixes encodings.

# By a part of the media type.
_KINDS = {
    "pdf": ("a PDF", "Copy its text into a .txt file, or convert it with pdftotext, and add that."),
    "image/": ("an image", "Add its words as a .txt file."),
    "audio/": ("a sound file", "Add a transcript as a .txt file."),
    "video/": ("a video", "Add a transcript as a .txt file."),
    "sqlite": ("a database", "Export the table as CSV and add that."),
    **dict.fromkeys(
        ("zip", "tar", "7z", "rar", "xz", "zstd"),
        ("an archive of a kind that cannot be read here", "Unpack it, or pack its files as one zip."),
    ),
}
# Data that was copied with its code fence, or JSON under a comment.
_PASTED = re.compile(r"```\w*\n((?:(?!```).*\n)*+)```|(?://.*\n)++\s*+([\[{][\s\S]*)")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Text:
    """A file's text, with its line ends as `\\n`. It is read again for each pass."""

    def __init__(self, file: File, findings: Findings) -> None:
        self.path = file.path
        self._file, self._findings = file, findings
        sample = _sample(file)
        detected = chardet.detect(sample, prefer_superset=True, compat_names=False, max_bytes=len(sample) + 1)
        if detected["encoding"] is None:
            raise _not_text(sample, detected["mime_type"] or "")
        self._encoding = detected["encoding"]
        if detected["confidence"] < DOUBTFUL:
            findings.note(
                f"The encoding is unclear, and was read as {self._encoding}. If letters look wrong, "
                "save the file as UTF-8 and add it again."
            )
        self.head, *more = islice(chain(self._decode(), [""]), 2)
        self._is_whole = not any(more)
        if self._is_whole and (pasted := _PASTED.fullmatch(self.head.strip())):
            self.head = pasted[1] or pasted[2] or ""
        self.head_lines = self.head.split("\n")
        if not self._is_whole and len(self.head_lines) > 1:
            self.head_lines.pop()

    def chunks(self) -> Iterator[str]:
        return iter([self.head]) if self._is_whole else self._decode()

    def _decode(self) -> Iterator[str]:
        with self._file.open() as stream, io.TextIOWrapper(stream, self._encoding, "replace") as text:
            while chunk := text.read(CHUNK):
                if "\ufffd" in chunk:
                    self._findings.note("Some characters were damaged in the file and show as �.")
                yield chunk.replace("\ufeff", "")  # Joined files have byte order marks inside.

    def lines(self) -> Iterator[str]:
        unfinished, count = "", 0
        for chunk in self.chunks():
            lines = chunk.split("\n")
            lines[0] = unfinished + lines[0]
            if len(lines[0]) > limits.LINE_CHARACTERS:
                raise Refusal(
                    f"Line {count + 1:,} is over {limits.LINE_CHARACTERS:,} characters long. "
                    "Break it into lines."
                )
            unfinished = lines.pop()
            count += len(lines)
            yield from lines
        if unfinished:
            yield unfinished


def _sample(file: File) -> bytes:
    """The bytes that say most about the encoding: the start, and the first stretch that is not ASCII."""
    with file.open() as stream:
        sample = stream.read(SAMPLE_BYTES)
        if sample.isascii() and b"\0" not in sample:
            while chunk := stream.read(SAMPLE_BYTES):
                if not chunk.isascii():
                    return sample + chunk + stream.readline(1000)
        return sample + stream.readline(1000)


def _not_text(sample: bytes, media_type: str) -> NotText:
    if sample.startswith(_OLD_OFFICE):
        return NotText("an old Word or Excel file", "Save it as plain text or CSV and add that.")
    for part, (kind, remedy) in _KINDS.items():
        if part in media_type:
            return NotText(kind, remedy)
    return NotText("a binary file, not text", "Add plain text, Markdown, CSV or JSON.")
