import random

import pytest

import lm
from lm.comparison import Trial

rng = random.Random(0)
WORDS = ["owls", "hunt", "mice", "a", "fox", "naps", "under", "the", "old", "oak"]
LINES = [" ".join(rng.choices(WORDS, range(1, 11), k=6)) for _ in range(1500)]


def test_duplicated_lines_stay_on_one_side():
    trial = Trial(LINES[:300] * 3 + [line.upper() for line in LINES[:300]])
    assert trial.held_out and not {line.lower() for line in trial.held_out} & set(map(str.lower, trial.train))


def test_the_sample_keeps_to_its_limit_and_comes_from_all_over():
    trial = Trial([f"part{index // 300} {line}" for index, line in enumerate(LINES)], tokens=2000)
    assert 1900 < trial.train_tokens + trial.held_out_tokens <= 2000
    assert trial.share == pytest.approx(2000 / (1500 * 7), rel=0.1)
    assert len({line.split()[0] for line in trial.train}) == 5


def test_a_small_vocabulary_wins_nothing():
    trial = Trial(LINES)
    narrow, honest = (trial.measure(lm.NgramModel.fit(text, order=2)) for text in (["a"], trial.train))
    assert narrow.perplexity < honest.perplexity
    assert narrow.bits_per_character > 2 * honest.bits_per_character
    assert narrow.accuracy < honest.accuracy and narrow.keystrokes_saved < honest.keystrokes_saved


def test_words_and_characters_meet_near_the_texts_true_entropy():
    trial = Trial(LINES)
    words, characters = (
        trial.measure(lm.NgramModel.fit(trial.corpus(unit), order))
        for unit, order in (("word", 1), ("character", 4))
    )
    assert words.bits_per_character == pytest.approx(characters.bits_per_character, rel=0.1)


def test_scores_that_are_not_probabilities_have_no_perplexity():
    trial = Trial(LINES)
    result = trial.measure(lm.NgramModel.fit(trial.train, 2, "backoff"))
    assert result.perplexity is None and result.bits_per_character is None and result.accuracy > 0


@pytest.mark.parametrize("documents", [[], ["one line"], ["?" * n + " !" * 20 for n in range(1, 60)]])
def test_too_little_text_is_refused(documents):
    with pytest.raises(lm.Refusal, match="too little text"):
        Trial(documents)
