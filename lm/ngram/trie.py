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
from lm.prefetch import AHEAD, prefetch
from lm.text import START

UNSEEN = 0  # In place of a node. The root is never a child, so its number is free.
_TURNS = 1024


class Trie(NamedTuple):
    levels: Offsets  # The nodes of order k are those from levels[k] up to levels[k + 1].
    tokens: Ids  # Each node's last token.
    children: Ids  # A node's children are those from children[node] up to children[node + 1].
    counts: Ids  # How often each was seen or, if negative, the tail that says where it was seen once.
    stream: Ids  # The text. START never follows a token in an n-gram, and one more closes the stream.


@kernel
def child(trie: Trie, context: int, token: int) -> int:
    """The n-gram that a context makes with a token: a node, a tail or UNSEEN."""
    if context < 0:
        return context - 1 if trie.stream[-context] == token else UNSEEN
    first, last = trie.children[context], trie.children[context + 1]
    while context != UNSEEN and first < last:
        middle = (first + last) // 2
        if trie.tokens[middle] == token:
            return middle
        first, last = (middle + 1, last) if trie.tokens[middle] < token else (first, middle)
    return UNSEEN


@kernel
def _as_contexts(trie: Trie, nodes: Ids) -> None:
    """Turn n-grams into contexts, in place: a parent, a tail, or UNSEEN if nothing ever followed.

    In a trie without counts, read from a file, a childless node stays: it may have a back-off weight.
    """
    _, _, children, counts, stream = trie
    for index in range(len(nodes) if len(counts) else 0):
        soon = max(nodes[min(index + AHEAD, len(nodes) - 1)], 0)
        prefetch(children, soon)
        prefetch(counts, soon)
        node = nodes[index]
        row = np.uint32(max(node, 0))
        childless = children[row] == children[row + np.uint32(1)]
        node += childless * (min(counts[row], UNSEEN) - node)
        nodes[index] = node * (node != 1 - len(stream))  # That tail is at the end of the text.


@kernel
def advance(trie: Trie, text: Ids, ends: Ids, nodes: Ids) -> tuple[Ids, Ids, Ids]:
    """From the n-grams that end at these positions of a text, the contexts of the next positions.

    Returns those positions, contexts and tokens. Where the n-gram is UNSEEN there is none.
    """
    columns = np.empty((3, len(ends)), np.int32)
    positions, contexts, following = columns[0], columns[1], columns[2]
    count = 0
    for index in range(len(ends)):
        position = ends[index] + 1
        token = text[np.uint32(position)] if position < len(text) else START
        positions[count], contexts[count], following[count] = position, nodes[index], token
        count += (nodes[index] != UNSEEN) & (token != START)
    _as_contexts(trie, contexts[:count])
    return positions[:count], contexts[:count], following[:count]


@kernel
def extend(trie: Trie, contexts: Ids, following: Ids) -> Ids:
    """The n-gram that each context makes with its following token.

    This is `child` for many at once. The binary searches take turns, a step each, so the processor
    overlaps their trips to memory and has no branches to guess. Unsigned indices need no wrapping.
    """
    _, tokens, children, _, stream = trie
    nodes = np.zeros(len(contexts), np.int32)
    searches = np.empty((3, _TURNS), np.uint32)
    indices, firsts, sizes, one = searches[0], searches[1], searches[2], np.uint64(1)
    for start in range(0, len(contexts), _TURNS):
        active = np.uint64(0)
        for at in range(start, min(start + _TURNS, len(contexts))):
            soon = contexts[min(at + AHEAD, len(contexts) - 1)]
            prefetch(children, max(soon, 0))
            prefetch(stream, max(-soon, 0))
            context = contexts[at]
            row, tail = np.uint64(max(context, 0)), np.uint64(max(-context, 0))
            # Children are distinct and ascending, so no more of them precede a token than its id.
            first = np.uint64(children[row])
            size = np.uint64(min(children[row + one] - children[row], following[at] + 1))
            indices[active], firsts[active], sizes[active] = at, first, size
            prefetch(tokens, first + (size >> one))
            active += np.uint64((context > 0) & (size > 0))
            if len(stream):
                nodes[at] = (context - 1) * ((context < 0) & (stream[tail] == following[at]))
        while active:
            turns, active = active, np.uint64(0)
            for turn in range(turns):
                index, first, size = indices[turn], np.uint64(firsts[turn]), np.uint64(sizes[turn])
                middle, token = first + (size >> one), following[index]
                found, above = tokens[middle] == token, np.uint64(tokens[middle] < token)
                nodes[index] = middle * np.uint64(found)
                first, size = first + above * ((size >> one) + one), (size - above) >> one
                indices[active], firsts[active], sizes[active] = index, first, size
                prefetch(tokens, first + (size >> one))
                active += np.uint64((size > 0) & ~found)
    return nodes


@kernel
def contexts_after(trie: Trie, history: Ids, order: int) -> Ids:
    """Item k is the context made of the history's last k tokens, as far back as its sentence goes."""
    longest = 0
    while longest < min(order - 1, len(history)) and (longest == 0 or history[-longest] != START):
        longest += 1
    contexts = np.zeros(longest + 1, np.int32)
    for size in range(1, longest + 1):
        contexts[size] = 1 + history[-size]
        _as_contexts(trie, contexts[size : size + 1])
        for token in history[len(history) - size + 1 :]:
            contexts[size] = child(trie, contexts[size], token)
            _as_contexts(trie, contexts[size : size + 1])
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
