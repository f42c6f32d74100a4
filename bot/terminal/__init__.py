"""The terminal front ends: `chat` and the one-shot commands."""
