"""From strings to token ids, and back to text that reads naturally."""

from lm.text.corpus import TOKENIZERS, Corpus, Documents, tokenize
from lm.text.spacing import detokenize, readable
from lm.text.tokenized import Tokenized, natural_text
from lm.text.vocabulary import END, RESERVED, START, UNKNOWN, Vocabulary

__all__ = [
    "END",
    "RESERVED",
    "START",
    "TOKENIZERS",
    "UNKNOWN",
    "Corpus",
    "Documents",
    "Tokenized",
    "Vocabulary",
    "detokenize",
    "natural_text",
    "readable",
    "tokenize",
]
