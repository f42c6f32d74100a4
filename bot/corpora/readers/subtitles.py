"""Takes the speech out of SubRip and WebVTT subtitles."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from bot.corpora.readers.layout import LONG_BLOCK, ends_sentence

_TIMING = r" {0,8}(?:\d{1,3}:)?\d\d:\d\d[,.]\d{1,3} {0,8}--> {0,8}\d"
_OPENING = re.compile(rf"WEBVTT\b|(?:\d+ *\n)?{_TIMING}").match
_IS_TIMING = re.compile(_TIMING).match
_STYLING = re.compile(r"</?(?:[biuv]|c|font|lang|ruby|rt|\d[\d:]*)\b[^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_SPEAKER_DASH = re.compile(r"^[-–] ?(?!-)")


def is_subtitles(head: str) -> bool:
    return bool(_OPENING(head.lstrip()))


def speeches(lines: Iterable[str]) -> Iterator[str]:
    """Cues break wherever the screen is full, so lines are joined up to a sentence's end or a new speaker."""
    speech, previous = "", ""
    for line in _cue_lines(lines):
        if line == previous:  # Rolling captions show each line two or three times.
            continue
        words, previous = _SPEAKER_DASH.sub("", line), line
        if speech and (words != line or ends_sentence(speech) or len(speech) > LONG_BLOCK):
            yield speech
            speech = ""
        speech = f"{speech} {words}".strip()
    if speech:
        yield speech


def _cue_lines(lines: Iterable[str]) -> Iterator[str]:
    """The lines from each timing to the next empty line. Numbers, notes and styles stand outside those."""
    in_cue = False
    for line, following in pairwise(chain(lines, [""])):
        if _IS_TIMING(line) or not line:
            in_cue = bool(line)
        elif line.strip().isdecimal() and _IS_TIMING(following):
            continue
        elif in_cue and (words := html.unescape(_STYLING.sub("", line)).strip()):
            yield words
