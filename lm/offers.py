"""The next words that a keyboard offers."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Ids
from lm.copy_guard import Filter, is_corpus_sentence, would_copy
from lm.model import LanguageModel
from lm.prompt import Prompt
from lm.text import END, START, UNKNOWN
from lm.text.spacing import CLOSERS, OPENERS, SENTENCE_END, ends_sentence

LIKELIEST = 2  # The other offers are drawn at random, by their probability.
CONSIDERED = 200


class Offer(NamedTuple):
    token: str  # SENTENCE_END begins a new line.
    probability: float


def offers(
    model: LanguageModel,
    prompt: str,
    chosen: Sequence[str],
    count: int,
    random: np.random.Generator,
    passed_over: Collection[str] = (),
) -> list[Offer]:
    """Tokens that may follow a prompt and the tokens chosen since, likeliest first. None completes a copy."""
    assert model.copy_guard
    guard = model.copy_guard.filter_for(model.vocabulary, model.tokenizer)
    history = _history(model, prompt, chosen)
    probabilities = model.distribution(history)
    # The focused model's words make sense here; the rest only fill places that would stay empty.
    weights = model.focused.distribution(history) + 1e-6 * probabilities
    weights[[START, UNKNOWN] + [END] * int(history[-1] == START)] = 0
    possible = np.flatnonzero(weights)
    keys = np.log(weights[possible])
    sure = np.argsort(-keys)[:LIKELIEST]
    keys += random.gumbel(size=len(keys))  # The largest keys are then a sample without replacement.
    keys[sure] = np.inf
    found = []
    for token_id in possible[np.argsort(-keys)[:CONSIDERED]].tolist():
        token = SENTENCE_END if token_id == END else model.vocabulary[token_id]
        unwanted = token in passed_over or token in OPENERS or token in CLOSERS
        if not unwanted and not _copies(guard, history, token_id, token):
            found.append(Offer(token, float(probabilities[token_id])))
            if len(found) == count:
                break
    return sorted(found, key=lambda offer: -offer.probability)


def _history(model: LanguageModel, prompt: str, chosen: Sequence[str]) -> Ids:
    read = Prompt.read(model, prompt)
    history = read.history.tolist() + [END, START] * ends_sentence(read.tokens)
    for token in chosen:
        history += [model.vocabulary.id(token)] * (token != SENTENCE_END)
        history += [END, START] * (token == SENTENCE_END or ends_sentence([token]))
    return np.array(history, np.int32)


def _copies(guard: Filter, history: Ids, token_id: int, token: str) -> bool:
    sentence = history[np.flatnonzero(history == START)[-1] + 1 :]
    if token_id == END:
        return is_corpus_sentence(guard, sentence)
    return would_copy(guard, history, len(history), token_id) or (
        ends_sentence([token]) and is_corpus_sentence(guard, np.append(sentence, np.int32(token_id)))
    )
