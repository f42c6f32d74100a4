"""A file, an archive or a folder as a stream of clean documents."""

import io
import re
import struct
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from bot.corpora.readers import limits
from bot.corpora.readers.containers import File, Unpacking, files_in_zip, files_on_disk, is_zip
from bot.corpora.readers.decoding import Text
from bot.corpora.readers.findings import Findings, NotText
from bot.corpora.readers.formats import read_text
from bot.corpora.readers.limits import size_text
from bot.progress import Progress, no_progress
from bot.store.document import Document
from lm.errors import Refusal

# Colour codes, control characters, and the lone surrogates that JSON escapes and file names can hold.
_UNWANTED = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|[\f\v\x85\u2028\u2029]")
_DAMAGED = (zipfile.BadZipFile, BadGzipFile, zlib.error, EOFError, NotImplementedError, struct.error)


class Reading:
    """Iterate once for the documents. The report is whole afterwards; any step may raise a Refusal."""

    def __init__(self, name: str, origin: Path | bytes, findings: Findings, progress: Progress) -> None:
        self.name = _clean(name)
        self._origin, self._findings, self._progress = origin, findings, progress
        self._position = 0.0

    @property
    def format(self) -> str:
        formats = self._findings.formats
        labels = ", ".join(label for label, _ in formats.most_common(3))
        return labels if formats.total() <= 1 else f"{formats.total():,} files: {labels}"

    @property
    def is_discord_export(self) -> bool:
        """True from before the first document that is a Discord message."""
        return self._findings.is_discord_export

    @property
    def skipped(self) -> Counter[str]:
        return self._findings.skipped

    @property
    def notes(self) -> list[str]:
        return self._findings.notes

    def __iter__(self) -> Iterator[Document]:
        try:
            documents = self._documents()
            if (first := next(documents, None)) is None:
                left_out = ", ".join(f"{why}: {count:,}" for why, count in self.skipped.items() if count)
                why = f" (skipped {left_out})" if left_out else ""
                raise Refusal(f"It has no text to learn from{why}. Add text, Markdown, CSV or JSON.")
            yield first
            yield from documents
        except Refusal as refusal:
            raise Refusal(f"“{self.name}” cannot be read. {refusal}") from None
        except (*_DAMAGED, UnicodeError):
            raise Refusal(f"“{self.name}” is damaged or cut short. Pack or download it again.") from None
        except OSError as error:
            raise Refusal(f"“{self.name}” cannot be read: {error.strerror or 'it is damaged'}.") from None

    def _documents(self) -> Iterator[Document]:
        origin, name = self._origin, PurePosixPath(self.name.replace("\\", "/") or "text")
        if isinstance(origin, bytes):
            file = File(name, len(origin), lambda: io.BytesIO(origin))
        elif origin.is_dir():
            files = files_on_disk(origin, self._findings)
            self._unpacking = Unpacking(sum(file.size for file in files))
            return self._from_many(files, 1.0)
        elif origin.exists() and not origin.is_file():
            raise Refusal("It is a pipe or a device. Save its text in a file and add that.")
        else:
            file = File(name, origin.stat().st_size, lambda: origin.open("rb"))
        if file.size > limits.FILE_BYTES:
            raise Refusal(f"It is over {size_text(limits.FILE_BYTES)}. Split it and add the parts.")
        self._unpacking = Unpacking(file.size)
        return self._from_file(file, 1.0, category=None)

    def _from_many(self, files: list[File], share: float) -> Iterator[Document]:
        """A file's folder is its category, where the files are in several."""
        total = max(sum(file.size for file in files), 1)
        sorted_into_folders = len({file.path.parent for file in files}) > 1
        for file in files:
            category = _clean(file.path.parent.name) or None if sorted_into_folders else None
            try:
                yield from self._from_file(file, share * file.size / total, category)
            except NotText as other:
                self.skipped[f"files that are {other.kind}"] += 1
                if "column" in other.kind:
                    self._findings.note(f"“{_clean(file.path.name)}” was skipped. {other}")
            except Refusal as refusal:
                raise Refusal(f"It holds “{_clean(str(file.path))[-100:]}”. {refusal}") from None

    def _from_file(self, file: File, share: float, category: str | None) -> Iterator[Document]:
        if is_zip(file):
            with files_in_zip(file) as files:
                yield from self._from_many(files, share)
            return
        reporter = _Reporter(
            self._progress, f"Reading {self.name}", self._position, share / max(file.size, 1)
        )
        plain = self._unpacking.plain(file, reporter.at)
        text = Text(plain, self._findings)
        reporter.in_earnest = True
        yield from self._cleaned(read_text(text, self._findings), _clean(plain.path.stem), category)
        self._position += share

    def _cleaned(self, documents: Iterator[Document], title: str, category: str | None) -> Iterator[Document]:
        for text, author_id, author, time, message_id, own_category, own_title in documents:
            if text := _clean(text):
                yield Document(
                    text,
                    author_id,
                    author and _clean(author),
                    time,
                    message_id,
                    _clean(own_category) if own_category else category,
                    _clean(own_title) if own_title else title,
                )
            else:
                self.skipped["without text"] += 1


class _Reporter:
    """Turns a position in one file into a fraction of the whole. The look at the encoding does not count."""

    def __init__(self, progress: Progress, text: str, start: float, per_byte: float) -> None:
        self._report: Callable[[int], None] = lambda at: progress(text, min(start + at * per_byte, 1.0))
        self.in_earnest = False

    def at(self, position: int) -> None:
        self._report(position if self.in_earnest else 0)


def _clean(text: str) -> str:
    if not text.isprintable():
        text = _UNWANTED.sub("", _LINE_END.sub("\n", text)).replace("\xa0", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def read_path(
    origin: Path | str | bytes,
    *,
    name: str | None = None,
    column: str | None = None,
    allow_discord_exports: bool = False,
    progress: Progress = no_progress,
) -> Reading:
    """A file or a folder on this machine, or an upload's bytes. `column` names or numbers the text column."""
    findings = Findings(column, allow_discord_exports)
    if isinstance(origin, bytes):
        return Reading(name or "upload", origin, findings, progress)
    return Reading(name or Path(origin).absolute().name, Path(origin), findings, progress)
