"""Text that must include a word, from any model.

The model writes many openings, and the word goes after one where the model itself finds it likely.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lm.arrays import Floats, Ids, offsets_of
from lm.copy_guard import CopyGuard, would_copy
from lm.errors import Refusal
from lm.generation import Generation
from lm.model import LanguageModel
from lm.ngram.model import NgramModel
from lm.options import word_length
from lm.prompt import Prompt
from lm.sampling import NOTHING, Rules, draw
from lm.text import END, RESERVED, START, UNKNOWN, Corpus, Vocabulary, fold, is_plain_word, tokenize

OPENINGS, COSTLY_OPENINGS = 150, 12  # From a word n-gram, and from any other model.
LONGEST_OPENING = 12  # Words.
CONTEXT = 7  # The words before a place by which it is judged.
FUNCTION_WORDS = 200  # The commonest words, which make poor stand-ins.
STAND_INS = 5000  # The next commonest, among which one is chosen.
SHARPNESS = 3  # A place's chance is the word's probability there, to this power.


def sample_with(model: LanguageModel, word: str, prompt: str = "", **options: Any) -> Generation:
    """`model.sample`, but the text includes the word or phrase."""
    word = " ".join(word.split())
    if not word or _includes(prompt, word):
        return model.sample(prompt, **options)
    wanted, vocabulary, notes = _spell(model, word)
    if options.get("length") is not None and options["length"] < len(wanted):
        raise Refusal(f"“{word[:40]}” takes {len(wanted)} tokens. Raise `length` to at least that.")
    steered = _Steered(model, vocabulary, wanted, len(Prompt.read(model, prompt).history))
    written = steered.sample(prompt, **options)
    if not _includes(written.text, word):
        raise Refusal(f"The model found nothing new to say with “{word[:40]}”. Try another word or seed.")
    return replace(
        written, text=written.text if prompt else written.text.lstrip(), notes=written.notes + notes
    )


def _includes(text: str, word: str) -> bool:
    within, wanted = (" ".join(["", *tokenize(fold(each)), ""]) for each in (text, word))
    return wanted in within


def _spell(model: LanguageModel, word: str) -> tuple[Ids, Vocabulary, list[str]]:
    """The word's ids. A token that the model lacks borrows the id of one that ends as it does."""
    by_characters = model.tokenizer == "character"
    read = Prompt.read(model, " " * by_characters + word)
    ids = read.history[read.history >= UNKNOWN]
    if not read.unknown:
        return ids, model.vocabulary, []
    if by_characters:
        raise Refusal(f"This model has never seen the character “{read.unknown[0]}”. Try another word.")
    words, notes = model.vocabulary.words, []
    usual = model.distribution(np.array([UNKNOWN], np.int32))[RESERVED:]
    usual[np.argsort(-usual)[:FUNCTION_WORDS]] = 0
    candidates = np.argsort(-usual, kind="stable")[: STAND_INS + len(ids)]
    for place in np.flatnonzero(ids == UNKNOWN).tolist():
        token = read.tokens[place]
        likeness = np.array([_likeness(token, words[index]) for index in candidates.tolist()], np.float64)
        likeness[np.isin(candidates + RESERVED, ids)] = -1
        stand_in = int(candidates[likeness.argmax()])
        notes.append(f"“{token[:40]}” is not in the corpus, so it is used as “{words[stand_in]}” would be.")
        ids[place], words[stand_in] = stand_in + RESERVED, token
    return ids, Vocabulary(words, model.vocabulary.line_starts), notes


def _likeness(token: str, known: str) -> float:
    """A shared ending and capital suggest the same part of speech; short words are rarely the open kind."""
    if not is_plain_word(known):
        return 0
    ending = sum(known.endswith(token[-size:]) for size in (1, 2, 3))
    return 1 + ending + 4 * (known.islower() == token.islower()) + 4 * (len(known) > 4)


