"""Choosing one token from a distribution. These are kernels, so a model's own kernel can call them."""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.copy_guard import Filter, would_copy
from lm.text import START, UNKNOWN

NOTHING = -1  # No token may follow.
_BLOCK = 256
_TRIES = 20


class Rules(NamedTuple):
    """How tokens are chosen during one call of `sample`."""

    temperature: float  # 0 is greedy.
    top_k: int  # 0 keeps every token.
    top_p: float  # So does 1.
    guard: Filter
    random: Array  # The state of `uniform`: one uint64.


@kernel
def uniform(state: Array) -> float:
    """A number strictly between 0 and 1, by SplitMix64: a seed gives the same text on every machine."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (np.float64((mixed ^ mixed >> np.uint64(31)) >> np.uint64(12)) + 0.5) / 2.0**52


@kernel
def choose(weights: Floats, rules: Rules, history: Ids, length: int) -> int:
    """The token to follow `history[:length]`, or NOTHING. Refused tokens get zero in `weights`."""
    weights[START] = weights[UNKNOWN] = 0.0
    if len(weights) > _BLOCK and 0 < rules.temperature <= 1 and rules.top_k == 0 and rules.top_p == 1:
        # Powers are slow. Drawing from p and keeping with this chance also gives p ** (1 / temperature).
        heaviest = largest_of(weights)
        for _ in range(_TRIES):
            token = draw(weights, rules.random)
            kept = uniform(rules.random) < (weights[token] / heaviest) ** (1 / rules.temperature - 1)
            if token == NOTHING or (kept and not would_copy(rules.guard, history, length, token)):
                return token
    shaped = np.empty(len(weights))
    while True:
        for token in range(len(weights)):
            shaped[token] = weights[token]
        shape(shaped, rules.temperature, rules.top_k, rules.top_p)
        token = draw(shaped, rules.random)
        if token == NOTHING or not would_copy(rules.guard, history, length, token):
            return token
        weights[token] = 0.0


@kernel
def draw(weights: Floats, random: Array) -> int:
    """Roulette-wheel selection: each token in proportion to its weight."""
    remaining = _total(weights) * uniform(random)
    first, chosen = 0, NOTHING
    while first + _BLOCK < len(weights):  # Whole blocks are summed much faster.
        after = remaining - _total(weights[first : first + _BLOCK])
        if after <= 0:
            break
        first, remaining = first + _BLOCK, after
    for token in range(first, len(weights)):
        if weights[token] > 0:
            chosen = token
            remaining -= weights[token]
            if remaining < 0:
                break
    return chosen


@kernel
def shape(weights: Floats, temperature: float, top_k: int, top_p: float) -> None:
    """Apply top-k, then p ** (1 / temperature), then top-p, in place. The result is not normalised."""
    if temperature == 0:
        top_k = 1
    if 0 < top_k < len(weights):
        _keep_heaviest(weights, float(top_k), False)
    if temperature != 0 and temperature != 1:
        heaviest = largest_of(weights)
        for token in range(len(weights)):
            if weights[token] > 0:
                weights[token] = np.exp(np.log(weights[token] / heaviest) / temperature)
    if top_p < 1:
        _keep_heaviest(weights, top_p * _total(weights), True)


@kernel
def _keep_heaviest(weights: Floats, needed: float, by_weight: bool) -> None:
    """Keep the fewest heaviest tokens whose number, or weight, reaches `needed`; of equals, the first."""
    # Quickselect: narrow the undecided weights down to the least that is kept.
    undecided = np.empty(len(weights))
    for token in range(len(weights)):
        undecided[token] = weights[token]
    count, least = len(weights), 0.0
    while count > 0:
        pivot = undecided[count // 2]
        above = equal = 0.0
        for index in range(count):
            size = undecided[index] if by_weight else 1.0
            above += size if undecided[index] > pivot else 0.0
            equal += size if undecided[index] == pivot else 0.0
        if above < needed <= above + equal:
            least, needed = pivot, needed - above
            break
        heavier, kept = above >= needed, 0
        for index in range(count):
            undecided[kept] = undecided[index]
            kept += undecided[index] > pivot if heavier else undecided[index] < pivot
        count, needed = kept, needed if heavier else needed - above - equal
    for token in range(len(weights)):
        if weights[token] == least and needed > 0:
            needed -= least if by_weight else 1.0
        elif weights[token] <= least:
            weights[token] = 0.0


@kernel(fastmath=True)
def _total(weights: Floats) -> float:
    total = 0.0
    for token in range(len(weights)):
        total += weights[token]
    return total


@kernel(fastmath=True)
def largest_of(weights: Array) -> float:
    largest = 0.0
    for token in range(len(weights)):
        largest = weights[token] if weights[token] > largest else largest
    return largest
