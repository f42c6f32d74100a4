"""Packs a button's command line into its 100-character id.

Nothing is stored for a button, so it survives a restart and leaves no text behind. If the line is too long,
runs of it that the reply itself shows are replaced by their place in the reply: `~start,length~`.
"""

import re
import zlib
from bisect import bisect_left

from lm.errors import Refusal

LONGEST_ID = 100
_SHORTEST_RUN = 10
_REFERENCE = re.compile(r"~(?:(\d+),(\d+))?~")


def _check(line: str) -> str:
    return f"{zlib.crc32(line.encode()) % 4096:03x}"


def _longest_run(text: str, shown: str) -> int:
    """The length of the longest beginning of `text` that is in `shown`."""
    return bisect_left(range(1, len(text) + 1), True, key=lambda length: text[:length] not in shown)


def pack(index: int, line: str, shown: str) -> str | None:
    """The id of a message's `index`th button, or None if the line cannot fit."""
    head = f"{index}:{_check(line)}:"
    packed = head + line.replace("~", "~~")
    if len(packed) <= LONGEST_ID:
        return packed
    packed, rest = head, line
    while rest and len(packed) <= LONGEST_ID:
        length = _longest_run(rest, shown)
        if length >= _SHORTEST_RUN:
            packed += f"~{shown.index(rest[:length])},{length}~"
        else:
            packed, length = packed + rest[0].replace("~", "~~"), 1
        rest = rest[length:]
    return packed if len(packed) <= LONGEST_ID else None


def unpack(custom_id: str, shown: str) -> str:
    _, check, packed = [*custom_id.split(":", 2), "", ""][:3]
    line = _REFERENCE.sub(lambda found: shown[int(found[1]) :][: int(found[2])] if found[1] else "~", packed)
    if _check(line) != check:
        raise Refusal("This button's message has changed since it was made. Run the command again.")
    return line
