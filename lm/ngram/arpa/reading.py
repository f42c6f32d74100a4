"""Reading an ARPA file that anyone may have written."""

import codecs
import gzip
import re
import zlib
from io import BytesIO
from typing import BinaryIO, NamedTuple, NoReturn

import numpy as np

from lm.arrays import Array, Flags, Floats, Ids, offsets_of
from lm.errors import Refusal
from lm.ngram.arpa import lines
from lm.ngram.arpa.spelling import unescape
from lm.ngram.counts import MAX_ORDER
from lm.ngram.table import NO_IDS, Table
from lm.ngram.trie import UNSEEN, Trie, extend
from lm.text import END, RESERVED, START, TOKENIZERS, UNKNOWN, Vocabulary
from lm.text.chunks import DOCUMENT_END, split_bytes

MAX_BYTES = 1 << 30  # Once unpacked. Reading takes about four times as much memory.
MAX_LOG_BACKOFF = 30.0
_HEADER_BYTES = 1 << 16

_DATA = re.compile(rb"^[ \t]*\\data\\[ \t\r]*$", re.MULTILINE)
_COUNT = re.compile(rb"\s*ngram[ \t]+(\d{1,3})[ \t]*=[ \t]*(\d{1,12})[ \t\r]*(?=\n)")
_HEADING = re.compile(rb"\n[ \t]{0,20}\\([^\n]{0,40})")
_TOKENIZER = re.compile(rb"# tokenizer: (%s)\s" % "|".join(TOKENIZERS).encode())
_PROBLEMS = {
    lines.TOO_MANY_LINES: "is one more {order}-gram than the header announces",
    lines.NOT_A_NUMBER: "does not begin with a log probability, such as -1.25",
    lines.WRONG_FIELDS: "should be a log probability, {order} word(s) and perhaps a log back-off weight",
}


def read_arpa(file: BinaryIO, max_bytes: int = MAX_BYTES) -> tuple[Table, Vocabulary, str | None]:
    """The table, its vocabulary, and the tokeniser if the file names one."""
    text = _unpacked(file, max_bytes)
    sections = _sections(text)
    unigrams = sections[0].read()
    vocabulary, ids = _vocabulary(sections[0], unigrams)
    table = _unigram_table(unigrams, ids, len(vocabulary))
    for section in sections[1:]:
        entries = section.read()
        numbered = section.number_words(unigrams.words + entries.words)[1][len(ids) :] - RESERVED
        ngrams = numbered.reshape(-1, section.order)
        section.refuse_any(
            entries, ngrams.max(axis=1) >= len(ids), "has a word that is not among the 1-grams"
        )
        table = _with_order(table, section, entries, ids[ngrams])
    named = _TOKENIZER.match(text)
    inner = table.trie.levels[-2]
    return (
        table._replace(backoffs=table.backoffs[:inner].copy()),
        vocabulary,
        named[1].decode() if named else None,
    )


class _Entries(NamedTuple):
    probabilities: Floats
    backoffs: Floats
    starts: Array
    words: bytes


