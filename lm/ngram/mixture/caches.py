"""Recency caches: what followed a context a moment ago is likely to follow it again.

A use of hw that lies d tokens back counts exp(-d / span), and

    P(w | h) = recent(hw) / recent(h)
"""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Flags, Floats, Ids
from lm.compiled import kernel
from lm.ngram.mixture.passage import Opinion, Passage, Pattern

_FADED = 1e-4  # A context that counts less than this is forgotten.
_NEGLIGIBLE = 1e-10  # Of the total.


@dataclass(frozen=True)
class Caches:
    kinds: tuple[tuple[int, float], ...]  # Each cache's order and span.
    nbytes = 0

    @property
    def names(self) -> list[str]:
        return [f"{order}-gram cache of {span:g}" for order, span in self.kinds]

    def read(self, passage: Passage) -> Opinion:
        contexts = [tuple(range(1, order)) for order, _ in self.kinds]
        probabilities, priors, totals = [], [], []
        for context, (order, span) in zip(contexts, self.kinds, strict=True):
            total = recent(passage, context, span)
            totals.append(total)
            probabilities.append(recent(passage, (0, *context), span) / np.maximum(total, _FADED))
            priors.append((total > _FADED) * total / (total + (10 if order == 1 else 1)) * 0.04 * order)

        def add(distribution: Floats, event: int, weights: Floats) -> None:
            for context, (_, span), total, weight in zip(contexts, self.kinds, totals, weights, strict=True):
                if weight:
                    tokens, counts = recall(passage, context, span, event)
                    np.add.at(distribution, tokens, counts * (weight / total[event]))

        return Opinion(probabilities, priors, [np.log(total + 0.01) for total in totals], add)


def recent(passage: Passage, pattern: Pattern, span: float) -> Floats:
    """For each event, the faded count of the earlier positions that match it in this pattern."""
    return _faded_counts(passage.links(pattern), passage.memorable, float(span))[passage.events]


def recall(passage: Passage, context: Pattern, span: float, event: int) -> tuple[Ids, Floats]:
    """The tokens that followed this event's context, each use with its faded count."""
    position = passage.events[event]
    earlier = _chain(passage.links(context), passage.memorable, position, -span * np.log(_NEGLIGIBLE))
    return passage.stream[earlier], np.exp((earlier - position) / span)


@kernel
def _faded_counts(links: Ids, memorable: Flags, span: float) -> Floats:
    counts = np.zeros(len(links))
    for position in range(len(links)):
        last = links[position]
        if last >= 0:
            counts[position] = (counts[last] + memorable[last]) * np.exp((last - position) / span)
    return counts


@kernel
def _chain(links: Ids, memorable: Flags, position: int, reach: float) -> Array:
    """The memorable positions linked to this one, as far as `reach` beyond the nearest."""
    found, count = np.empty(min(position, int(reach) + 1), np.int64), 0
    last = links[position]
    while last >= 0 and (count == 0 or found[0] - last < reach):
        if memorable[last]:
            found[count] = last
            count += 1
        last = links[last]
    return found[:count]
