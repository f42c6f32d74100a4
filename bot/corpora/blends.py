"""A model that mixes several corpora, as in `shakespeare:3,brown/news:1`."""

from __future__ import annotations

import re
from typing import NamedTuple

from bot.corpora import models
from bot.corpora.corpora import Corpora
from bot.corpora.corpus import Edition
from bot.corpora.models import Fitted, ModelChoice
from bot.progress import Progress, no_progress
from lm.errors import Refusal

MOST_PARTS = 6
_EXAMPLE = "`blend=shakespeare:3,brown/news:1`"
_WEIGHTED = re.compile(r"(.*?)\s*[:=*]\s*([-+]?[\d.]*)\s*%?")


class Blended(NamedTuple):
    fitted: Fitted
    has_messages: bool
    is_library: bool


def read_weights(typed: str) -> list[tuple[str, float]]:
    """Each corpus's name and weight."""
    parts = []
    for part in filter(None, map(str.strip, re.split(r"[,;]", typed))):
        name, number = found.groups() if (found := _WEIGHTED.fullmatch(part)) else (part, "1")
        if not (name and re.fullmatch(r"\d{0,9}\.?\d{1,9}", number) and float(number) > 0):
            raise Refusal(f"“{part[:60]}” needs a name and a weight above 0, as in {_EXAMPLE}.")
        parts.append((name, float(number)))
    if not 0 < len(parts) <= MOST_PARTS:
        raise Refusal(f"A blend takes from 1 to {MOST_PARTS} corpora with commas between them: {_EXAMPLE}.")
    return parts


def blended(
    corpora: Corpora, channel_id: int, typed: str, choice: ModelChoice, progress: Progress = no_progress
) -> Blended:
    from lm.ngram.blend import Blend

    names, weights = zip(*read_weights(typed), strict=True)
    parts = [corpora.named(channel_id, name, progress) for name in names]
    # The edition has every part's digests, so an erasure in any of them drops the blend.
    edition = Edition(tuple(digest for part in parts for digest in part.edition.digests), 0)
    scope, revisions = (
        tuple(tuple(source.digest for source in part.sources) for part in parts),
        tuple(part.edition.revision for part in parts),
    )
    key = edition, ("blend", choice, scope), revisions
    if corpora.cache.peek(key) is None:  # The same blend of earlier chat is of no more use.
        corpora.cache.discard(edition, lambda name: name == key[1])
    blend = corpora.cache.get(key, lambda: Blend.of([models.ngram(part, choice) for part in parts])).weighted(
        weights
    )
    shares = " + ".join(f"{part.label} {share:.0%}" for part, share in zip(parts, blend.weights, strict=True))
    notes = tuple(dict.fromkeys(note for part in blend.parts for note in part.notes))
    return Blended(
        Fitted(blend, f"{'character ' * (choice.unit == 'character')}n-gram blend", shares, notes),
        has_messages=any(part.has_messages for part in parts),
        is_library=all(source.kind == "library" for part in parts for source in part.sources),
    )
