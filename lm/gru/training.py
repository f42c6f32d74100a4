"""The training loop: keep to the time, check on held-out text, keep the best weights."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from lm.errors import Refusal
from lm.gru.learner import Learner
from lm.gru.material import Material
from lm.gru.network import Network
from lm.gru.recipe import Recipe
from lm.gru.report import Check, Ending, Report, Status
from lm.gru.scoring import in_lanes, probabilities
from lm.gru.tile import HAS_BFLOAT16
from lm.gru.weights import Weights

_FEWEST_CHECKS, _MOST_CHECKS = 4, 20
_LONGEST_UNCHECKED = 15.0  # Seconds.
_CHECKED_SHARE = 0.1  # Characters checked for each that is learned, which takes about 4% of the time.
_FEWEST_CHECKED = 8_000  # At each check.
_CHECK_LEAD_IN = 128
_PATIENCE = 3  # Checks.
_OVERFITTING_BITS = 0.005
_DIVERGED = 3  # Times the first loss, or that of guessing blindly if it is more.
_STATUS_EVERY = 0.25  # Seconds.


class Trainer:
    """`write` gives a sample of some weights' text for `progress`, which may raise to cancel."""

    def __init__(
        self,
        material: Material,
        recipe: Recipe,
        seconds: float,
        progress: Callable[[Status], object] | None,
        write: Callable[[Weights], str],
    ) -> None:
        self._material, self._recipe, self._seconds = material, recipe, seconds
        self._progress, self._write = progress, write
        checked = int(recipe.expected_steps * recipe.batch * _CHECKED_SHARE)
        self._held_out = material.held_out[: max(_FEWEST_CHECKED, checked // _MOST_CHECKS)]
        self._checks = min(max(checked // len(self._held_out), _FEWEST_CHECKS), _MOST_CHECKS)
        self._curve: list[Check] = []
        self._losses: list[float] = []
        self._kept: Check | None = None
        self._sample = ""
        self._steps = 0

    def run(self, weights: Weights, threads: int, rng: np.random.Generator) -> tuple[Weights, Report]:
        """Train `weights` in place, and return the best that were seen."""
        self._best, self._best_bits = weights.rounded(), self._held_out_bits(weights)
        learner = Learner(weights, self._material.train, self._recipe, threads, rng)
        with ThreadPoolExecutor(threads, "gru") as pool:
            first_loss = learner.step(0, pool)  # This may compile kernels, which is not training time.
            if self._progress:
                self._write(self._best)
            self._started = time.perf_counter()
            ending = self._descend(learner, pool, first_loss)
        if ending == "divergence" and self._kept is None:
            raise Refusal(
                "The loss diverged (it grew instead of falling) before anything was learned. "
                "Train again with another seed."
            )
        characters, notes = len(self._material.train), self._material.notes
        return self._best, Report(tuple(self._curve), self._kept, ending, characters, notes)

    def _descend(self, learner: Learner, pool: ThreadPoolExecutor, first_loss: float) -> Ending:
        hopeless = _DIVERGED * max(first_loss, math.log(self._recipe.shape.symbols))
        checked_fraction = checked_at = told_at = fraction = 0.0
        while fraction < 1:
            loss = learner.step(self._recipe.rate_at(fraction), pool)
            if not loss < hopeless:
                return "divergence"
            self._steps += 1
            self._losses.append(loss)
            elapsed = time.perf_counter() - self._started
            fraction = min(1, max(elapsed / self._seconds, self._steps / self._recipe.most_steps))
            due = int(fraction * self._checks) > int(checked_fraction * self._checks)
            if due or (elapsed - checked_at > _LONGEST_UNCHECKED and self._seconds < math.inf):
                checked_fraction, checked_at = fraction, elapsed
                self._check(learner.optimizer.average, elapsed)
                if fraction < 1 and is_overfitting(self._curve):
                    return "overfitting"
                # A busy machine takes fewer steps than expected, which need less noise.
                learner.set_noise(self._recipe.noise_for(self._steps / fraction))
            if self._progress and (due or elapsed - told_at > _STATUS_EVERY):
                told_at, latest = elapsed, self._curve[-1] if self._curve else None
                self._progress(
                    Status(fraction, elapsed / fraction - elapsed, self._passes, latest, self._sample)
                )
        return "passes" if self._steps >= self._recipe.most_steps else "time"

    @property
    def _passes(self) -> float:
        return self._steps * self._recipe.batch / len(self._material.train)

    def _check(self, weights: Weights, elapsed: float) -> None:
        train_bits = float(np.mean(self._losses)) / math.log(2)
        check = Check(elapsed, self._passes, train_bits, self._held_out_bits(weights))
        self._curve.append(check)
        self._losses.clear()
        if check.held_out_bits < self._best_bits:
            self._best, self._best_bits, self._kept = weights.rounded(), check.held_out_bits, check
        if self._progress:
            self._sample = self._write(self._best)

    def _held_out_bits(self, weights: Weights) -> float:
        blocks = in_lanes(Network(weights, paired=HAS_BFLOAT16), self._held_out, _CHECK_LEAD_IN)
        return -float(np.log2(probabilities(blocks, self._held_out)).mean())


def is_overfitting(curve: list[Check]) -> bool:
    """Whether the held-out loss keeps rising while the training loss falls."""
    recent = curve[-_PATIENCE - 1 :]
    return (
        len(recent) > _PATIENCE
        and all(later.held_out_bits > earlier.held_out_bits for earlier, later in pairwise(recent))
        and recent[-1].held_out_bits > recent[0].held_out_bits + _OVERFITTING_BITS
        and recent[-1].train_bits < recent[0].train_bits
    )
