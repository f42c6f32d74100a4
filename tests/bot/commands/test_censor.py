from functools import partial

import pytest

from bot.charts.bars import bar_chart
from bot.commands.blocked_words import masker, slurs
from bot.commands.censor import censored
from bot.commands.preferences import Preferences
from bot.commands.reply import Button, Picture, Reply, Status, Table
from bot.commands.text import bold, literal, plain
from tests.support.chat import said

BLOCKING = Preferences(blocked=["turnip", "red cabbage"])


@pytest.mark.parametrize(
    "form",
    [
        "turnip",
        "TURNIP",
        "Turnips",
        "ｔｕｒｎｉｐ",
        "𝐭𝐮𝐫𝐧𝐢𝐩",
        "türnip",
        "tu\u0308rnip",
        "tur\u200bnip",
        "ⓣurnip",
    ],
)
def test_every_form_is_masked(form):
    assert masker(("turnip",))(f"a _{form}_!") == f"a _{'▇' * len(form)}_!"


def test_only_whole_words_are_masked():
    assert masker(("spic", "ass"))("spices class") == "spices class"


def test_scripts_without_spaces():
    assert masker(("萝卜", "turnip"))("我吃萝卜和turnip了") == "我吃▇▇和▇▇▇▇▇▇了"


def test_words_and_phrases_split_over_pieces():
    reply = Reply(
        [bold("a tur"), literal("nip")],
        tables=[Table(["Token", "P"], [[letter, "1"] for letter in "turnip"])],
        pictures=[
            Picture("a.png", "Turnip", partial(bar_chart, "turnip", ["red", "cabbage", "leek"], [1, 2, 3]))
        ],
        buttons=[Button("turnip", "generate", {"prompt": "turnip"})],
    )
    masked = censored(reply, BLOCKING, False)
    assert plain(masked.text) == "a ▇▇▇▇▇▇"
    assert masked.tables[0].rows == [["▇", "1"]] * 6
    assert masked.pictures[0].draw.args == ("▇▇▇▇▇▇", ["▇▇▇", "▇▇▇▇▇▇▇", "leek"], [1, 2, 3])
    assert "turnip" not in repr(masked).lower()


def test_slurs_are_masked_by_default_outside_age_restricted_channels():
    slur = slurs()[0]
    reply = Reply(literal(f"{slur} crazy"))
    assert said(censored(reply, Preferences(), False)) == f"{'▇' * len(slur)} crazy"
    assert said(censored(reply, Preferences(), True)) == f"{slur} crazy"
    assert said(censored(reply, Preferences(block_slurs=False), False)) == f"{slur} crazy"


def test_buttons_still_find_a_source_whose_name_is_blocked(chat):
    chat.add(["we bake bread", "we bake pies"], name="turnip")
    chat("settings block turnip")
    assert "Statistics of ▇▇▇▇▇▇" in said(chat.press(chat("stats corpus=turnip"), "Zipf"))


def test_why_says_that_it_cannot_repeat_a_masked_prompt(chat):
    chat("settings block turnip")
    assert "blocked word" in said(chat.press(chat("generate seed=1 a turnip object"), "Why?"))


def test_buttons_still_look_up_a_blocked_word(chat):
    chat.add([f"we ate turnip number {number}" for number in range(60)])
    chat("settings block turnip, word")
    second = chat.press(chat("concordance turnip"), "Next")
    assert "Page 2" in second.footer and "turnip" not in said(second)
    assert chat.press(chat("stats plot=zipf"), "▇▇▇▇▇").status is Status.DONE
