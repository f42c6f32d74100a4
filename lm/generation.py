"""From a prompt to finished text, a sentence at a time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lm.arrays import Ids
from lm.copy_guard import is_corpus_sentence, shows_copy
from lm.errors import Refusal
from lm.options import Options, word_length
from lm.prompt import Prompt
from lm.sampling import NOTHING
from lm.text import END, START
from lm.text.spacing import MARKS, SENTENCE_END, continue_text, ends_sentence

if TYPE_CHECKING:
    from lm.model import LanguageModel

ATTEMPTS = 12  # At a sentence that is new, long enough and finished.
MOST_ATTEMPTS = 100  # At one that is merely new.
DETOURS = 24  # From an attempt that the guard refused.
REWRITES = 4  # Of a text that becomes a copy when its marks are mended. The next is left unmended.
SHORTEST_SENTENCE = 5  # Words.
ROOM_TO_FINISH = 12  # With fewer words left than this, a sentence may be cut off.


class Step(NamedTuple):
    """A chosen token. Probabilities are the model's own, before temperature and truncation."""

    token: str
    probability: float
    rivals: list[tuple[str, float]]  # The likeliest tokens, which may include the chosen one.


@dataclass(frozen=True)
class Generation:
    text: str  # It begins with the prompt.
    tokens: list[str]  # The new ones, without markers.
    finished: bool  # False if it was cut off by `length`.
    unknown: list[str]  # The prompt's tokens that the model does not know.
    notes: list[str]
    options: Options  # As used, with the defaults filled in.
    steps: list[Step]  # Empty unless rivals were asked for.

    @property
    def seed(self) -> int:
        return self.options.seed


def compose(model: "LanguageModel", prompt: Prompt, options: Options, rivals: int) -> Generation:
    history = prompt.history
    if model.boundaries and model.tokenizer == "word" and ends_sentence(prompt.tokens):
        history = _joined(history, [END, START])
    first, opening, composer = len(history), history, _Composer(model, options)
    for mend in [True] * REWRITES + [False]:
        history = composer.continued(opening)
        new = [token for token in history[first:].tolist() if token != START]
        finished = bool(new) and new[-1] == END
        tokens = model.vocabulary.decode(token for token in new if token != END)
        text = _text(model, prompt, new[: -1 if finished else None] if tokens else [], mend)
        has_marks = model.tokenizer == "word" and not MARKS.isdisjoint([*prompt.tokens, *tokens])
        if not (has_marks and shows_copy(composer.rules.guard, model.vocabulary, text, len(prompt.tokens))):
            break
    notes = prompt.notes + ([_ENDED] if finished and not tokens else [])
    steps = _steps(model, history, first, rivals) if rivals else []
    return Generation(text, tokens, finished, prompt.unknown, notes, options, steps)


_NOTHING = "The model knows nothing that can follow this. Try another prompt or another smoothing."
_NOTHING_NEW = (
    "The copy guard left nothing new to say: every try repeated the corpus. "
    "Add more text, lower the order, or set copy_guard=off."
)
_ENDED = "The model chose to end the text here. Try another prompt or seed."


