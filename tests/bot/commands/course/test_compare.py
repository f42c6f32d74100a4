import math

import pytest

import lm
from tests.support.chat import said


def names(reply):
    return [row["name"] for row in reply.data["rows"]]


def test_every_model_meets_on_one_split(chat, lines):
    chat.add(lines)
    reply = chat("compare order=3")
    rows = dict(zip(names(reply), reply.data["rows"], strict=True))
    assert len(rows) == 3 * 8 + 2 + 3 and {"mixture", "GRU", "char mixture + GRU"} < set(rows)

    train, held_out = lm.split(lines)
    score = lm.NgramModel.fit(train, 2, "witten-bell").evaluate(held_out)
    assert rows["2-gram witten-bell"]["perplexity"] == pytest.approx(score.perplexity)
    assert rows["2-gram witten-bell"]["bits_per_character"] == pytest.approx(score.bits_per_character)
    assert rows["3-gram backoff"]["perplexity"] is None
    assert rows["3-gram kneser-ney"]["accuracy"] > rows["1-gram kneser-ney"]["accuracy"]

    best = min(rows, key=lambda name: rows[name]["bits_per_character"] or math.inf)
    assert f"{best} predicts best" in said(reply) and "the whole corpus" in said(reply)
    assert [picture.draw()[:4] for picture in reply.pictures] == [b"\x89PNG"] * 2


@pytest.mark.parametrize(
    ("options", "others"),
    [
        ("order=2 k=0.5", ["1-gram laplace k=0.5", "2-gram laplace k=0.5"]),
        ("order=2 smoothing=kneser-ney", []),
        ("order=2 smoothing=backoff", ["1-gram backoff", "2-gram backoff"]),
        ("lambdas=0.4,0.6", ["2-gram interpolation"]),
        ("order=2 model=mix unit=word", ["mixture"]),
    ],
)
def test_options_narrow_the_field_to_kneser_ney_and_what_was_asked_for(chat, lines, options, others):
    chat.add(lines)
    reply = chat(f"compare {options}")
    assert sorted(names(reply)) == sorted(["1-gram kneser-ney", "2-gram kneser-ney", *others])
    assert all(picture.draw() for picture in reply.pictures)


def test_the_sample_is_stated(chat, lines):
    chat.add(lines)
    reply = chat("compare tokens=1500 order=1 smoothing=mle")
    assert reply.data["train_tokens"] + reply.data["held_out_tokens"] <= 1500
    assert f"a sample of {reply.data['sample_share']:.0%}" in said(reply)


def test_a_tiny_corpus_is_refused(chat):
    chat.add(["rain falls"])
    assert "too little text" in chat.refused("compare")


def test_the_same_question_is_answered_from_the_cache_until_the_corpus_changes(chat, lines):
    chat.add(lines[:200])
    first = chat("compare model=gru").data
    assert chat("compare model=gru").data == first  # Even the speeds.
    chat.add(lines[200:], name="more.txt")
    assert chat("compare model=gru").data["train_tokens"] > first["train_tokens"]


def test_it_says_why_the_two_tables_disagree(chat, data_folder):
    chat("corpus add gutenberg/carroll-alice")
    reply = chat("compare smoothing=good-turing order=3")
    assert "good-turing beats kneser-ney on bpc by setting more aside for unknown words" in said(reply)
    assert "setting more aside" not in said(chat("compare smoothing=laplace order=3"))
