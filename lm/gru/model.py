"""The character GRU as a language model."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from importlib import resources

import numpy as np

from lm.arrays import Floats, Ids
from lm.copy_guard import CopyGuard
from lm.cores import usable_cores
from lm.errors import Refusal
from lm.gru import scoring, stepping, storage
from lm.gru.material import Material
from lm.gru.matrix import Singles
from lm.gru.network import Network
from lm.gru.recipe import Budget, choose_recipe, choose_shape, products_per_second
from lm.gru.report import Report, Status
from lm.gru.weights import Shape, Weights
from lm.model import LanguageModel
from lm.sampling import Rules
from lm.text import END, START, Corpus, Documents, Vocabulary

STARTER_FILE = "starter.safetensors"
_MOST_THREADS = 4
_SAMPLE_LENGTH = 200
_NO_REPORT = Report((), None, "time", 0)


class GruModel(LanguageModel):
    """A recurrent network that predicts each character from all those before it in its document."""

    tokenizer = "character"
    default_temperature = 0.6  # Any warmer, and it misspells.

    def __init__(
        self, vocabulary: Vocabulary, weights: Weights, report: Report = _NO_REPORT, text: Ids | None = None
    ) -> None:
        """`text` is the training text, if it is to be kept for the copy guard."""
        self.vocabulary, self.weights, self.report, self._text = vocabulary, weights.rounded(), report, text
        self.notes = report.notes
        self._network = Network(self.weights)
        self._stepper = stepping.Stepper.of(self._network)
        self._last_read: tuple[Ids, Singles] = np.empty(0, np.int32), self._stepper.new_state()

    @classmethod
    def fit(
        cls,
        documents: Documents,
        seconds: float = 60,
        seed: int = 0,
        *,
        held_out: Documents | None = None,
        start_from: "GruModel | None" = None,
        units: int | None = None,
        layers: int | None = None,
        passes: float | None = None,
        threads: int | None = None,
        progress: Callable[[Status], object] | None = None,
    ) -> "GruModel":
        """Train for at most `seconds` and `passes` over the text, and keep the weights that did best.

        They are judged on `held_out`, by default the part of the documents that `lm.split` holds out.
        The size suits the text and the time, unless it is given or is that of `start_from`.
        `progress` is called a few times a second, and may raise an exception to cancel.
        With `seconds=math.inf` the clock plays no part, so a seed always gives the same model.
        """
        from lm.gru.training import Trainer

        if not seconds > 0 or not (passes is None or 0 < passes < math.inf):
            raise Refusal("seconds and passes must be above 0. Try seconds=60.")
        if start_from is not None and (units or layers):
            raise Refusal("A model that is trained further keeps its size. Leave out units and layers.")
        threads = max(1, threads or min(usable_cores(), _MOST_THREADS))
        rng = np.random.default_rng(seed % 2**64)
        material = Material.prepare(documents, held_out, start_from.vocabulary if start_from else None, rng)
        vocabulary, text = material.vocabulary, material.train
        budget = Budget(len(text), seconds * threads * products_per_second(), passes)
        if start_from is None:
            shape = choose_shape(len(vocabulary), budget, units, layers)
            weights = Weights.random(shape, np.bincount(text, minlength=len(vocabulary)), rng)
        else:
            weights = start_from.weights.widened(len(vocabulary))
        recipe = choose_recipe(weights.shape, budget)
        if start_from is not None:
            recipe = replace(recipe, rate=recipe.rate / 2)
        guard = _guard(text, vocabulary) if progress else None

        def write(weights: Weights) -> str:
            try:
                model = cls(vocabulary, weights)
                return model.generate(length=_SAMPLE_LENGTH, seed=seed, copy_guard=guard)
            except Refusal:  # Nothing but copies.
                return ""

        best, report = Trainer(material, recipe, seconds, progress, write).run(weights, threads, rng)
        if start_from is not None:
            report = replace(report, earlier_seconds=start_from.report.total_seconds)
        return cls(vocabulary, best, report, text)

    @staticmethod
    @cache
    def starter() -> "GruModel":
        """The model that comes with the package, trained on eight of Shakespeare's plays."""
        return GruModel.from_bytes(resources.files("lm.gru").joinpath(STARTER_FILE).read_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> "GruModel":
        return cls(*storage.load(bytes(data)))

    def to_bytes(self) -> bytes:
        """A safetensors file. It holds no text, so the model that is read from it has no copy guard."""
        return storage.save(self.vocabulary, self.weights, self.report)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return GruModel, (self.vocabulary, self.weights, self.report, self._text)

    def __repr__(self) -> str:
        return f"<GruModel of {self.shape.layers} x {self.shape.units} units, {self.shape.symbols:,} symbols>"

    @property
    def shape(self) -> Shape:
        return self.weights.shape

    @property
    def nbytes(self) -> int:
        """The weights are kept three times: plain, packed for batches, and at half size for one stream."""
        text = 0 if self._text is None else self._text.nbytes + CopyGuard.filter_bytes(len(self._text))
        return self.weights.flat.nbytes * 5 // 2 + self._network.table.nbytes + self.vocabulary.nbytes + text

    @cached_property
    def copy_guard(self) -> CopyGuard | None:
        return None if self._text is None else _guard(self._text, self.vocabulary)

    def distribution(self, history: Ids) -> Floats:
        return stepping.predict(self._stepper, self._state_after(history))

    def predictor(self) -> Callable[[Ids], Floats]:
        state, length = self._stepper.new_state(), 0

        def predict(history: Ids) -> Floats:
            nonlocal length
            stepping.read(self._stepper, state, _remembered(history[length:]))
            length = len(history)
            return stepping.predict(self._stepper, state)

        return predict

    def draw(self, history: Ids, limit: int, rules: Rules) -> Ids:
        stream = np.concatenate([history, np.empty(limit, np.int32)], dtype=np.int32)
        end = stepping.write(self._stepper, self._state_after(history), stream, len(history), rules)
        return stream[len(history) : end]

    def probabilities(self, corpus: Corpus) -> Floats:
        targets = corpus.with_markers(start=False)
        return scoring.probabilities(self._blocks(targets), targets)

    def predictions(self, corpus: Corpus) -> tuple[Floats, Floats]:
        """`probabilities`, and beside each the entropy in bits of the distribution that it came from."""
        targets = corpus.with_markers(start=False)
        found, entropies = np.empty(len(targets)), np.empty(len(targets))
        for places, rows in self._blocks(targets):
            found[places] = rows[np.arange(len(places)), targets[places]]
            entropies[places] = -(rows[:, END:] * np.log2(rows[:, END:])).sum(axis=1)
        return found, entropies

    def _blocks(self, targets: Ids) -> scoring.Blocks:
        if len(targets) <= scoring.SHORT:
            return scoring.in_one_stream(self._stepper, targets)
        return scoring.in_lanes(self._network, targets, cores=usable_cores())

    def _state_after(self, history: Ids) -> Singles:
        """The last answer is kept, since the sampler may make many attempts from one prompt."""
        document, (last_document, state) = _remembered(history), self._last_read
        if not np.array_equal(document, last_document):
            state = self._stepper.new_state()
            stepping.read(self._stepper, state, document)
            self._last_read = document, state
        return state.copy()


def _remembered(history: Ids) -> Ids:
    """The part of a history that the next prediction depends on: its last document."""
    starts = np.flatnonzero(history == START)
    return np.array(history[starts[-1] if len(starts) else 0 :], np.int32)


def _guard(text: Ids, vocabulary: Vocabulary) -> CopyGuard:
    return CopyGuard.of_stream(text, vocabulary, GruModel.tokenizer)