class _Composer:
    def __init__(self, model: "LanguageModel", options: Options) -> None:
        self.model, self.options, self.rules = model, options, options.rules(model)
        self.source = model.focused if options.focus else model

    def continued(self, history: Ids) -> Ids:
        """The history with new text: the rest of its open sentence, and more if that is too short."""
        options = self.options
        if not options.length:
            return history
        sentence = self.sentence(history, options.length, alone=True)
        at_dead_end = sentence is None or (sentence[0] == END and options.min_length > 0)
        if at_dead_end and self.model.boundaries and history[-1] != START:
            history = _joined(history, [END, START])  # The prompt can go no further, but a new sentence may.
            sentence = self.sentence(history, options.length, alone=True)
        if sentence is None:
            raise Refusal(_NOTHING_NEW if options.guard else _NOTHING)
        history, written, said = _joined(history, sentence), len(sentence) - 1, {sentence.tobytes()}
        while written < options.min_length and self._may_go_on(sentence):
            opened = _joined(history, [START])
            sentence = self.sentence(opened, options.length - written, alone=False)
            if sentence is None or len(sentence) == 1 or (sentence.tobytes() in said and not options.insists):
                break
            history, written = _joined(opened, sentence), written + len(sentence) - 1
            said.add(sentence.tobytes())
        return history

    def _may_go_on(self, sentence: Ids) -> bool:
        """Only the word tokeniser finds several sentences in a document, and greed would repeat itself."""
        if self.model.tokenizer != "word" or self.options.temperature == 0 or not _is_finished(sentence):
            return False
        return self.options.insists or ends_sentence(self.model.vocabulary.decode(sentence[-4:-1].tolist()))

    def sentence(self, history: Ids, room: int, alone: bool) -> Ids | None:
        """The rest of the open sentence, or None if nothing may be said."""
        word, options = word_length(self.model.tokenizer), self.options
        shortest = min(options.min_length, SHORTEST_SENTENCE * word) if alone else 1
        must_finish = (
            options.min_length > 0 and self.model.boundaries and (room >= ROOM_TO_FINISH * word or not alone)
        )
        best, best_merit = None, (False, False, 0)
        for tried in range(MOST_ATTEMPTS if options.temperature > 0 else 1):
            if tried >= ATTEMPTS and (best is not None or not alone):
                break
            attempt = self.source.draw(history, room, self.rules)
            if self._is_allowed(history, attempt, room):
                finished = _is_finished(attempt)
                size = len(attempt) - finished
                merit = (size > 0, finished or not must_finish, min(size, shortest))
                if merit[1:] == (True, shortest):
                    return attempt
                if best is None or merit > best_merit:
                    best, best_merit = attempt, merit
        if not alone:
            return best if best_merit[1] else None  # Better to stop than to trail off.
        return best if best is not None else self._detour(history, attempt, room)

    def _detour(self, history: Ids, attempt: Ids, room: int) -> Ids | None:
        """Leave a refused attempt by another token, in its middle if possible."""
        turns = sorted(range(len(attempt)), key=lambda turn: abs(turn - (len(attempt) - 1) // 2))
        for turn in turns[:DETOURS]:
            stem = _joined(history, attempt[:turn])
            weights = self.model.distribution(stem)
            weights[[attempt[turn], END]] = 0
            token = self.model.choose(weights, stem, self.rules)
            if token != NOTHING:
                rest = self.model.draw(_joined(stem, [token]), room - turn - 1, self.rules)
                detour = _joined(attempt[:turn], [token], rest)
                if self._is_allowed(history, detour, room):
                    return detour
        return None

    def _is_allowed(self, history: Ids, attempt: Ids, room: int) -> bool:
        finished = _is_finished(attempt)
        if not finished and len(attempt) < room:
            return False
        if self.options.guard is None or not self.model.boundaries:
            return True
        opened = np.flatnonzero(history == START)[-1] + 1
        return not is_corpus_sentence(
            self.rules.guard, _joined(history[opened:], attempt[: len(attempt) - finished])
        )


def _is_finished(sentence: Ids) -> bool:
    return len(sentence) > 0 and bool(sentence[-1] == END)


def _joined(*parts: Ids | list[int]) -> Ids:
    return np.concatenate(parts, dtype=np.int32)


def _text(model: "LanguageModel", prompt: Prompt, ids: list[int], mend: bool) -> str:
    vocabulary = model.vocabulary
    tokens = [SENTENCE_END if token == END else vocabulary[token] for token in ids]
    if model.tokenizer == "character":
        return prompt.text + "".join(tokens)
    if model.tokenizer == "whitespace":
        gap = " " if prompt.text and tokens and not prompt.text[-1].isspace() else ""
        return prompt.text + (gap + " ".join(tokens)).replace(" \n ", "\n")
    line_starts = [0.0] * len(ids)
    if vocabulary.line_starts is not None:  # In verse, a new sentence also begins a line.
        pairs = zip([START, *ids], vocabulary.line_starts[ids].tolist(), strict=False)
        line_starts = [1.0 if before == END else share for before, share in pairs]
    return continue_text(prompt.text, prompt.tokens, tokens, line_starts, mend)


def _steps(model: "LanguageModel", history: Ids, first: int, rivals: int) -> list[Step]:
    steps, predict, names = [], model.predictor(), model.vocabulary
    for position in range(first, len(history)):
        if (token := history[position]) != START:
            weights = predict(history[:position])
            best = model.ranked(weights, history[:position], rivals)
            steps.append(
                Step(names[token], float(weights[token]), [(names[i], float(weights[i])) for i in best])
            )
    return steps
