"""The rules of the games under `!play`."""
