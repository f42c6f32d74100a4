"""N-grams as a tree in flat arrays.

Node 0 is the empty context, node 1 + id is a unigram, and the longer n-grams follow, order by order.
A node's children are the tokens seen after it, sorted by id, and they stand next to each other.

Most long n-grams occur once. What follows such an n-gram can be read from the text itself, so it
needs no nodes: the negative number -p stands for "an n-gram seen once, which ends just before
position p of the stream". This *tail* halves a 5-gram model, and makes an 8-gram model little larger.
"""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Ids, Offsets
from lm.compiled import kernel
from lm.text import START

UNSEEN = 0  # In place of a node. The root is never a child, so its number is free.


class Trie(NamedTuple):
    levels: Offsets  # The nodes of order k are those from levels[k] up to levels[k + 1].
    tokens: Ids  # Each node's last token.
    children: Ids  # A node's children are those from children[node] up to children[node + 1].
    counts: Ids  # How often each was seen or, if negative, the tail that says where it was seen once.
    stream: Ids  # The text. START never follows a token in an n-gram, and one more closes the stream.


@kernel(inline="always")
def find(tokens: Ids, first: int, last: int, token: int) -> int:
    """The node from `first` up to `last` with this token, or UNSEEN."""
    node, size = np.uint64(first), np.uint64(last - first)
    while size > 1:
        half = size >> np.uint64(1)
        node = node + half if tokens[node + half] <= token else node
        size -= half
    return np.int64(node) if size and tokens[node] == token else UNSEEN  # type: ignore[return-value]


@kernel
def as_contexts(trie: Trie, nodes: Ids) -> None:
    """Turn n-grams into contexts, in place: a parent, a tail, or UNSEEN if nothing followed.

    In a trie without counts, read from a file, a childless node stays: it may have a back-off weight.
    """
    _, _, children, counts, stream = trie
    for index in range(len(nodes)):
        node = nodes[index]
        if node > 0 and len(counts) and children[node] == children[node + 1]:
            node = min(counts[node], UNSEEN)
        if node < 0 and stream[-node] == START:
            node = UNSEEN
        nodes[index] = node


@kernel
def extend(trie: Trie, contexts: Ids, following: Ids) -> Ids:
    """The n-gram that each context makes with its following token.

    One order of a whole text is looked up at a time. The searches then do not wait for each other,
    and the processor overlaps their trips to memory.
    """
    _, tokens, children, _, stream = trie
    nodes = np.zeros(len(contexts), np.int32)
    for index in range(len(contexts)):
        context = contexts[index]
        if context > 0:
            nodes[index] = find(tokens, children[context], children[context + 1], following[index])
        elif context < 0 and stream[-context] == following[index]:
            nodes[index] = context - 1
    return nodes


@kernel
def contexts_after(trie: Trie, history: Ids, order: int) -> Ids:
    """Item k is the context made of the history's last k tokens, as far back as its sentence goes."""
    longest = 0
    while longest < min(order - 1, len(history)) and (longest == 0 or history[-longest] != START):
        longest += 1
    contexts = np.zeros(longest + 1, np.int32)
    for size in range(1, longest + 1):
        context = contexts[size : size + 1]
        context[0] = 1 + history[-size]
        as_contexts(trie, context)
        for position in range(len(history) - size + 1, len(history)):
            context[0] = extend(trie, context, history[position:])[0]
            as_contexts(trie, context)
    return contexts


def occurrences(trie: Trie, nodes: Array) -> Array:
    """How often each of these nodes or tails was seen: 1, if the trie has no counts."""
    if not len(trie.counts):
        return (nodes != UNSEEN).astype(np.int32)
    counts = np.where(nodes > 0, trie.counts[np.maximum(nodes, 0)], nodes)
    return np.where(counts < 0, 1, counts)


def parents(trie: Trie, order: int) -> Ids:
    """The parent of each node of this order."""
    first, last = trie.levels[order - 1 : order + 1]
    return np.repeat(np.arange(first, last, dtype=np.int32), np.diff(trie.children[first : last + 1]))


def suffixes(trie: Trie) -> Ids:
    """For each node, the longest n-gram in the trie that is a shorter ending of it. The trie has no tails."""
    links = np.zeros(len(trie.tokens), np.int32)
    for order in range(2, len(trie.levels) - 1):
        nodes, contexts = np.arange(*trie.levels[order : order + 2]), parents(trie, order)
        while len(nodes):  # Only a pruned file needs a second round.
            contexts, tokens = links[contexts], trie.tokens[nodes]
            links[nodes] = found = np.where(contexts == 0, 1 + tokens, extend(trie, contexts, tokens))
            nodes, contexts = nodes[found == UNSEEN], contexts[found == UNSEEN]
    return links
