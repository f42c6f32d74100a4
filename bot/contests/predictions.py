"""Next-word predictions as an entry: JSON Lines, or a table with a row for each id, word and probability."""

import csv
import gzip
import io
import json
import math
import re
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import chardet
import numpy as np

from bot.contests.dataset import PLACEHOLDER, TESTS, Dataset
from bot.contests.submission import GZIP
from lm.arrays import Floats
from lm.errors import Refusal
from lm.text import END, RESERVED

MAX_BYTES = 64 << 20  # Unpacked.
SUM_TOLERANCE = 2e-3
_EXAMPLE = '{"id": 1, "words": {"the": 0.2, "a": 0.1}}'
_HEAD_CHARACTERS = 4000
_HEADER = re.compile(r"^(?=.*\bid\b)(?=.*\b(?:word|prob))[^,;\t|\n]*([,;\t|])", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r"\A\s*\[|^\s*{", re.MULTILINE)
_FIRST_ROW = re.compile(r'^"?\d+[" ]*([,;\t|])', re.MULTILINE)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")

Row = tuple[Any, list[tuple[Any, Any]]]  # An id, and its words with their probabilities.


class PredictionsEntry:
    """Whether a file is valid never depends on the hidden answers, so no refusal can tell of them."""

    def __init__(self, content: bytes, dataset: Dataset) -> None:
        self._dataset = dataset
        self._ids = {word: index for index, word in enumerate(dataset.vocabulary.words, RESERVED)}
        self._ids["</s>"] = END
        self._answers: dict[int, int] = {}
        for test in TESTS:
            part = dataset.parts["predictions", test]
            self._answers |= zip(part.numbers.tolist(), part.answers.tolist(), strict=True)
        self._given: dict[int, float] = {}
        text = _decoded(content)
        for number, pairs in (
            _json_rows(text) if _JSON.search(text, 0, _HEAD_CHARACTERS) else _table_rows(text)
        ):
            self._add(number, pairs)

    def require(self, tests: tuple[str, ...]) -> None:
        wanted = np.concatenate([self._dataset.parts["predictions", test].numbers for test in tests])
        if missing := sorted(set(wanted.tolist()) - self._given.keys()):
            raise Refusal(
                f"The file has no prediction for id {missing[0]} ({len(missing):,} missing in all). "
                "Give one for every line of prefixes.jsonl."
            )

    def probabilities(self, test: str) -> Floats:
        numbers = self._dataset.parts["predictions", test].numbers
        return np.array([self._given[number] for number in numbers.tolist()])

    def _add(self, typed_id: Any, pairs: list[tuple[Any, Any]]) -> None:
        number = int(found[1]) if (found := re.fullmatch(r"\s*([0-9]{1,9})(\.0*)?\s*", str(typed_id))) else 0
        if number not in self._answers:
            raise Refusal(f"“{str(typed_id)[:30]}” is not an id in this contest's prefixes.jsonl. Remove it.")
        if number in self._given:
            raise Refusal(f"Id {number} comes twice. Give all of its words in one place.")
        listed: dict[int, float] = {}
        for word, probability in pairs:
            token = None
            if isinstance(word, str):
                token = self._ids.get(word) or self._ids.get(unicodedata.normalize("NFC", word))
            if token is None:
                raise Refusal(
                    f"Id {number} predicts “{str(word)[:30]}”, which is not in vocabulary.txt. "
                    f"Write {PLACEHOLDER} for a rare word and </s> for the end of the sentence."
                )
            if token in listed:
                raise Refusal(f"Id {number} lists “{word[:30]}” twice. Keep one.")
            if type(probability) not in (int, float) or not 0 <= probability <= 1:
                raise Refusal(
                    f"Id {number} gives “{word[:30]}” the probability {str(probability)[:30]}. "
                    "It must be a number from 0 to 1, not a logarithm or a percentage."
                )
            listed[token] = probability
        total, others = math.fsum(listed.values()), self._dataset.outcomes - len(listed)
        if total > 1 + SUM_TOLERANCE:
            raise Refusal(f"The probabilities of id {number} sum to {total:.6g}. They may sum to 1 at most.")
        rest = max(1 - total, 0) / max(others, 1)
        self._given[number] = listed.get(self._answers[number], rest) / max(total, 1)


def _decoded(content: bytes) -> str:
    if content.startswith(GZIP):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Refusal("The gzip file is damaged or cut short. Compress and send it again.") from None
    if len(content) > MAX_BYTES:
        raise Refusal(f"The predictions are over {MAX_BYTES >> 20} MiB unpacked. Give fewer words a prefix.")
    detected = chardet.detect(content, prefer_superset=True, compat_names=False, max_bytes=len(content) + 1)
    return content.decode(detected["encoding"] or "utf-8", "replace").replace("\ufeff", "")


def _json_rows(text: str) -> Iterator[Row]:
    """Objects one after another, whether on lines of their own or in an array."""
    decoder, at = json.JSONDecoder(object_pairs_hook=list), 0  # Pairs, since a dict would hide a repeat.
    while (at := _BETWEEN_RECORDS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            pairs, end = decoder.raw_decode(text, at)
            record = {key.strip().lower(): value for key, value in pairs}
            row = record["id"], [(word, _number(probability)) for word, probability in record["words"]]
        except (ValueError, TypeError, KeyError, RecursionError):
            line = text.count("\n", 0, at) + 1
            raise Refusal(f"Line {line:,} is not a prediction. Write it like {_EXAMPLE}.") from None
        yield row
        at = end


def _table_rows(text: str) -> Iterator[Row]:
    """Under a header the columns may stand in any order, and among others."""
    header = _HEADER.search(text, 0, _HEAD_CHARACTERS)
    if not (first := header or _FIRST_ROW.search(text, 0, _HEAD_CHARACTERS)):
        raise Refusal(f"The predictions need the columns id, word and probability, or lines like {_EXAMPLE}.")
    reader = csv.reader(io.StringIO(text[first.start() :], newline=None), delimiter=first[1])
    pairs: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
    try:
        names = next(reader) if header else ["id", "word", "probability"]
        starts = [name.strip().lower()[:4] for name in names]
        if not {"id", "word", "prob"} <= set(starts):
            raise Refusal("The table's header must name the columns id, word and probability.")
        columns = itemgetter(*map(starts.index, ("id", "word", "prob")))
        for row in reader:
            if not "".join(row).strip() or row == names:
                continue
            if len(row) < len(names) or "".join(row[len(names) :]).strip():
                raise Refusal(
                    f"The row “{first[1].join(row)[:60]}” should have {len(names)} columns. "
                    "Put a word that holds the separator in double quotes."
                )
            number, word, probability = columns(row)
            pairs[number.strip()].append((sys.intern(word.strip()), _number(probability)))
    except csv.Error:
        raise Refusal("The table has a quotation mark that is never closed. Write it with `csv`.") from None
    yield from pairs.items()


def _number(value: Any) -> Any:
    """A number that was written as text, perhaps with a decimal comma. Anything else stays as it is."""
    try:
        return float(value.replace(",", ".")) if isinstance(value, str) else value
    except ValueError:
        return value
