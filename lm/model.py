"""What every language model can do, given a way to predict the next token."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.copy_guard import CopyGuard
from lm.errors import Refusal
from lm.evaluation import Score
from lm.generation import Generation, compose
from lm.options import TEMPERATURE, Options
from lm.prompt import Prompt
from lm.sampling import NOTHING, Rules, choose
from lm.text import END, START, Corpus, Documents, Vocabulary, texts_of


class LanguageModel(ABC):
    """A model needs `vocabulary`, `tokenizer`, `distribution` and `nbytes`; the rest follows.

    A history is a stream of ids, `START a b END START c`, that holds all the text so far.
    Models do not change after fitting, so threads can share them.
    """

    vocabulary: Vocabulary
    tokenizer: str
    boundaries = True  # If false, text is one stream with no START or END.
    normalized = True  # If false, `distribution` gives scores that need not sum to 1.
    guarded_by_default = True
    default_temperature = TEMPERATURE
    notes: tuple[str, ...] = ()  # What a user should know about how it was fitted.

    @abstractmethod
    def distribution(self, history: Ids) -> Floats:
        """A new float64 array with the probability of each id after the history."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that the model keeps."""

    @property
    def copy_guard(self) -> CopyGuard | None:
        """The guard for the training text, if the model keeps that."""
        return None

    @property
    def focused(self) -> "LanguageModel":
        """The model as it should be sampled for text that reads well. Its weights need not sum to 1."""
        return self

    def predictor(self) -> Callable[[Ids], Floats]:
        """`distribution` for one caller whose history only grows. A model with state can keep it here."""
        return self.distribution

    def probabilities(self, corpus: Corpus) -> Floats:
        """The probability of each token and end, in order, of a corpus under this model's vocabulary."""
        stream = self.stream_of(corpus)
        pairs = zip(self.distributions(corpus), stream[stream != START], strict=True)
        return np.array([distribution[token] for distribution, token in pairs])

    def distributions(self, corpus: Corpus) -> Iterator[Floats]:
        """The whole distribution before each of those events."""
        stream, predict = self.stream_of(corpus), self.predictor()
        return (predict(stream[:i]) for i, token in enumerate(stream.tolist()) if token != START)

    def draw(self, history: Ids, limit: int, rules: Rules) -> Ids:
        """Up to `limit` more ids. END is the last if it is chosen; they stop short if none may follow."""
        stream, predict = np.concatenate([history, np.empty(limit, np.int32)]), self.predictor()
        for length in range(len(history), len(stream)):
            stream[length] = token = self.choose(predict(stream[:length]), stream[:length], rules)
            if token in (END, NOTHING):
                return stream[len(history) : length + (token == END)]
        return stream[len(history) :]

    def choose(self, weights: Floats, history: Ids, rules: Rules) -> int:
        token = choose(weights, rules, history, len(history))
        if rules.temperature == 0 and token != NOTHING:
            tied = np.flatnonzero(weights == weights[token])
            for rival in self.break_ties(history, tied) if len(tied) > 1 else ():
                alone = np.where(np.arange(len(weights)) == rival, weights, 0.0)
                if choose(alone, rules, history, len(history)) == rival:
                    return int(rival)
        return token

    def break_ties(self, history: Ids, ids: Array) -> Array:
        """These ids in the order that settles ties between them."""
        return ids

    def stream_of(self, corpus: Corpus) -> Ids:
        return corpus.with_markers() if self.boundaries else corpus.ids

    def generate(self, prompt: str = "", **options: Any) -> str:
        """Text that begins with the prompt. The options are those of `sample`."""
        return self.sample(prompt, **options).text

    def sample(
        self,
        prompt: str = "",
        length: int | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        copy_guard: bool | CopyGuard | None = None,
        min_length: int | None = None,
        rivals: int = 0,
        focus: bool | None = None,
    ) -> Generation:
        """Continue the prompt by at most `length` tokens. None takes the default (see `lm.options`).

        With `rivals`, each step is recorded with that many of the likeliest tokens.
        """
        options = Options.resolve(
            self, length, temperature, top_k, top_p, seed, copy_guard, min_length, focus
        )
        return compose(self, Prompt.read(self, prompt), options, rivals)

    def next(self, text: str = "", top: int | None = 10) -> list[tuple[str, float]]:
        """The likeliest next tokens. `top=None` gives every outcome, "</s>" and "<unk>" included."""
        history = Prompt.read(self, text).history
        weights = self.distribution(history)
        ids = self.ranked(weights, history, top)
        return list(zip(self.vocabulary.decode(ids.tolist()), weights[ids].tolist(), strict=True))

    def ranked(self, weights: Floats, history: Ids, top: int | None) -> Array:
        """The ids of the `top` possible outcomes, or of all outcomes, likeliest first."""
        first = END if self.boundaries else END + 1
        ids = np.arange(first, len(weights))
        if top is not None:
            if top < 1:
                raise Refusal("top must be at least 1, or None for every outcome.")
            least = np.partition(weights, -top)[-top] if top < len(weights) else 0
            ids = np.flatnonzero((weights >= least) & (weights > 0))
        if len(np.unique(weights[ids])) < len(ids):
            ids = self.break_ties(history, ids)
        return ids[np.argsort(-weights[ids], kind="stable")][:top]

    def evaluate(self, documents: Documents) -> Score:
        texts = None if isinstance(documents, Corpus) else texts_of(documents)
        corpus = Corpus.from_documents(documents if texts is None else texts, self.tokenizer)
        if corpus.tokenizer != self.tokenizer:
            raise Refusal(f"This model scores text split by the {self.tokenizer} tokeniser. Pass it strings.")
        if not (corpus.sentence_count if self.boundaries else len(corpus.ids)):
            raise Refusal("There is no text to score. Give at least one word.")
        probabilities = self.probabilities(corpus.under(self.vocabulary))
        order = getattr(self, "order", None)
        return Score(corpus, self.vocabulary, probabilities, self.boundaries, self.normalized, order, texts)
