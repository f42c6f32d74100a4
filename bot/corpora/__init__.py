"""Corpora: file readers, the library and the cache of fitted models."""
