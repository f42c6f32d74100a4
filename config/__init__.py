"""Typed settings. Nothing is read on import."""
