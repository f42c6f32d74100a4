"""Language models: n-grams, a mixture, a character GRU and topics.

Each name is imported on first use, so that `import lm` loads neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.copy_guard import CopyGuard
    from lm.evaluation import Score
    from lm.generation import Generation
    from lm.gru.model import GruModel
    from lm.held_out import split
    from lm.model import LanguageModel
    from lm.ngram.counts import NgramCounts
    from lm.ngram.mixture import MixtureModel
    from lm.ngram.model import NgramModel
    from lm.text import Corpus
    from lm.topics.model import TopicModel

__all__ = [
    "CopyGuard",
    "Corpus",
    "Generation",
    "GruModel",
    "LanguageModel",
    "MixtureModel",
    "NgramCounts",
    "NgramModel",
    "Refusal",
    "Score",
    "TopicModel",
    "split",
]

_MODULES = {
    "CopyGuard": "lm.copy_guard",
    "Corpus": "lm.text",
    "Generation": "lm.generation",
    "GruModel": "lm.gru.model",
    "LanguageModel": "lm.model",
    "MixtureModel": "lm.ngram.mixture",
    "NgramCounts": "lm.ngram.counts",
    "NgramModel": "lm.ngram.model",
    "Score": "lm.evaluation",
    "TopicModel": "lm.topics.model",
    "split": "lm.held_out",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lm' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
