"""The commands of an n-gram course: `perplexity`, `next`, `compare` and `arpa`."""
