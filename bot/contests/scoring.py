"""Scores a submission. This runs in a worker, so it sees no store."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bot.contests.arpa import ArpaEntry
from bot.contests.dataset import TESTS, Dataset, Part
from bot.contests.losses import Losses
from bot.contests.predictions import PredictionsEntry
from bot.contests.submission import BASELINES, Submission, read_recipe
from bot.progress import Progress
from lm.arrays import Floats
from lm.errors import Refusal
from lm.ngram.counts import NgramCounts
from lm.ngram.model import NgramModel

FLOOR = 1e-6  # The weight of the uniform distribution in every entry, so that no score is infinite.
SHARED_ORDER = 5  # Recipes up to this order share one count.
REMEMBERED_RECIPES = 256  # A class sends the same few again and again.
SHOWN = 5


class Task(NamedTuple):
    key: bytes  # Names the dataset.
    dataset: bytes
    submission: Submission


class Invalid(NamedTuple):
    """The submission's own fault, unlike a Refusal, which may be the cluster's."""

    reason: str


class Result(NamedTuple):
    dev: float
    public: bytes
    final: bytes
    behaviour: str


class Report(NamedTuple):
    """All about a submission on the dev text, which students have."""

    perplexity: float
    events: int
    impossible: int  # Events that only the floor saved.
    omitted: int
    by_frequency: list[tuple[str, int, float]]  # A class of words, its events and their perplexity.
    surprises: list[tuple[str, str, float]]  # A context, what followed and its bits.
    notes: tuple[str, ...]


class _Predictor(NamedTuple):
    probabilities: Callable[[str], Floats]  # Of a test's scored events, before the floor.
    omitted: int = 0
    notes: tuple[str, ...] = ()


class Scorer:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._counts: NgramCounts | None = None
        self._remembered = lru_cache(REMEMBERED_RECIPES)(self._score)

    def score(self, submission: Submission) -> Result:
        return self._remembered(submission) if submission.kind == "recipe" else self._score(submission)

    def _score(self, submission: Submission) -> Result:
        predictor = self._predictor(submission, TESTS)
        bits = {test: self._bits(predictor.probabilities(test)) for test in TESTS}
        losses = {
            test: Losses.of(bits[test], self.dataset.parts[submission.board, test].blocks) for test in TESTS
        }
        # Dev rows are a few of a predictions file's, and say little of the rest.
        telling = bits["dev" if submission.board == "models" else "public"]
        behaviour = hashlib.sha256(telling.astype(np.float16).tobytes()).hexdigest()
        return Result(losses["dev"].perplexity, losses["public"].pack(), losses["final"].pack(), behaviour)

    def check(self, submission: Submission) -> Report:
        predictor, part = self._predictor(submission, ("dev",)), self.dataset.parts[submission.board, "dev"]
        probabilities = predictor.probabilities("dev")
        bits = self._bits(probabilities)
        return Report(
            float(2 ** bits.mean()),
            len(bits),
            int(np.count_nonzero(probabilities < FLOOR / self.dataset.outcomes)),
            predictor.omitted,
            self._by_frequency(part, bits),
            [self._surprise(part, bits, index) for index in np.argsort(-bits)[:SHOWN].tolist()],
            predictor.notes,
        )

    def _bits(self, probabilities: Floats) -> Floats:
        return -np.log2((1 - FLOOR) * probabilities + FLOOR / self.dataset.outcomes)

    def _predictor(self, submission: Submission, tests: tuple[str, ...]) -> _Predictor:
        dataset = self.dataset
        if submission.kind == "predictions":
            predictions = PredictionsEntry(submission.content, dataset)
            predictions.require(tests)
            return _Predictor(predictions.probabilities)

        def part(test: str) -> Part:
            return dataset.parts[submission.board, test]

        if submission.kind == "arpa":
            entry = ArpaEntry(submission.content, dataset.vocabulary)
            return _Predictor(lambda test: entry.probabilities(part(test).corpus), entry.omitted)
        recipe = BASELINES[submission.label] if submission.kind == "baseline" else submission.label
        if not recipe:
            return _Predictor(lambda test: np.full(len(part(test).events), 1 / dataset.outcomes))
        model = self._trained(recipe)
        return _Predictor(
            lambda test: model.probabilities(part(test).corpus)[part(test).events], notes=model.notes
        )

    def _trained(self, recipe: str) -> NgramModel:
        arguments = read_recipe(recipe)
        if self._counts is None or self._counts.order < arguments["order"]:
            order, train = max(arguments["order"], SHARED_ORDER), self.dataset.train
            self._counts = NgramCounts.count(train, order, vocabulary=train.vocabulary)
        return NgramModel.from_counts(self._counts, **arguments)

    def _by_frequency(self, part: Part, bits: Floats) -> list[tuple[str, int, float]]:
        # Ids run: the markers, the placeholder, then the words from the commonest down.
        names = ("sentence ends", "UNK", "top 100 words", "next 900", "all rarer")
        classes = np.searchsorted([3, 4, 104, 1004], part.answers, "right")
        groups = [(name, bits[classes == index]) for index, name in enumerate(names)]
        return [(name, len(group), float(2 ** group.mean())) for name, group in groups if len(group)]

    def _surprise(self, part: Part, bits: Floats, index: int) -> tuple[str, str, float]:
        vocabulary = self.dataset.vocabulary
        context = ["<s>", *vocabulary.decode(part.before(index).tolist())][-2:]
        return " ".join(context), vocabulary[part.answers[index]], float(bits[index])


_scorers: dict[bytes, Scorer] = {}  # A worker keeps the last contests' counts for the next entry.
_KEPT_SCORERS = 2


def _scorer(task: Task) -> Scorer:
    scorer = _scorers.pop(task.key, None) or Scorer(Dataset.unpack(task.dataset))
    _scorers[task.key] = scorer
    for key in list(_scorers)[:-_KEPT_SCORERS]:
        _scorers.pop(key, None)
    return scorer


def score(task: Task, progress: Progress) -> Result | Invalid:
    progress("Scoring the entry", None)
    try:
        return _scorer(task).score(task.submission)
    except Refusal as refusal:
        return Invalid(_printable(refusal))


def check(task: Task, progress: Progress) -> Report:
    progress("Scoring the dev text", None)
    try:
        return _scorer(task).check(task.submission)
    except Refusal as refusal:
        raise Refusal(_printable(refusal)) from None


def _printable(refusal: Refusal) -> str:
    """It quotes the student's file, which can hold what neither the store nor a message can."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(refusal))
