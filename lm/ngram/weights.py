"""A smoothed model's numbers, and the three ways of combining them into a probability.

Every smoother gives an n-gram hw a *mass* and a context h a *back-off weight*. With h' for h less
its first token:

    INTERPOLATE   p(w | h) = mass(hw) + backoff(h) p(w | h')
    BACK_OFF      p(w | h) = mass(hw) if hw was seen, else backoff(h) p(w | h')
    ADD           p(w | h) = mass(hw) + backoff(h) / V, for the longest h alone

Under the first two, a context that was never seen leaves the probability to h'.
"""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.ngram.trie import UNSEEN, Trie
from lm.prefetch import AHEAD, prefetch
from lm.text import START

INTERPOLATE, BACK_OFF, ADD = range(3)


class Weights(NamedTuple):
    rule: int
    masses: Array  # For each node, in float32. A unigram's is its whole probability.
    backoffs: Array  # For each node below the highest order.
    tail_masses: Floats  # By the length of the context: all contexts seen once are smoothed alike.
    tail_backoffs: Floats
    uniform: float  # 1 / V
    likeliest: float  # The largest unigram probability.
    unseen_backoff: float = 1.0  # That of a context never seen. Only stupid back-off charges for one.


@kernel
def raise_order(
    weights: Weights, size: int, positions: Ids, contexts: Ids, nodes: Ids, probabilities: Floats
) -> None:
    """Turn p(w | h') into p(w | h) at these positions, where h has `size` tokens and `nodes` holds hw."""
    masses, backoffs, interpolates = weights.masses, weights.backoffs, weights.rule != BACK_OFF
    tail_mass, tail_backoff = weights.tail_masses[size], weights.tail_backoffs[size]
    for index in range(len(positions)):
        soon = min(index + AHEAD, len(positions) - 1)
        prefetch(masses, max(nodes[soon], 0))
        prefetch(backoffs, max(contexts[soon], 0))
        # Products stand in for choices here, which the processor would often guess wrong.
        position, context, node = np.uint32(positions[index]), contexts[index], nodes[index]
        mass = masses[np.uint32(max(node, 0))] + (node < 0) * tail_mass  # That of UNSEEN is 0.
        backoff = (context > 0) * backoffs[np.uint32(max(context, 0))] + (context < 0) * tail_backoff
        backoff += context == UNSEEN
        probabilities[position] = mass + backoff * probabilities[position] * (interpolates | (node == UNSEEN))


@kernel
def distribution_after(trie: Trie, weights: Weights, contexts: Ids, damping: Floats) -> Floats:
    """p(w | h) for every w at once. Item k of `contexts` is the context of k tokens.

    Item k of `damping` scales that context's back-off weight. It is 1 for the model as it is scored.
    """
    rule, masses, backoffs, tail_masses, tail_backoffs, uniform, _, unseen = weights
    longest = len(contexts) - 1
    shortest = longest if rule == ADD and longest > 0 else 1

    # Unrolled, the recursion scales each order's masses by the back-off weights of all longer contexts.
    scales = np.ones(longest + 1)
    for size in range(longest, shortest - 1, -1):
        context = contexts[size]
        backoff = unseen if context == UNSEEN else backoffs[context] if context > 0 else tail_backoffs[size]
        if context < 0 or (context > 0 and trie.children[context] < trie.children[context + 1]):
            backoff *= damping[size]
        scales[size - 1] = scales[size] * backoff
    probabilities = np.empty(trie.levels[2] - 1)
    for token in range(len(probabilities)):
        unigram = masses[token + 1]
        probabilities[token] = scales[shortest - 1] * (
            uniform if rule == ADD and longest > 0 and unigram > 0 else unigram
        )

    kept = 0.0 if rule == BACK_OFF else 1.0
    for size in range(shortest, longest + 1):
        context = contexts[size]
        if context < 0:
            token = trie.stream[-context]
            probabilities[token] = kept * probabilities[token] + scales[size] * tail_masses[size]
        elif context > 0:
            for node in range(trie.children[context], trie.children[context + 1]):
                token = trie.tokens[node]
                probabilities[token] = kept * probabilities[token] + scales[size] * masses[node]
    probabilities[START] = 0.0
    return probabilities
