"""Finds the files inside folders, zip archives and gzip streams, within the limits."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from bot.corpora.readers import limits
from bot.corpora.readers.discord_exports import refuse_data_package
from bot.corpora.readers.findings import Findings, NotText
from bot.corpora.readers.limits import size_text
from lm.errors import Refusal

_SAVE_AS_TEXT = "Save it as plain text (.txt) and add that."
_SAVE_AS_CSV = "Save the sheet as CSV and add that."
# Documents that are zip archives inside, by a member that gives them away.
_ZIPPED_DOCUMENTS = {
    "word/document.xml": ("a Word document", _SAVE_AS_TEXT),
    "xl/workbook.xml": ("an Excel workbook", _SAVE_AS_CSV),
    "ppt/presentation.xml": ("a PowerPoint presentation", _SAVE_AS_TEXT),
    "META-INF/container.xml": ("an EPUB book", _SAVE_AS_TEXT),
    "META-INF/manifest.xml": ("an OpenDocument file", "Save it as plain text or CSV and add that."),
    "Index/Document.iwa": ("a Pages or Numbers document", "Export it as plain text or CSV and add that."),
}


@dataclass(frozen=True)
class File:
    """Bytes that can be read from the start as often as needed."""

    path: PurePosixPath  # Inside what the user gave.
    size: int  # Before any gzip is undone.
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    packed: bool = False


def files_on_disk(path: Path, findings: Findings) -> list[File]:
    """The files under a folder, in natural order. Hidden files and links are left out."""
    files: list[File] = []
    folders = [path]
    while folders:
        for entry in folders.pop().iterdir():
            inside = PurePosixPath(entry.relative_to(path).as_posix())
            if _is_hidden(inside):
                continue
            if len(inside.parts) > limits.FOLDER_DEPTH:
                raise Refusal(f"Its folders nest over {limits.FOLDER_DEPTH} deep. Add an inner folder.")
            if entry.is_symlink() or not (entry.is_dir() or entry.is_file()):
                findings.skipped["links and special files"] += 1
            elif entry.is_dir():
                folders.append(entry)
            else:
                files.append(File(inside, entry.stat().st_size, partial(io.FileIO, entry)))
                _check_count(len(files))
    return _checked(files)


def is_zip(file: File) -> bool:
    return _magic(file) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def files_in_zip(file: File) -> Iterator[list[File]]:
    if file.packed:
        raise NotText("an archive inside an archive", "Unpack it and add the inner one.")
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_count(len(members))
        for member in members:
            if not 0 <= member.header_offset < file.size:
                raise zipfile.BadZipFile
            if member.filename in _ZIPPED_DOCUMENTS:
                raise NotText(*_ZIPPED_DOCUMENTS[member.filename])
            if member.flag_bits & 1:
                raise Refusal("The archive has a password. Pack it again without one.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # Python unpacks the others without a bound on memory, or not at all.
                raise Refusal("The archive uses an unusual compression. Pack it again as an ordinary zip.")
        _check_ratio(sum(member.file_size for member in members), file.size)
        files = (
            File(PurePosixPath(m.filename.replace("\\", "/")), m.file_size, partial(archive.open, m), True)
            for m in members
        )
        yield _checked([inner for inner in files if not _is_hidden(inner.path)])


class Unpacking:
    """Counts what one reading unpacks, since gzip does not say beforehand."""

    def __init__(self, given_bytes: int) -> None:
        self._given_bytes = given_bytes
        self._unpacked = 0

    def add(self, size: int) -> None:
        self._unpacked += size
        _check_total(self._unpacked)
        _check_ratio(self._unpacked, self._given_bytes)

    def plain(self, file: File, on_position: Callable[[int], None]) -> File:
        """The file, out of its gzip if it has one, counted and reporting its position as it is read."""
        zipped = _magic(file)[:2] == b"\x1f\x8b"
        furthest = 0

        @contextmanager
        def open_plain() -> Iterator[IO[bytes]]:
            def on_read(position: int) -> None:
                nonlocal furthest
                self.add(max(position - furthest, 0))
                furthest = max(position, furthest)
                on_position(stream.tell())

            with file.open() as stream:
                plain = gzip.GzipFile(fileobj=stream) if zipped else stream
                yield io.BufferedReader(_Watched(plain.read, on_read), 1 << 18)

        path = file.path.with_suffix("") if zipped and file.path.suffix.lower() == ".gz" else file.path
        return replace(file, path=path, open=open_plain, packed=file.packed or zipped)


class _Watched(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], on_read: Callable[[int], None]) -> None:
        self._read, self._on_read, self._position = read, on_read, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        self._on_read(self._position)
        return len(data)


def _magic(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(4)


def _is_hidden(path: PurePosixPath) -> bool:
    system = ("__MACOSX", "Thumbs.db", "desktop.ini")
    return not path.name or any(p in system or (p.startswith(".") and p != "..") for p in path.parts)


def _checked(files: list[File]) -> list[File]:
    refuse_data_package([str(file.path) for file in files])
    _check_total(sum(file.size for file in files))
    # "chapter 2" comes before "chapter 10".
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file.path).casefold()))


def _check_count(count: int) -> None:
    if count > limits.FILES:
        raise Refusal(f"It holds over {limits.FILES:,} files. Add it in parts.")


def _check_total(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise Refusal(f"It holds over {size_text(limits.UNPACKED_BYTES)} unpacked. Add it in parts.")


def _check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(limits.RATIO_FREE_BYTES, limits.PACKING_RATIO * packed):
        raise Refusal(
            f"It unpacks to over {limits.PACKING_RATIO} times its size, which real text does not. "
            "If it is text, add it unpacked."
        )
