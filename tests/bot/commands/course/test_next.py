import pytest
from nltk import ConditionalFreqDist, bigrams

from tests.support.chat import said


def test_mle_shows_the_conditional_frequency_distribution(chat, lines):
    chat.add(lines)
    expected = ConditionalFreqDist(bigrams(" ".join(lines).split()))["the"]
    reply = chat("next order=2 smoothing=mle boundaries=off the")
    assert [(row["token"], row["count"]) for row in reply.data["next"]] == expected.most_common()
    assert [row["probability"] for row in reply.data["next"]] == pytest.approx(
        [expected.freq(word) for word, _ in expected.most_common()]
    )
    assert reply.data["orders"][0] == {
        "order": 2, "context": ["the"], "count": expected.N(), "followers": expected.B(), "weight": 1.0
    }  # fmt: skip
    assert reply.pictures[0].draw().startswith(b"\x89PNG")


def test_the_orders_weights_are_the_lambdas(chat, lines):
    chat.add(lines)
    data = chat("next order=3 lambdas=0.2,0.3,0.5 top=50 the fox").data
    assert [order["weight"] for order in data["orders"]] == pytest.approx([0.5, 0.3, 0.2])
    orders = {row["token"]: row["order"] for row in data["next"]}
    assert (orders["sees"], orders["moon"]) == (3, 1)


def test_an_unknown_word_is_named_and_backed_off_from(chat):
    chat.add(["we bake bread", "we bake pies"])
    reply = chat("next zeppelin")
    assert [order["order"] for order in reply.data["orders"]] == [1] and "“zeppelin”" in said(reply)


def test_backoff_has_scores_not_probabilities(chat, lines):
    chat.add(lines)
    reply = chat("next smoothing=backoff the")
    assert "probab" not in said(reply).lower() and "score" in reply.data["next"][0]


def test_a_button_adds_its_word_and_keeps_the_options(chat):
    chat.add(["we bake bread", "we bake pies"])
    after = chat.press(chat("next order=2 smoothing=mle we"), "bake")
    assert after.title == "After “we bake”"
    assert [(row["token"], row["probability"]) for row in after.data["next"]] == [
        ("bread", 0.5),
        ("pies", 0.5),
    ]


def test_the_mixture_shows_its_weights(chat, lines):
    chat.add(lines)
    data = chat("next model=mix the old").data
    assert data["next"][0]["token"] == "baker"
    assert sum(data["components"].values()) == pytest.approx(1)


def test_the_gru_gives_characters(chat):
    assert chat("next model=gru top=1 my good lor").data["next"][0]["token"] == "d"
