"""Finds one of NLTK's corpora on this machine, or fetches it."""

import threading
from collections.abc import Iterator
from typing import Any

import nltk
from nltk import downloader

from bot.progress import Progress
from lm.errors import Refusal

_loading = threading.Lock()  # NLTK's lazy loaders and its downloader are not made for threads.


def open_corpus(package: str, progress: Progress) -> Any:
    """NLTK's reader of the corpus."""
    with _loading:
        reader = getattr(nltk.corpus, package)
        try:
            if not _is_installed(package):
                _download(package, progress)
            reader.ensure_loaded()
        except (LookupError, OSError, ValueError) as error:
            if isinstance(error, Refusal):
                raise
            raise Refusal(
                f"NLTK could not load `{package}` ({type(error).__name__}). The operator can install it with "
                f"`python -m nltk.downloader -f {package}`, into a folder that only they can write to."
            ) from error
        return reader


def download_messages(package: str) -> Iterator[Any]:
    """The one call that uses the network."""
    return downloader.Downloader().incr_download(package)


def _is_installed(package: str) -> bool:
    try:
        nltk.data.find(f"corpora/{package}/")
    except LookupError:
        return False
    return True


def _download(package: str, progress: Progress) -> None:
    progress(f"Downloading {package}", 0.0)
    for message in download_messages(package):
        if isinstance(message, downloader.ProgressMessage):
            progress(f"Downloading {package}", min(message.progress / 100, 1.0))
        elif isinstance(message, downloader.ErrorMessage):
            raise Refusal(
                f"`{package}` could not be downloaded from NLTK ({str(message.message)[:200]}). Try again "
                "when the bot's machine is online, or add a file of your own."
            )
