"""Sampling from an interpolated model without working out the whole distribution.

Such a model is a mixture of its orders, so one can pick an order and then a token from its row. A
temperature T below 1 is applied by rejection: a token is kept with the chance (p / bound) ** (1/T - 1),
where no probability exceeds the bound. What is kept is then distributed exactly as p ** (1/T).
"""

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.copy_guard import would_copy
from lm.ngram.trie import UNSEEN, Trie, contexts_after, find
from lm.ngram.weights import Weights
from lm.sampling import NOTHING, Rules, uniform
from lm.text import END, UNKNOWN

PATIENCE = 200  # Rejections. After that the whole distribution is the cheaper way.


@kernel
def draw_tokens(trie: Trie, weights: Weights, order: int, rules: Rules, stream: Ids, length: int) -> int:
    """Fill the stream from `length` on, until END, a full stream or lost patience. Return its new length."""
    while length < len(stream):
        token = _draw_token(
            trie, weights, contexts_after(trie, stream[:length], order), rules, stream, length
        )
        if token == NOTHING:
            break
        stream[length] = token
        length += 1
        if token == END:
            break
    return length


@kernel
def _draw_token(trie: Trie, weights: Weights, contexts: Ids, rules: Rules, stream: Ids, length: int) -> int:
    _, tokens, children, _, text = trie
    masses = weights.masses
    scales, scale, bound = np.zeros(len(contexts) + 1), 1.0, 0.0
    for size in range(len(contexts) - 1, 0, -1):
        context = contexts[size]
        scales[size] = scale
        if context < 0:
            bound += scale * weights.tail_masses[size]
            scale *= weights.tail_backoffs[size]
        elif context > 0:
            bound += scale * _largest(masses[children[context] : children[context + 1]])
            scale *= weights.backoffs[context]
    scales[0] = scale
    bound += scale * weights.likeliest

    for _ in range(PATIENCE):
        # An order owns the stretch of [0, 1) from the next lower order's scale up to its own.
        point, size = uniform(rules.random), 0
        while point >= scales[size] and size < len(contexts) - 1:
            size += 1
        context = contexts[size]
        if context < 0:
            token = text[-context]
        else:
            point = (point - (scales[size - 1] if size else 0.0)) / scales[size]
            token = tokens[_spin(masses, children[context], children[context + 1], point)]
        if token == UNKNOWN or masses[token + 1] == 0:
            continue
        if rules.temperature < 1:
            chance = (_probability(trie, weights, contexts, scales, token) / bound) ** (
                1 / rules.temperature - 1
            )
            if uniform(rules.random) > chance:
                continue
        if not would_copy(rules.guard, stream, length, token):
            return token
    return NOTHING


@kernel
def _probability(trie: Trie, weights: Weights, contexts: Ids, scales: Floats, token: int) -> float:
    probability = scales[0] * weights.masses[token + 1]
    for size in range(1, len(contexts)):
        context = contexts[size]
        if context < 0 and trie.stream[-context] == token:
            probability += scales[size] * weights.tail_masses[size]
        elif context > UNSEEN:
            node = find(trie.tokens, trie.children[context], trie.children[context + 1], token)
            probability += scales[size] * weights.masses[node]
    return probability


@kernel
def _spin(masses: Array, first: int, last: int, point: float) -> int:
    """The node at which the running sum of masses passes the point."""
    for node in range(first, last - 1):
        point -= masses[np.uint64(node)]
        if point < 0:
            return node
    return last - 1


@kernel
def _largest(masses: Array) -> float:
    """Positive floats are ordered as their bits are, and the greatest of integers is found much faster."""
    bits, largest = masses.view(np.int32), np.int32(0)
    for index in range(len(bits)):
        largest = max(largest, bits[index])
    return np.int32(largest).view(np.float32)  # type: ignore[return-value]


@kernel
def first_uses(stream: Ids, context: Ids, types: int) -> Array:
    """Where each token first follows these tokens in the text: the order of NLTK's ties."""
    uses = np.full(types, len(stream), np.int64)
    for position in range(len(stream) - 1, len(context) - 1, -1):
        same = 0
        while same < len(context) and stream[position - 1 - same] == context[-1 - same]:
            same += 1
        if same == len(context):
            uses[stream[position]] = position
    return uses
