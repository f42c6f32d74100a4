import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lm.text import Corpus, Tokenized
from lm.text.draft import Draft

PIECES = [
    "The",
    "the",
    "Ada",
    "bread.",
    "(so)",
    '"Why?"',
    "don't",
    "é",
    "e\u0301",
    "日本",
    "\n",
    "\n\n",
    "\xa0",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)
DOCUMENTS = st.lists(TEXT | TEXT.map(Tokenized), max_size=6)


def contents(corpus):
    starts = corpus.vocabulary.line_starts
    arrays = corpus.ids, corpus.sentence_offsets, corpus.document_offsets
    return (
        corpus.vocabulary.tokens,
        [a.tolist() for a in arrays],
        starts if starts is None else starts.tolist(),
    )


@settings(max_examples=300)
@given(DOCUMENTS, st.lists(st.tuples(DOCUMENTS, st.integers(0, 99)), min_size=1, max_size=3))
@example(["bread."], [(["\xa0 The \n the \xa0"], 1)])
@example(["The sea\nAnd sky"], [(["so the\nBells ring", "no verse"], 0)])
def test_a_revision_equals_tokenising_it_all_again(documents, revisions):
    draft = Draft.of(documents)
    for added, seed in revisions:
        random, pool = np.random.default_rng(seed), documents + added
        order = random.permutation(np.flatnonzero(random.random(len(pool)) < 0.8))
        draft, documents = draft.revised(order, added), [pool[index] for index in order]
        assert contents(draft.corpus) == contents(Corpus.from_documents(documents))


def test_a_removed_documents_words_leave_the_vocabulary():
    draft = Draft.of(["a secret plan", "a cake"]).revised(np.array([1, 2]), ["new plan"])
    assert draft.corpus.vocabulary.words == ["a", "cake", "new", "plan"]
