import numpy as np
import pytest

import lm
from lm.conversation import NEIGHBOURS, Conversation, _positions_near, label_length
from lm.text import tokenize
from tests.support.games import manual


@pytest.fixture(scope="module")
def talker():
    return Conversation(lm.Corpus.from_documents(manual()))


def test_answers_hold_the_informative_word_mostly_in_mid_sentence(talker):
    answers = [talker.answer("so what do you think about a METACLASS then?", seed) for seed in range(20)]
    places = [tokenize(answer.text.lower()).index("metaclass") for answer in answers]
    assert {answer.keyword for answer in answers} == {"metaclass"}
    assert sum(place > 0 for place in places) >= 15
    assert len({answer.text for answer in answers}) >= 10


def test_answers_are_never_copies(talker):
    guard, sentences = talker.forward.copy_guard, range(talker.corpus.sentence_count)
    whole = {talker.corpus.text(talker.corpus.sentence(index)) for index in sentences}
    for seed, message in enumerate(manual()[:300]):
        text = talker.answer(message, seed).text
        assert guard.longest_run(text) < guard.window and text not in whole


def test_a_seed_repeats_an_answer(talker):
    first = talker.answer("a slice of string")
    assert talker.answer("a slice of string", first.seed) == first


@pytest.mark.parametrize(
    ("message", "keyword"), [("", None), ("zzyzx 🙂 ?!", None), ("is it", "it"), ("debuggers", "debugger")]
)
def test_it_falls_back_on_what_it_knows(talker, message, keyword):
    answer = talker.answer(message, 0)
    assert answer.text and answer.keyword in (keyword, keyword and message.split()[0])


def test_a_corpus_with_nothing_new_to_say_is_refused():
    with pytest.raises(lm.Refusal, match="too small"):
        Conversation(lm.Corpus.from_documents(["hi"])).answer("hi", 0)


@pytest.mark.parametrize(
    ("line", "length"), [("ada: try this", 2), ("KING LEAR: Blow", 3), ("I said: no", 0), ("no colon", 0)]
)
def test_a_speaker_s_name_is_recognised(line, length):
    assert label_length(tokenize(line)) == length


@pytest.mark.parametrize("size", [1, 20, 100, 3000])
def test_the_company_of_a_word_counts_each_nearby_position_once(size):
    uses = np.unique(np.random.default_rng(size).integers(0, size, 40))
    near = [position for position in range(size) if np.abs(uses - position).min() <= NEIGHBOURS]
    assert _positions_near(uses, size).tolist() == near
