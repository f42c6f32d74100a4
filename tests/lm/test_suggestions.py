import random

import pytest

import lm
from lm.suggestions import Typist
from lm.text import tokenize


def test_a_worked_example():
    model = lm.NgramModel.fit(["the the the then then cat , , , ,"], order=1, smoothing="mle")
    use = Typist(["the cat, then zebra"]).measure(model)
    # "the" is offered at once, "cat" after c, "then" only when it is all typed, and "zebra" never.
    assert (use.words, use.accuracy) == (4, 0.25)
    assert use.keystrokes_saved == pytest.approx((3 + 2) / (4 + 4 + 5 + 6))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "mle", "laplace"])
@pytest.mark.parametrize("tokenizer", ["word", "character"])
def test_it_equals_typing_letter_by_letter(tokenizer, smoothing):
    rng = random.Random(0)
    words = ["".join(rng.choices("abc", k=rng.randint(1, 5))) for _ in range(30)]
    lines = [" ".join(rng.choices(words, range(1, 31), k=5)) for _ in range(90)]
    model = lm.NgramModel.fit(lines[:80], 2 if tokenizer == "word" else 5, smoothing, tokenizer)

    def likeliest(text, allowed):
        outcomes = model.next(text, top=None)
        if tokenizer == "character":  # Ties go to the lowest id.
            outcomes = [
                (-p, 0 if t == "</s>" else model.vocabulary.id(t), t) for t, p in outcomes if allowed(t)
            ]
        else:
            outcomes = [(-p, t) for t, p in outcomes if p and allowed(t)]
        return min(outcomes)[-1] if outcomes else ""

    def offer(before, typed):
        if tokenizer == "word":
            return likeliest(before, lambda token: token.isalpha() and token.startswith(typed))
        typed = typed or likeliest(before, str.isalpha)
        while len(typed) < 9 and (letter := likeliest(before + typed, bool)).isalpha():
            typed += letter
        return typed

    keys = needed = right = 0
    for line in lines[80:]:
        before = ""
        for word in tokenize(line):
            typed = next((n for n in range(len(word)) if offer(before, word[:n]) == word), len(word))
            keys, needed, right = keys + typed + 1, needed + len(word) + 1, right + (typed == 0)
            before += word + " "
    use = Typist(lines[80:]).measure(model)
    assert (use.words, use.accuracy, use.keystrokes_saved) == pytest.approx(
        (50, right / 50, 1 - keys / needed)
    )
    assert use.keystrokes_saved > 0
