"""Small corpora for the tests of language models."""

import gzip

import numpy as np
from hypothesis import strategies as st

tiny_corpora = st.lists(
    st.lists(st.sampled_from("abcd"), max_size=9).map(" ".join), min_size=1, max_size=8
).filter(any)


def zipf_lines(count, types=40, seed=0):
    """Lines in which a few words are common and each word sways the next, as in real text."""
    random = np.random.default_rng(seed)
    lines = []
    for length in random.integers(1, 12, count):
        ranks = random.zipf(1.6, length)
        lines.append(" ".join(f"w{word}" for word in (ranks + np.roll(ranks, 1) % 3) % types))
    return lines


def public_lines(data_folder, name):
    return gzip.decompress((data_folder / f"{name}.txt.gz").read_bytes()).decode().split("\n")[:-1]
