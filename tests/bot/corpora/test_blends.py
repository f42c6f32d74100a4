import pytest

from bot.corpora import blends
from bot.corpora.models import ModelChoice
from lm.errors import Refusal


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("shakespeare,brown/news", [("shakespeare", 1), ("brown/news", 1)]),
        ("shakespeare:3, here : .5,", [("shakespeare", 3), ("here", 0.5)]),
        ("a:70%;notes 2.txt:30%", [("a", 70), ("notes 2.txt", 30)]),
    ],
)
def test_weights_are_read(typed, parts):
    assert blends.read_weights(typed) == parts


@pytest.mark.parametrize("typed", ["", ",", "a:0", "a:-1", "a:", ":3", "a:1.2.3", "a,b,c,d,e,f,g"])
def test_bad_weights_are_refused_with_an_example(typed):
    with pytest.raises(Refusal, match="blend=shakespeare:3"):
        blends.read_weights(typed)


def test_a_blend_follows_the_channel_s_text(app, chat):
    def blended():
        return blends.blended(app.corpora, chat.caller.channel_id, "here:3,python", ModelChoice())

    chat.add(["we bake bread"])
    chat.add(["quokka parade today"], "talk.json", "export")
    assert blended().has_messages and not blended().is_library
    assert blended().fitted.learned_from == "notes.txt + talk.json 75% + python 25%"
    assert "quokka" in blended().fitted.model.vocabulary
    chat("corpus remove talk.json")
    assert "quokka" not in blended().fitted.model.vocabulary and not blended().has_messages