@dataclass(eq=False, repr=False)
class _Steered(LanguageModel):
    """The model, except that its first sentence holds `wanted`."""

    model: LanguageModel
    vocabulary: Vocabulary
    wanted: Ids
    prompt_length: int
    is_focused: bool = False

    def __post_init__(self) -> None:
        self.tokenizer, self.boundaries = self.model.tokenizer, self.model.boundaries
        self.guarded_by_default = self.model.guarded_by_default
        self.default_temperature = self.model.default_temperature
        self.source = self.model.focused if self.is_focused else self.model

    @property
    def copy_guard(self) -> CopyGuard | None:
        return self.model.copy_guard

    @property
    def nbytes(self) -> int:
        return self.model.nbytes

    @property
    def focused(self) -> "_Steered":
        return replace(self, is_focused=True)

    def distribution(self, history: Ids) -> Floats:
        return self.model.distribution(history)

    def predictor(self) -> Callable[[Ids], Floats]:
        return self.model.predictor()

    def draw(self, history: Ids, limit: int, rules: Rules) -> Ids:
        if limit < len(self.wanted) or (history[self.prompt_length :] >= RESERVED).any():
            return self.source.draw(history, limit, rules)
        room = min(LONGEST_OPENING * word_length(self.tokenizer), (limit - len(self.wanted)) * 2 // 3)
        stream = self._through_word(history, room, rules)
        if self.tokenizer == "character" and len(history) < len(stream) < len(history) + limit:
            weights = self.distribution(stream)  # The word must end here.
            weights[[token.isalnum() or token in "'’-" for token in self.vocabulary.tokens]] = 0
            if (token := self.model.choose(weights, stream, rules)) != NOTHING:
                stream = np.append(stream, np.int32(token))
        new = stream[len(history) :]
        if not 0 < len(new) < limit or new[-1] == END:
            return new
        return np.concatenate([new, self.source.draw(stream, limit - len(new), rules)])

    def _through_word(self, history: Ids, room: int, rules: Rules) -> Ids:
        """The history, an opening and the word; just the history if each of those would be a copy."""
        places = self._places(history, room, rules)
        fits = self._fits(places)
        chances = np.exp(SHARPNESS * (fits - fits.max())) + 1e-300
        while (chosen := draw(chances, rules.random)) != NOTHING:
            stream = np.concatenate([places[chosen], self.wanted])
            added = range(len(places[chosen]), len(stream))
            if not any(would_copy(rules.guard, stream, at, stream[at]) for at in added):
                return stream
            chances[chosen] = 0
        return history

    def _places(self, history: Ids, room: int, rules: Rules) -> list[Ids]:
        """Histories that the word could follow."""
        cheap = isinstance(self.model, NgramModel) and self.tokenizer != "character"
        space, places = self.vocabulary.id(" "), {b"": history}
        for _ in range(
            (OPENINGS if cheap else COSTLY_OPENINGS) if room and rules.temperature else bool(room)
        ):
            opening = self.source.draw(history, room, rules)
            stream = np.concatenate([history, opening])
            for cut, following in enumerate(opening.tolist()):
                if self.tokenizer != "character" or following == space:
                    places[opening[:cut].tobytes()] = stream[: len(history) + cut]
        return list(places.values())

    def _fits(self, places: list[Ids]) -> Floats:
        """The log probability of the word at each place."""
        context, rows = CONTEXT * word_length(self.tokenizer), []
        for place in places:
            recent = place[-context:].tolist()
            opened = len(recent) - recent[::-1].index(START) if START in recent else 0
            rows.append(recent[opened:] + self.wanted.tolist())
        offsets = offsets_of(map(len, rows))
        ids = np.array([token for row in rows for token in row], np.int32)
        scored = self.model.probabilities(
            Corpus(self.model.vocabulary, ids, offsets, offsets, self.tokenizer)
        )
        ends = offsets[1:] + np.arange(len(rows)) * self.boundaries
        return np.log(scored[ends[:, None] - 1 - np.arange(len(self.wanted))] + 1e-300).sum(axis=1)
