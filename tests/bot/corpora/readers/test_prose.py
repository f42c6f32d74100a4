import textwrap
import unicodedata

import pytest

from lm.errors import Refusal
from tests.support.exports import zipped
from tests.support.reading import read, texts

PARAGRAPHS = [
    "The baker rose before the gulls did. She lit the oven, weighed the flour and listened to the harbour "
    "waking up behind the shutters, as she had done for thirty years.",
    "“Nobody buys rye on a Monday,” said her brother, who had never sold a loaf. She baked the rye anyway, "
    "and by nine o’clock the café next door had taken all of it.",
]
WRAPPED = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_wrapped_prose_gives_paragraphs_however_it_is_saved(encoding, line_end):
    assert texts(WRAPPED.replace("\n", line_end).encode(encoding)) == PARAGRAPHS


def test_paragraphs_may_be_marked_by_indents_alone():
    indented = "\n".join(textwrap.fill(paragraph, 70, initial_indent="   ") for paragraph in PARAGRAPHS)
    assert texts(indented) == PARAGRAPHS


def test_wrapped_chinese_is_joined_without_spaces():
    paragraph = "今天早上我们在港口旁边的小店里烤面包，天气很好。海鸥在屋顶上叫个不停，客人们排着长队。" * 3
    assert texts(textwrap.fill(paragraph, 25)) == [paragraph]


@pytest.mark.parametrize(
    "lines",
    [
        ["we bake bread", "we bake pies"],
        ["tea (green) wins", '"soup" is fine'],
        ["my oven will not light and i do not know why", "did you check the gas? it is often that."],
        ["Él llegó. Ñandú corrió."],
        ["Hello, crew", "Well, that went badly", "Yes, it did", "No, it did not"],
        ["[12:01] <owl> hi", "[12:02] <fox> hello"],
        ["[1] a footnote", "{braces} too"],
        ["Contents", "The first chapter", "The second chapter"],
        ["ok, text me", "sure, later", "name, please"],
        [f"we knead the dough and bake loaf number {number} in the oven" for number in range(20)],
    ],
)
def test_a_message_a_line_is_not_taken_for_anything_else(lines):
    assert texts("\n".join(lines)) == lines
    assert texts("\n\n" + "  \n\n".join(lines) + "\n\n") == lines


def test_stanzas_and_speeches_keep_their_line_breaks():
    stanzas = [
        "The tide is out,\nThe boats lie down,\nAnd sleep.",
        "The tide is in,\nThe boats stand up\nAnd go.",
    ]
    speeches = ["COOK:\nWho ate the pie?", "First Sailor:\nNot I\nNor he"]
    assert texts("\n\n".join(stanzas)) == stanzas
    assert texts("\n\n".join(speeches)) == speeches


def test_a_gutenberg_header_and_licence_are_not_part_of_the_book():
    book = (
        "The Project Gutenberg eBook of Rye\n\nTitle: Rye\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK RYE ***\n\n"
        f"Produced by volunteers\n\n{WRAPPED}\n*** END OF THE PROJECT GUTENBERG EBOOK RYE ***\nThe licence.\n"
    )
    _, documents = read(book)
    assert [(document.text, document.title) for document in documents] == [(p, "Rye") for p in PARAGRAPHS]


def test_markdown_gives_its_prose():
    page = (
        "---\ntitle: x\n---\n# Rye\n\nUse **dark** [flour](https://x.test).\n\n```py\nbake()\n```\n\n- Wait\n"
    )
    reading, documents = read(page + "\n| text | n |\n|---|---|\n| a | 1 |\n")
    assert [document.text for document in documents] == ["Rye", "Use dark flour.", "Wait"]
    assert reading.format == "Markdown"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_after_a_long_plain_start_is_intact(encoding):
    last = "le garçon a mangé une crème brûlée à côté du café"
    assert texts(("il mange du pain avec nous\n" * 20_000 + last).encode(encoding))[-1] == last


def test_control_characters_go_and_accents_are_composed():
    line = "we met at the café and talked for a long while about the weather " * 3
    assert texts(unicodedata.normalize("NFD", line) + "\x07end") == [line + "end"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "an image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100), "old Word or Excel"),
        (zipped({"word/document.xml": "<w/>"}), "a Word document"),
        (zipped({"xl/workbook.xml": "<w/>"}), "an Excel workbook"),
        (rb"{\rtf1\ansi hello}", "RTF"),
        (b"<!DOCTYPE html><p>hello", "a web page"),
        (bytes(range(256)), "binary"),
        (b"", "no text"),
        (b" \n\n", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_named_whatever_its_name(content, kind):
    with pytest.raises(Refusal, match=kind):
        read(content, "notes.txt")
