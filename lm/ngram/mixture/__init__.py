"""Kneser-Ney, skip-grams, word classes and recency caches under a learned gate."""

from lm.ngram.mixture.model import MixtureModel

__all__ = ["MixtureModel"]
