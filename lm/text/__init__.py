"""From strings to token ids, and back to text that reads naturally."""

from lm.text.corpus import TOKENIZERS, Corpus, Documents, texts_of, tokenize
from lm.text.spacing import detokenize, readable
from lm.text.tokenized import Tokenized, natural_text
from lm.text.vocabulary import END, RESERVED, START, UNKNOWN, Vocabulary, fold
from lm.text.words import is_plain_word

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
    "fold",
    "is_plain_word",
    "natural_text",
    "readable",
    "texts_of",
    "tokenize",
]
