from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.reply import Field, File, Picture, Reply, Table
from bot.commands.text import bold, code, literal
from bot.discord import button_ids, markdown
from bot.discord.render import Abilities, render
from lm.errors import Refusal

MARKS = [
    "*",
    "_",
    "`",
    "```",
    "\\",
    "~",
    "|",
    "[",
    "](",
    "\n",
    "# ",
    "> ",
    "-# ",
    "1. ",
    " ",
    "a",
    "<",
    "https://a.b/c_d",
]
marked = st.lists(st.sampled_from(MARKS)).map("".join)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("**bold** ||spoiler||", r"\*\*bold\*\* \|\|spoiler\|\|"),
        ("# heading\n> quote\n1. item", "\\# heading\n\\> quote\n1\\. item"),
        ("[click](https://a.example/x_y)", r"\[click\](`https://a.example/x_y)`"),
        ("<:party_hat:12> <t:5>", r"<:party_hat:12> \<t:5>"),
    ],
)
def test_users_text_stays_text(text, written):
    assert markdown.write(literal(text), "!", 100) == written


@given(marked, marked)
def test_written_text_reads_back(prompt, rest):
    written = markdown.write([bold(prompt), literal(rest)], "!", 100_000)
    assert markdown.unescape(written) == (prompt + rest).strip()


def test_commands_take_the_servers_prefix_and_code_cannot_be_left():
    assert markdown.write(["Try `!help` ", code("a`b")], "?", 100) == "Try `?help` `aˋb`"
    assert markdown.write_table(Table(["a"], [["```"]]), 100).count("```") == 2


@given(marked, st.integers(0, 400), st.integers(0, 30), st.booleans())
def test_any_reply_fits_discords_limits(piece, repeats, fields, embeds):
    text = piece * repeats
    reply = Reply(
        [bold(text), literal(text)],
        title=text,
        tables=[Table(["a", "b"], [[text, "1"]] * repeats)],
        fields=[Field(text, literal(text))] * fields,
        notes=[literal(text)] * 4,
        footer=text,
    )
    message = render(reply, Abilities(embeds=embeds))
    assert len(message["content"] or "") <= 2000 and (message["content"] or message["embeds"])
    for embed in message["embeds"]:
        assert (
            0 < len(embed) <= 6000 and len(embed.description or "") <= 4096 and len(embed.title or "") <= 256
        )
        assert len(embed.fields) <= 25
        assert all(0 < len(field.name) <= 256 and 0 < len(field.value) <= 1024 for field in embed.fields)


def test_without_permissions_the_reply_is_plain_text():
    reply = Reply(
        "Words", pictures=[Picture("a.png", "A chart", partial(bytes, b"png"))], files=[File("a.csv", b"1")]
    )
    message = render(reply, Abilities(embeds=False, file_bytes=0))
    assert not message["embeds"] and not message["files"]
    assert message["content"].startswith("Words") and message["content"].count("Attach Files") == 2


@given(st.text(min_size=100, max_size=400))
def test_a_long_line_is_reread_from_the_reply(prompt):
    shown, line = f"{prompt} and more\nseed=5 ~", f"generate ~ {prompt}"
    packed = button_ids.pack(3, line, shown)
    assert len(packed) <= 100 and button_ids.unpack(packed, shown) == line


def test_a_changed_reply_is_noticed():
    packed = button_ids.pack(0, "generate " + "word " * 40, "word " * 40)
    with pytest.raises(Refusal, match="changed"):
        button_ids.unpack(packed, "else " * 40)
