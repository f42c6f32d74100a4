"""From a teacher's documents to a frozen dataset."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot.contests.dataset import PLACEHOLDER, TESTS, Dataset, Part, lines
from bot.contests.exposure import letters, probes_of
from bot.store.document import Document
from lm.arrays import Array, Flags, offsets_of
from lm.errors import Refusal
from lm.held_out import passages
from lm.ngram.arpa.spelling import escaped
from lm.text import RESERVED, UNKNOWN, Corpus, Vocabulary

MAX_TOKENS = 10_000_000
MAX_CHARACTERS = 8 * MAX_TOKENS
FEWEST_SENTENCES = 20
ENOUGH_UNITS = 200  # With fewer, or with one above LARGEST_UNIT of the text, the next finer unit is used.
LARGEST_UNIT = 0.02
DISTINCTIVE_TOKENS = 8  # A sentence this long that comes twice is a copy. "Yes." is not.
RARE_BELOW = 2
BLOCKS = 250
MOST_PREFIXES = {"dev": 500, "public": 1500, "final": 3000}

# In the secret order of the units, after the training text. The hidden parts come last, so that they stay
# hidden in a second contest on nearly the same text.
SHARES = {
    ("models", "dev"): 0.05,
    ("predictions", "public"): 0.02,
    ("predictions", "final"): 0.03,
    ("models", "public"): 0.05,
    ("models", "final"): 0.05,
}


class Split(NamedTuple):
    dataset: Dataset
    unit: str  # What was kept together: "work", "document", "passage" or "sentence".
    duplicates: int
    probes: bytes


class _Sentences(NamedTuple):
    corpus: Corpus  # With a sentence for a document.
    groups: dict[str, Array]  # Each sentence's work, document, passage and own number.
    duplicates: int


def split(documents: Iterable[Document], tokenizer: str, vocabulary_size: int, secret: bytes) -> Split:
    """The same text and secret always give the same split."""
    corpus, groups, duplicates = _distinct_sentences(documents, tokenizer)
    unit = _coarsest_unit(groups, np.diff(corpus.sentence_offsets))
    ranks = _secret_ranks(corpus, groups[unit], secret)
    units = int(ranks.max()) + 1
    counts = [max(1, round(share * units)) for share in SHARES.values()]
    sides = np.searchsorted(units - sum(counts) + offsets_of(counts), ranks, "right")
    masks = {key: sides == side for side, key in enumerate(SHARES, 1)}
    masks["predictions", "dev"] = masks["models", "dev"]

    frozen = _frozen(corpus, sides == 0, vocabulary_size)
    parts = {("models", test): _whole(frozen, masks["models", test], ranks) for test in TESTS}
    passage_of = groups["sentence" if unit == "sentence" else "passage"]
    for test in TESTS:
        mask = masks["predictions", test]
        cuts = _cuts(corpus, mask, passage_of, secret)[: MOST_PREFIXES[test]]
        parts["predictions", test] = _prefixes(frozen, cuts, ranks)
    _number_prefixes(parts, secret)
    probes = probes_of(_text(corpus, index) for index in np.flatnonzero(masks["models", "final"]).tolist())
    return Split(Dataset(frozen.select(sides == 0), parts), unit, duplicates, probes)


def _distinct_sentences(documents: Iterable[Document], tokenizer: str) -> _Sentences:
    texts, owners, duplicates = _distinct_passages(documents)
    whole = Corpus.from_documents(texts, tokenizer)
    if len(whole.ids) > MAX_TOKENS:
        raise _too_large()
    passage_of = np.repeat(np.arange(len(texts)), np.diff(whole.document_sentences))
    corpus = lines(whole.vocabulary, whole.ids, whole.sentence_offsets)
    lengths = np.diff(corpus.sentence_offsets)
    kept, seen = lengths > 0, set()
    for index in np.flatnonzero(lengths >= DISTINCTIVE_TOKENS).tolist():
        sentence = corpus.sentence(index).tobytes()
        kept[index] = sentence not in seen
        seen.add(sentence)
    if kept.sum() < FEWEST_SENTENCES:
        raise Refusal(
            f"A contest needs at least {FEWEST_SENTENCES} different sentences or lines, and this text has "
            f"{kept.sum()}. Give a longer one: 100,000 words or more tell models apart well."
        )
    passage_of = passage_of[kept]
    works, own_documents = np.array(owners)[passage_of].T
    groups = {
        "work": works,
        "document": own_documents,
        "passage": passage_of,
        "sentence": np.arange(len(passage_of)),
    }
    return _Sentences(corpus.select(kept), groups, duplicates + int((~kept & (lengths > 0)).sum()))


def _distinct_passages(documents: Iterable[Document]) -> tuple[list[str], list[tuple[int, int]], int]:
    """Their texts, the work and the document of each, and how many repeats were left out."""
    texts, owners, seen, works = [], [], set(), dict[str | None, int]()
    duplicates = 0
    for number, document in enumerate(documents):
        for passage in passages(document.text):
            content = hash(letters(passage) or passage)
            if content in seen:
                duplicates += 1
                continue
            seen.add(content)
            texts.append(passage)
            owners.append((works.setdefault(document.title, len(works)), number))
    return texts, owners, duplicates


def within_limit(documents: Iterable[Document]) -> Iterator[Document]:
    """Stops a reading as soon as it is too long."""
    characters = 0
    for document in documents:
        if (characters := characters + len(document.text)) > MAX_CHARACTERS:
            raise _too_large()
        yield document


def _too_large() -> Refusal:
    return Refusal(
        f"A contest takes at most {MAX_TOKENS:,} tokens and {MAX_CHARACTERS:,} characters. "
        "Give a part of the text."
    )


def _coarsest_unit(groups: dict[str, Array], lengths: Array) -> str:
    for unit, members in groups.items():
        sizes = np.bincount(members, lengths)
        if np.count_nonzero(sizes) >= ENOUGH_UNITS and sizes.max() <= LARGEST_UNIT * sizes.sum():
            return unit
    return "sentence"


def _text(corpus: Corpus, sentence: int) -> str:
    return " ".join(corpus.vocabulary.decode(corpus.sentence(sentence).tolist()))


def _draw(secret: bytes, purpose: bytes, text: str) -> int:
    """A number that the text fixes, and that nobody can foresee without the secret."""
    return int.from_bytes(hashlib.blake2b(letters(text), digest_size=7, key=secret, person=purpose).digest())


def _longest_of_each(corpus: Corpus, groups: Array) -> Array:
    """The sentence that stands for each group, in the groups' order. A short one would be in many groups."""
    order = np.lexsort((-np.diff(corpus.sentence_offsets), groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _secret_ranks(corpus: Corpus, units: Array, secret: bytes) -> Array:
    """For each sentence, its unit's place in the secret order."""
    draws = [_draw(secret, b"side", _text(corpus, i)) for i in _longest_of_each(corpus, units).tolist()]
    return np.argsort(np.argsort(draws, kind="stable"))[np.unique(units, return_inverse=True)[1]]


def _frozen(corpus: Corpus, is_train: Flags, size: int) -> Corpus:
    """The corpus under the training text's commonest words, with the placeholder for all others."""
    counts, tokens = corpus.select(is_train).frequencies.tolist(), corpus.vocabulary.tokens
    # A word that an ARPA file or `str.split` would read as something else counts as rare.
    usable = [
        (-counts[index], word)
        for index, (word, written) in enumerate(zip(tokens, escaped(corpus.vocabulary), strict=True))
        if index >= RESERVED and counts[index] >= RARE_BELOW and word.split() == [written] != [PLACEHOLDER]
    ]
    if not usable:
        raise Refusal("No word occurs twice in this text, so there is nothing to learn. Give a longer one.")
    vocabulary = Vocabulary([PLACEHOLDER, *(word for _, word in sorted(usable)[: size - 1])])
    ids = corpus.under(vocabulary).ids
    return lines(vocabulary, np.where(ids == UNKNOWN, RESERVED, ids), corpus.sentence_offsets)


def _blocks(ranks: Array) -> Array:
    """Up to BLOCKS groups of whole units."""
    return np.unique(ranks, return_inverse=True)[1] % BLOCKS


def _whole(corpus: Corpus, mask: Flags, ranks: Array) -> Part:
    chosen = corpus.select(mask)
    blocks = np.repeat(_blocks(ranks[mask]), np.diff(chosen.sentence_offsets) + 1)
    return Part(chosen, np.arange(len(blocks)), blocks, np.zeros(0, np.int64))


def _cuts(corpus: Corpus, mask: Flags, passage_of: Array, secret: bytes) -> list[tuple[int, int]]:
    """One secret event of each passage, as a sentence and the number of tokens before the event in it."""
    sentences, chosen = np.flatnonzero(mask), corpus.select(mask)
    starts = chosen.sentence_offsets + np.arange(len(sentences) + 1)
    bounds = starts[np.append(np.unique(passage_of[mask], return_index=True)[1], len(sentences))]
    cuts = []
    for index, longest in enumerate(_longest_of_each(chosen, passage_of[mask]).tolist()):
        draw = _draw(secret, b"cut", _text(chosen, longest))
        event = bounds[index] + draw % (bounds[index + 1] - bounds[index])
        sentence = starts.searchsorted(event, "right") - 1
        cuts.append((draw, int(sentences[sentence]), int(event - starts[sentence])))
    return [cut[1:] for cut in sorted(cuts)]


def _prefixes(corpus: Corpus, cuts: Sequence[tuple[int, int]], ranks: Array) -> Part:
    """Each sentence up to its answer. The rest of the passage is never used."""
    kept = [corpus.sentence(sentence)[: length + 1] for sentence, length in cuts]
    offsets, (sentences, lengths) = offsets_of(map(len, kept)), np.array(cuts).T
    events = offsets[:-1] + np.arange(len(cuts)) + lengths
    chosen = lines(corpus.vocabulary, np.concatenate(kept), offsets)
    return Part(chosen, events, _blocks(ranks[sentences]), np.zeros(0, np.int64))


def _number_prefixes(parts: dict[tuple[str, str], Part], secret: bytes) -> None:
    """Dev's ids come first. The others are shuffled, so that no id tells the public test from the final."""
    dev, public, final = (len(parts["predictions", test].events) for test in TESTS)
    shuffled = np.random.default_rng(_draw(secret, b"ids", "")).permutation(public + final) + dev + 1
    for test, numbers in zip(TESTS, (np.arange(dev) + 1, shuffled[:public], shuffled[public:]), strict=True):
        parts["predictions", test] = replace(parts["predictions", test], numbers=numbers)
