"""Readers of the files that users bring. Formats are told apart by structure, and everything streams."""

from bot.corpora.readers.reading import Reading, read_path

__all__ = ["Reading", "read_path"]
