"""Answers that are about what was said.

Each candidate grows outwards from one of the message's most informative words: to the end of its sentence
by an n-gram model, and to the beginning by a model of the same text read backwards (as in
MegaHAL). The answer is the candidate that best fits the whole message and reads well.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids, offsets_of
from lm.copy_guard import is_corpus_sentence, shows_copy
from lm.errors import Refusal
from lm.ngram.model import NgramModel
from lm.options import Options
from lm.sampling import Rules, draw
from lm.stats.content import bare, content_forms
from lm.stats.lexicon import lexicon_of
from lm.text import END, START, Corpus, fold, tokenize
from lm.text.spacing import continue_text

CANDIDATES = (40, 16, 8)  # Around the best keyword, the second and the third.
MOST_KEYWORDS = 8
LONGEST_SIDE = 16  # Tokens before the keyword, and after it.
GOOD_LENGTHS = (6, 20)
WELL_KNOWN = 5  # A word with fewer uses has little to be said about it, and may be a slip.
NEIGHBOURHOODS, NEIGHBOURS = 400, 15  # A word's company: this many tokens on each side of this many uses.
BURST = 200  # Tokens within which another use of a word is a repeat.
# A candidate's merit is in nats: these shares of its keywords' information, less these costs.
BEST_KEYWORD, OTHER_KEYWORD = 0.6, 0.4
ODD_LENGTH, MENTION = 0.5, 8.0

_OPENING = np.array([START], np.int32)


class Keyword(NamedTuple):
    form: int  # In the corpus's lexicon.
    uses: Array  # Its positions in the corpus.
    information: float


@dataclass(frozen=True)
class Answer:
    text: str
    keyword: str | None  # None if the corpus has none of the message's words.
    seed: int


class Conversation:
    """Answers messages in the voice of a corpus of word tokens. The copy guard is always on."""

    def __init__(self, corpus: Corpus, model: NgramModel | None = None) -> None:
        """`model` saves fitting one, if it was fitted on this very corpus."""
        self.corpus, self.lexicon = corpus, lexicon_of(corpus)
        self.forward = model if model and model.vocabulary is corpus.vocabulary else NgramModel.fit(corpus)
        self.backward = NgramModel.fit(_reversed(corpus), self.forward.order)
        self.is_content = content_forms(corpus)

    @property
    def nbytes(self) -> int:
        return self.forward.nbytes + self.backward.nbytes + self.corpus.ids.nbytes

    def keywords(self, message: str) -> list[Keyword]:
        """The message's words that the corpus has, best first. Function words are a last resort."""
        known = dict.fromkeys(filter(None, map(self._form, tokenize(message))))
        words = [form for form in known if self.lexicon.is_word[form]]
        chosen = [form for form in words if self.is_content[form]] or words
        rarest = sorted(chosen, key=lambda form: self.lexicon.counts[form])[:MOST_KEYWORDS]
        return sorted(map(self._keyword, rarest), key=lambda keyword: -keyword.information)

    def answer(self, message: str, seed: int | None = None) -> Answer:
        options = Options.resolve(self.forward, None, None, None, None, seed, True, None, None)
        rules, keywords = options.rules(self.forward), self.keywords(message)
        candidates = [
            (sentence, self.lexicon.forms[keyword.form])
            for keyword, count in zip(keywords, CANDIDATES, strict=False)
            for sentence in self._fresh(self._around(keyword, count, rules), rules)
            if keyword.form in self.lexicon.form_of[sentence]
        ] or [(sentence, "") for sentence in self._fresh(self._unprompted(rules), rules)]
        while candidates:
            sentences = [sentence for sentence, _ in candidates]
            merits = self._relevance(sentences, keywords) + self._readability(sentences)
            best, about = candidates.pop(draw(np.exp(merits - merits.max()), rules.random))
            if not shows_copy(rules.guard, self.corpus.vocabulary, text := self._text(best)):
                return Answer(text, about or None, options.seed)
        raise Refusal("The corpus is too small to say anything new. Add more text.")

    def _form(self, token: str) -> int:
        """The token's form in the corpus, or that of its singular or plural; 0 if there is none."""
        word = fold(token)
        others = [bare(word), word.removesuffix("s"), f"{word}s"] if len(word) > 3 else []
        return next(filter(None, map(self.lexicon.index.get, [word, *others])), 0)

    def _keyword(self, form: int) -> Keyword:
        """A word tells more if it is rare, and if it comes in bursts as subjects do."""
        ids = self.corpus.ids
        uses = np.sort(
            np.concatenate([np.flatnonzero(ids == i) for i in np.flatnonzero(self.lexicon.form_of == form)])
        )
        share = len(uses) / len(ids)
        repeats = np.count_nonzero(np.diff(uses) < BURST) / (len(uses) + WELL_KNOWN)
        beyond_chance = max(repeats - (1 - np.exp(-share * BURST)), 0)
        trust = min(len(uses) / WELL_KNOWN, 1) ** 0.25
        return Keyword(form, uses, float(-np.log(share) * trust * (1 + 2 * beyond_chance)))

    def _around(self, keyword: Keyword, count: int, rules: Rules) -> Iterator[Ids]:
        assert self.backward.copy_guard
        mirrored = rules._replace(guard=self.backward.copy_guard.filter_for(self.backward.vocabulary, "word"))
        uses = keyword.uses[np.linspace(0, len(keyword.uses) - 1, count).astype(int)]
        words = list(self.corpus.ids[uses, None])
        afters = self.forward.focused.draw_each(words, LONGEST_SIDE + 1, rules)
        endings = [
            np.concatenate([word, after[:-1]])
            for word, after in zip(words, afters, strict=True)
            if END in after
        ]
        mirrors = [np.concatenate([_OPENING, ending[::-1]]) for ending in endings]
        befores = self.backward.focused.draw_each(mirrors, LONGEST_SIDE + 1, mirrored)
        pairs = zip(befores, endings, strict=True)
        return (np.concatenate([before[-2::-1], ending]) for before, ending in pairs if END in before)

    def _unprompted(self, rules: Rules) -> Iterator[Ids]:
        drawn = self.forward.focused.draw_each([_OPENING] * CANDIDATES[0], 2 * LONGEST_SIDE, rules)
        return (sentence[:-1] for sentence in drawn if END in sentence)

    def _fresh(self, sentences: Iterator[Ids], rules: Rules) -> Iterator[Ids]:
        """The distinct sentences that the corpus lacks, less any name in front, as in `ada: hi`."""
        for sentence in {each.tobytes(): each for each in sentences}.values():
            spoken = sentence[label_length(self.corpus.vocabulary.decode(sentence[:4])) :]
            if len(spoken) and not any(is_corpus_sentence(rules.guard, each) for each in (sentence, spoken)):
                yield spoken

    def _relevance(self, sentences: list[Ids], keywords: list[Keyword]) -> Floats:
        """The information in the keywords that a sentence has, and in its words that keep them company."""
        worth = self._company(keywords)
        for rank, keyword in enumerate(keywords):
            worth[keyword.form] = keyword.information * (OTHER_KEYWORD if rank else BEST_KEYWORD)
        return np.array(
            [worth[list(set(self.lexicon.form_of[sentence].tolist()))].sum() for sentence in sentences]
        )

    def _company(self, keywords: list[Keyword]) -> Floats:
        """Each content word's positive pointwise mutual information with the keywords, on average."""
        ids, lexicon = self.corpus.ids, self.lexicon
        company = np.zeros(len(lexicon.forms))
        for keyword in keywords:
            uses = keyword.uses[:: len(keyword.uses) // NEIGHBOURHOODS + 1]
            nearby = _positions_near(uses, len(ids))
            seen = np.bincount(lexicon.form_of[ids[nearby]])
            forms = np.flatnonzero(seen)
            expected = lexicon.counts[forms] * len(nearby) / len(ids)
            company[forms] += np.log(np.maximum(seen[forms] / (expected + 1), 1)) / len(keywords)
        return company * self.is_content

    def _readability(self, sentences: list[Ids]) -> Floats:
        lengths = np.array([len(sentence) for sentence in sentences])
        offsets = offsets_of(lengths)
        corpus = Corpus(self.corpus.vocabulary, np.concatenate(sentences), offsets, offsets)
        nats = np.add.reduceat(np.log(self.forward.probabilities(corpus)), offsets_of(lengths + 1)[:-1])
        shortest, longest = GOOD_LENGTHS
        odd = 3 * np.maximum(shortest - lengths, 0) + np.maximum(lengths - longest, 0)
        naming = np.array(["<@" in "".join(corpus.vocabulary.decode(sentence)) for sentence in sentences])
        return nats / (lengths + 1) - ODD_LENGTH * odd - MENTION * naming

    def _text(self, sentence: Ids) -> str:
        vocabulary = self.corpus.vocabulary
        starts = (
            np.zeros(len(sentence)) if vocabulary.line_starts is None else vocabulary.line_starts[sentence]
        )
        return continue_text("", [], vocabulary.decode(sentence), starts.tolist())


def label_length(tokens: list[str]) -> int:
    """How many of a sentence's tokens name who speaks or is spoken to, the colon included."""
    colon = tokens.index(":") if ":" in tokens[1:5] else 0
    return colon + 1 if colon == 1 or (colon and all(word[0].isupper() for word in tokens[:colon])) else 0


def _positions_near(uses: Array, size: int) -> Array:
    """Each position within NEIGHBOURS of one of these ascending positions, once."""
    windows = uses[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    return windows[(windows > np.append(-1, windows[:-1, -1])[:, None]) & (windows < size)]


def _reversed(corpus: Corpus) -> Corpus:
    return replace(
        corpus,
        ids=corpus.ids[::-1].copy(),
        sentence_offsets=len(corpus.ids) - corpus.sentence_offsets[::-1],
        document_offsets=len(corpus.ids) - corpus.document_offsets[::-1],
    )
