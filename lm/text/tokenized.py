"""Documents that come already split into tokens."""

from lm.text.spacing import detokenize


class Tokenized(str):
    """A document with spaces between its tokens and newlines between its sentences."""

    __slots__ = ()


def natural_text(document: str) -> str:
    """The document as a person would type it. A plain string is that already."""
    return detokenize(document.split()) if isinstance(document, Tokenized) else document
