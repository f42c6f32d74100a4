"""Sampling from an interpolated model without working out the whole distribution.

Such a model is a mixture of its orders, so one can pick an order and then a token from its row. A
temperature T below 1 is applied by rejection: a token is kept with the chance (p / bound) ** (1/T - 1),
where no probability exceeds the bound. What is kept is then distributed exactly as p ** (1/T).
"""

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.copy_guard import would_copy
from lm.ngram.trie import UNSEEN, Trie, child, contexts_after
from lm.ngram.weights import Weights, distribution_after
from lm.sampling import NOTHING, Rules, choose, largest_of, uniform
from lm.text import END, UNKNOWN

PATIENCE = 200  # Rejections. After that the whole distribution is the cheaper way.


@kernel
def draw_tokens(trie: Trie, weights: Weights, damping: Floats, rules: Rules, stream: Ids, length: int) -> int:
    """Fill the stream from `length` on, until END, a full stream or a dead end. Return its new length."""
    while length < len(stream):
        contexts = contexts_after(trie, stream[:length], len(damping))
        token = _draw_token(trie, weights, damping, contexts, rules, stream, length)
        if token == NOTHING:
            token = choose(distribution_after(trie, weights, contexts, damping), rules, stream, length)
        if token == NOTHING:
            break
        stream[length] = token
        length += 1
        if token == END:
            break
    return length


@kernel
def draw_rows(
    trie: Trie, weights: Weights, damping: Floats, rules: Rules, streams: Array, lengths: Array, limit: int
) -> None:
    """`draw_tokens` for each row, at most `limit` tokens. The lengths are brought up to date."""
    for row, length in enumerate(lengths):
        lengths[row] = draw_tokens(trie, weights, damping, rules, streams[row, : length + limit], length)


@kernel
def _draw_token(
    trie: Trie, weights: Weights, damping: Floats, contexts: Ids, rules: Rules, stream: Ids, length: int
) -> int:
    _, tokens, children, _, text = trie
    masses = weights.masses
    # What each order's masses are multiplied by, and what they then sum to.
    scales, shares, scale, bound = np.zeros(len(contexts)), np.zeros(len(contexts)), 1.0, 0.0
    for size in range(len(contexts) - 1, 0, -1):
        context = contexts[size]
        if context != UNSEEN:
            backoff = weights.backoffs[context] if context > 0 else weights.tail_backoffs[size]
            if rules.temperature < 1 and scale > 0:
                row = masses[children[max(context, 0)] : children[max(context, 0) + 1]]
                bound += scale * (largest_of(row) if context > 0 else weights.tail_masses[size])
            scales[size], shares[size] = scale, scale * (1 - backoff)
            scale *= backoff * damping[size]
    scales[0] = shares[0] = scale
    bound += scale * weights.likeliest

    for _ in range(PATIENCE):
        point, size = uniform(rules.random) * shares.sum(), len(contexts) - 1
        while size > 0 and point >= shares[size]:
            point, size = point - shares[size], size - 1
        context = contexts[size]
        if context < 0:
            token = text[-context]
        else:
            token = tokens[_spin(masses, children[context], children[context + 1], point / scales[size])]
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
        node = child(trie, contexts[size], token)
        probability += scales[size] * (weights.masses[node] if node >= 0 else weights.tail_masses[size])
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
