"""N-gram models: counts, smoothers, ARPA files and the mixture."""
