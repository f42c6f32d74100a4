"""Splitting at white space and numbering the pieces, in one pass over UTF-8 bytes.

A Python dict takes ten times as long, mostly to make a string of every piece.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Bytes, Ids, Offsets
from lm.compiled import kernel
from lm.text.vocabulary import RESERVED

DOCUMENT_END = b"\xff"  # Never a byte of UTF-8.
SPACE, SHORT_LINE, LONG_LINE, BLANK_LINE = range(4)  # What stands before a chunk.
WRAPPED_LINE_BYTES = 50  # A line this long may have been broken only to fit a page.

_MIX = np.uint64(secrets.randbits(63) | 1 << 63 | 1)  # Secret, so that no text can be made to collide.
_BATCH = 2048
_HASHED = np.uint64(1 << 63)


class Chunks(NamedTuple):
    spellings: list[str]  # In order of first use; the first has the id RESERVED.
    ids: Ids
    gaps: Bytes
    document_offsets: Offsets


def split_documents(documents: Sequence[str]) -> Chunks:
    text = bytearray()
    for first in range(0, len(documents), _BATCH):  # In batches, so that their memory is used again.
        encoded = [document.encode("utf-8", "replace") for document in documents[first : first + _BATCH]]
        text += DOCUMENT_END.join([*encoded, b""])
    return split_bytes(text)


def split_bytes(text: bytes | bytearray) -> Chunks:
    """Split text in which DOCUMENT_END follows every document."""
    data = np.frombuffer(memoryview(text).toreadonly(), np.uint8)
    chunks, documents = _count(data)
    ids, gaps = np.empty(chunks, np.int32), np.empty(chunks, np.uint8)
    offsets = np.zeros(documents + 1, np.int64)
    spellings = _number(data, ids, gaps, offsets, _MIX).tobytes().decode().split("\n")[:-1]
    return Chunks(spellings, ids, gaps, offsets)


@kernel
def _count(data: Bytes) -> tuple[int, int]:
    chunks = documents = 0
    for position in range(len(data)):
        documents += data[position] == 0xFF
    for position in range(len(data) - 1):
        chunks += _is_gap(data[position + 1]) > _is_gap(data[position])
    return chunks, documents


@kernel(inline="always")
def _is_gap(byte: int) -> bool:
    """ASCII white space, or DOCUMENT_END."""
    return (byte == 32) | (byte == 0xFF) | ((byte >= 9) & (byte <= 13))


@kernel
def _number(data: Bytes, ids: Ids, gaps: Bytes, offsets: Offsets, mix: np.uint64) -> Bytes:
    """Fill the three arrays and return the distinct chunks, one a line."""
    table = np.zeros((1024, 2), np.uint64)  # Open addressing; a row is a key and an id.
    pool = np.empty(len(data), np.uint8)
    starts = np.zeros(len(ids) + 1, np.int64)
    state = np.zeros(5, np.int64)
    while not _fill(data, ids, gaps, offsets, table, pool, starts, state, mix):
        table = _enlarged(table, mix)
    return pool[: starts[state[3]]]


@kernel
def _fill(
    data: Bytes,
    ids: Ids,
    gaps: Bytes,
    offsets: Offsets,
    table: Array,
    pool: Bytes,
    starts: Offsets,
    state: Array,
    mix: np.uint64,
) -> bool:
    """Go on from the saved state, until the text ends (True) or the table is half full."""
    position, count, documents, types, line_start = state
    mask = np.uint64(len(table) - 1)
    gap = SPACE
    while position < len(data) and 2 * types < len(table):
        byte = data[np.uint64(position)]
        if _is_gap(byte):
            if byte == 10:
                long = position - line_start >= WRAPPED_LINE_BYTES
                gap = BLANK_LINE if gap != SPACE else LONG_LINE if long else SHORT_LINE
                line_start = position + 1
            elif byte == 0xFF:
                documents += 1
                offsets[documents] = count
                gap, line_start = SPACE, position + 1
            position += 1
            continue

        # The key of a chunk of up to seven bytes is those bytes; that of a longer one is a hash.
        start, key = position, np.uint64(1)
        while not _is_gap(byte):
            key = (key << np.uint64(8) | np.uint64(byte)) ^ (key >> np.uint64(56)) * mix
            position += 1
            byte = data[np.uint64(position)]
        length = position - start
        if length > 7:
            key |= _HASHED

        slot = _slot(key, mask, mix)
        while table[slot, 0] != 0:
            if table[slot, 0] == key:
                if length <= 7:
                    break
                known, same = starts[table[slot, 1]], 0
                while same < length and pool[known + same] == data[start + same]:
                    same += 1
                if same == length and pool[known + length] == 10:
                    break
            slot = (slot + np.uint64(1)) & mask
        if table[slot, 0] == 0:
            table[slot, 0], table[slot, 1] = key, types
            for index in range(length):
                pool[starts[types] + index] = data[start + index]
            pool[starts[types] + length] = 10
            starts[types + 1] = starts[types] + length + 1
            types += 1
        ids[count], gaps[count] = np.int32(table[slot, 1]) + RESERVED, gap
        count, gap = count + 1, SPACE
    state[0], state[1], state[2], state[3], state[4] = position, count, documents, types, line_start
    return position == len(data)


@kernel(inline="always")
def _slot(key: np.uint64, mask: np.uint64, mix: np.uint64) -> np.uint64:
    mixed = key * mix
    return ((mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask


@kernel
def _enlarged(table: Array, mix: np.uint64) -> Array:
    larger = np.zeros((4 * len(table), 2), np.uint64)
    mask = np.uint64(len(larger) - 1)
    for row in range(len(table)):
        if table[row, 0] != 0:
            slot = _slot(table[row, 0], mask, mix)
            while larger[slot, 0] != 0:
                slot = (slot + np.uint64(1)) & mask
            larger[slot, 0], larger[slot, 1] = table[row, 0], table[row, 1]
    return larger