class _Section(NamedTuple):
    text: bytes
    order: int
    size: int
    start: int
    end: int

    def read(self) -> _Entries:
        data = np.frombuffer(self.text, np.uint8)[self.start : self.end]
        room = min(self.size, len(data) // (2 * self.order + 2) + 1)  # The header may lie.
        logs, starts = np.zeros((2, room)), np.zeros(room + 1, np.int64)
        words = np.empty(len(data), np.uint8)
        problem, count, written = lines.read_lines(data, self.order, logs[0], logs[1], starts, words)
        if problem:
            self.refuse(starts[count], _PROBLEMS[problem].format(order=self.order))
        if count != self.size:
            raise Refusal(
                f"The ARPA header announces {self.size:,} {self.order}-grams, but there are {count:,}. "
                "Correct the header, or export the file again."
            )
        entries = _Entries(logs[0], logs[1], starts, words[:written].tobytes())
        self.refuse_any(
            entries, logs[0] > 0, "has a positive log probability, which is a probability above 1"
        )
        self.refuse_any(entries, logs[1] > MAX_LOG_BACKOFF, "has an absurdly large back-off weight")
        np.power(10.0, logs, out=logs)
        return entries

    def number_words(self, words: bytes) -> tuple[list[str], Ids]:
        try:
            if DOCUMENT_END not in words:
                return split_bytes(words + DOCUMENT_END)[:2]
        except UnicodeDecodeError:
            pass
        raise Refusal(f"The ARPA file's {self.order}-grams are not UTF-8 text. Save the file as UTF-8.")

    def refuse_any(self, entries: _Entries, faulty: Flags, problem: str) -> None:
        if faulty.any():
            self.refuse(entries.starts[faulty.argmax()], problem)

    def refuse(self, offset: int, problem: str) -> NoReturn:
        start = self.start + int(offset)
        number = self.text.count(b"\n", 0, start) + 1
        shown = " ".join(self.text[start : start + 80].partition(b"\n")[0].decode(errors="replace").split())
        shown = "".join(filter(str.isprintable, shown))
        raise Refusal(f"Line {number:,} of the ARPA file (“{shown}”) {problem}. Correct or remove it.")


def _unpacked(file: BinaryIO, max_bytes: int) -> bytes:
    text = _read_at_most(file, max_bytes)
    if text.startswith(b"\x1f\x8b"):
        try:
            text = _read_at_most(gzip.GzipFile(fileobj=BytesIO(text)), max_bytes)
        except (OSError, EOFError, zlib.error):
            raise Refusal("The gzip file is damaged or cut short. Compress and send it again.") from None
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # PowerShell's ">" writes this.
        return text.decode("utf-16", "replace").encode()
    return text.removeprefix(codecs.BOM_UTF8) if b"\n" in text else text.replace(b"\r", b"\n")


def _read_at_most(file: BinaryIO | gzip.GzipFile, max_bytes: int) -> bytes:
    text = BytesIO()
    while block := file.read(1 << 22):
        if text.tell() + len(block) > max_bytes:
            raise Refusal(
                f"The ARPA file is over {max_bytes / 2**20:,.4g} MiB unpacked. Prune it or lower its order."
            )
        text.write(block)
    return text.getvalue()


def _sections(text: bytes) -> list[_Section]:
    if text.startswith(b"mmap lm "):
        raise Refusal("This is a KenLM binary file. Use the ARPA text file that it was built from.")
    if not (data := _DATA.search(text, 0, _HEADER_BYTES)):
        raise Refusal("This is not an ARPA file: it has no \\data\\ line. Export it again, as text or gzip.")
    at, sizes = data.end(), list[int]()
    while (count := _COUNT.match(text, at, _HEADER_BYTES)) and int(count[1]) == len(sizes) + 1:
        sizes.append(int(count[2]))
        at = count.end()
    if not 1 <= len(sizes) <= MAX_ORDER:
        raise Refusal(f"The ARPA header needs a line like “ngram 1=500” for each order, {MAX_ORDER} at most.")

    headings = _HEADING.finditer(text, at)
    bounds = []
    for name in [*(f"{order}-grams:" for order in range(1, len(sizes) + 1)), "end\\"]:
        heading = next(headings, None)
        if heading is None or heading[1].rstrip() != name.encode():
            raise Refusal(f"The ARPA file lacks its \\{name} line, so it may be cut short. Export it again.")
        bounds.append((heading.start() + 1, heading.end()))
    return [_Section(text, i + 1, size, bounds[i][1], bounds[i + 1][0]) for i, size in enumerate(sizes)]


def _vocabulary(section: _Section, unigrams: _Entries) -> tuple[Vocabulary, Ids]:
    """The vocabulary, and each 1-gram's id in it."""
    spellings, numbered = section.number_words(unigrams.words)
    section.refuse_any(unigrams, numbered != np.arange(len(numbered)) + RESERVED, "repeats an earlier 1-gram")
    if "</s>" not in spellings:
        raise Refusal("The ARPA file has no </s> among its 1-grams. Train the model with sentence ends.")
    markers = {"<s>": START, "</s>": END, "<unk>" if "<unk>" in spellings else "<UNK>": UNKNOWN}
    vocabulary = Vocabulary(unescape(word) for word in spellings if word not in markers)
    ids = vocabulary.encode(list(map(unescape, spellings)))
    for name in markers.keys() & spellings:
        ids[spellings.index(name)] = markers[name]
    section.refuse_any(unigrams, np.bincount(ids)[ids] > 1, "is another spelling of a later 1-gram")
    return vocabulary, ids


def _unigram_table(unigrams: _Entries, ids: Ids, types: int) -> Table:
    probabilities, backoffs = np.zeros(1 + types, np.float32), np.ones(1 + types, np.float32)
    probabilities[1 + ids], backoffs[1 + ids] = unigrams.probabilities, unigrams.backoffs
    probabilities[1 + START] = 0  # Tools write anything here, since it is never predicted.
    tokens, children = np.append(START, np.arange(types)).astype(np.int32), np.array([1, 1 + types], np.int32)
    return Table(Trie(offsets_of([1, types]), tokens, children, NO_IDS, NO_IDS), probabilities, backoffs)


def _with_order(table: Table, section: _Section, entries: _Entries, ngrams: Array) -> Table:
    """The table with one more order."""
    trie = table.trie
    # No sentence holds these, though some tools write them.
    usable = (ngrams[:, 1:] != START).all(axis=1) & (ngrams[:, :-1] != END).all(axis=1)
    contexts = ngrams[:, 0] + np.int32(1)
    for column in range(1, section.order - 1):
        contexts = extend(trie, contexts, np.ascontiguousarray(ngrams[:, column]))
    section.refuse_any(
        entries,
        usable & (contexts == UNSEEN),
        f"has a context that is not among the {section.order - 1}-grams",
    )

    keys = contexts.astype(np.int64) << 32 | ngrams[:, -1]
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(keys[rows])]
    repeats = np.zeros(len(keys), np.bool_)
    repeats[rows[1:]] = np.diff(keys[rows]) == 0
    section.refuse_any(entries, repeats, "is listed twice")

    first, last = trie.levels[-2:]
    children = last + np.cumsum(np.bincount(contexts[rows] - first, minlength=last - first))
    trie = trie._replace(
        levels=np.append(trie.levels, last + len(rows)),
        tokens=np.concatenate([trie.tokens, ngrams[rows, -1]]),
        children=np.concatenate([trie.children, children], dtype=np.int32),
    )
    probabilities = np.concatenate([table.probabilities, entries.probabilities[rows]], dtype=np.float32)
    return Table(
        trie, probabilities, np.concatenate([table.backoffs, entries.backoffs[rows]], dtype=np.float32)
    )
