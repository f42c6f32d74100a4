"""Corpora that can be added by name: the starter corpus and some of NLTK's."""

from collections.abc import Iterator

from bot.corpora.library.names import STARTER, Entry, catalogue, complete, is_name, resolve
from bot.progress import Progress, no_progress
from bot.store.document import Document

__all__ = ["STARTER", "Entry", "catalogue", "complete", "is_name", "read", "resolve"]


def read(name: str, progress: Progress = no_progress) -> Iterator[Document]:
    """The documents of a library corpus, which is downloaded on first use."""
    corpus, _, part = resolve(name).partition("/")
    if corpus == STARTER:
        from bot.corpora.library.starter import starter_documents

        return starter_documents()
    from bot.corpora.library.nltk_corpora import nltk_documents

    return nltk_documents(corpus, part, progress)
