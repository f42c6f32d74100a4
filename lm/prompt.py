"""A prompt as a model reads it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lm.arrays import Ids
from lm.text import START, UNKNOWN, Corpus

if TYPE_CHECKING:
    from lm.model import LanguageModel

_CASE_CHOICES = 8  # Only the last few tokens are worth asking the model about.


@dataclass(frozen=True)
class Prompt:
    text: str
    tokens: list[str]
    history: Ids  # Its last sentence is left open.
    unknown: list[str]

    @classmethod
    def read(cls, model: "LanguageModel", text: str) -> "Prompt":
        """A token that the model knows only in another letter case is read in that case."""
        if not text or (text.isspace() and model.tokenizer != "character"):
            return cls("", [], np.array([START] if model.boundaries else [], np.int32), [])
        opens_quotation = model.tokenizer == "word" and text.split()[-1] == '"' == text[-1]
        corpus = Corpus.from_documents([text[:-1] + "``" if opens_quotation else text], model.tokenizer)
        tokens = corpus.vocabulary.decode(corpus.ids.tolist())
        own_ids = model.stream_of(corpus)[: -1 if model.boundaries else None]
        history = model.vocabulary.translate(corpus.vocabulary)[own_ids]
        unknown: dict[str, None] = {}
        for position in np.flatnonzero(history == UNKNOWN).tolist():
            token = corpus.vocabulary[own_ids[position]]
            cases = model.vocabulary.other_cases(token)
            if len(cases) > 1 and len(history) - position <= _CASE_CHOICES:
                history[position] = cases[model.distribution(history[:position])[cases].argmax()]
            elif cases:
                history[position] = cases[0]
            else:
                unknown[token] = None
        return cls(text, tokens, history, list(unknown))

    @property
    def notes(self) -> list[str]:
        if not self.unknown:
            return []
        named = ", ".join(f"“{token[:40]}”" for token in self.unknown[:5])
        more = f" and {len(self.unknown) - 5} more" if len(self.unknown) > 5 else ""
        return [f"Unknown to the model: {named}{more}."]
