import pytest

from tests.support.reading import texts

SUBRIP = """1
00:00:01,000 --> 00:00:03,500
<i>The ovens were lit</i>
before dawn,

2
00:00:03,600 --> 00:00:05,000
{\\an8}and the café smelled of rye.

3
00:00:06,000 --> 00:00:08,000
- Salt & pepper?
- 42
"""
WEBVTT = """WEBVTT - The bakery

NOTE made by hand

first
00:01.000 --> 00:03.500 align:start
<v Baker>The ovens were lit
before<00:00:02.000><c> dawn,</c>

00:03.600 --> 00:05.000
before dawn,
and the café smelled of rye.

00:05.000 --> 00:05.010
and the café smelled of rye.

00:06.000 --> 00:08.000
- Salt &amp; pepper?
- 42
"""


@pytest.mark.parametrize("content", [SUBRIP, WEBVTT, SUBRIP.replace("\n\n", "\n \n")])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_subtitles_give_their_sentences(content, encoding, line_end):
    assert texts(content.replace("\n", line_end).encode(encoding)) == [
        "The ovens were lit before dawn, and the café smelled of rye.",
        "Salt & pepper?",
        "42",
    ]


def test_chat_about_timings_is_not_subtitles():
    lines = ["my cue reads", "00:00:01,000 --> 00:00:03,500", "is that right"]
    assert texts("\n".join(lines)) == lines
