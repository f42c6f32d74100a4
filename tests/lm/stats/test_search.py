from datetime import UTC, datetime

import pytest

from lm.stats.collocations import keywords
from lm.stats.lexicon import lexicon_of
from lm.stats.periods import periods
from lm.stats.search import find
from lm.text import Corpus, Tokenized

TEA = Corpus.from_documents(
    ['She said, "Green tea (hot) wins."', "Tea is ready. Drink green tea now!", "green"]
)


def test_concordance_lines_keep_natural_spacing_and_their_own_document():
    assert [line[:3] for line in find(TEA, "GREEN tea").lines()] == [
        ('She said, "', "Green tea", ' (hot) wins."'),
        ("Tea is ready. Drink ", "green tea", " now!"),
    ]


def test_a_words_profile():
    tea, words = find(TEA, "tea"), lexicon_of(TEA).is_word
    assert (len(tea), tea.rank, find(TEA, "hot").rank) == (3, 1, 3)
    assert tea.spellings(5) == [("tea", 2), ("Tea", 1)]
    assert tea.neighbours(-1, 5, words) == [("green", 2)]
    assert dict(tea.neighbours(1, 5, words)) == {"is": 1, "now": 1}


def test_associates_are_commoner_near_a_word_than_elsewhere():
    corpus = Corpus.from_documents(["the tea is hot"] * 3 + ["the ice is the cold"] * 9)
    assert find(corpus, "tea").associates(1, lexicon_of(corpus).is_word) == ["hot"]


def test_a_corpus_with_its_own_tokens_is_searched_by_them():
    assert len(find(Corpus.from_documents([Tokenized("it cost $3/4,x at most")]), "$3/4,x")) == 1


def test_dispersion_runs_from_even_to_bunched():
    corpus = Corpus.from_documents(["rare even", *["other even"] * 9])
    assert find(corpus, "even").dispersion() == pytest.approx(1)
    assert find(corpus, "rare").dispersion() == pytest.approx(0)


def test_keywords_are_what_one_corpus_uses_more():
    one, other = (
        Corpus.from_documents("cat cat cat cat dog both fish"),
        Corpus.from_documents("dog dog dog both a b c"),
    )
    assert keywords(one, other, 5, lexicon_of(one).is_word) == ["cat", "fish"]


@pytest.mark.parametrize(
    ("first", "last", "names"),
    [
        ("2026-03-01 22:10", "2026-03-02 00:05", ("2026-03-01 22:00", "2026-03-02 00:00", 3)),
        ("2026-03-01", "2026-03-10", ("2026-03-01", "2026-03-10", 10)),
        ("2026-03-01", "2026-05-06", ("2026-02-23", "2026-05-04", 11)),  # Weeks begin on Monday.
        ("2025-03-15", "2026-05-06", ("2025-03", "2026-05", 15)),
        ("1789-04-30", "2021-01-20", ("1780s", "2020s", 25)),
    ],
)
def test_periods(first, last, names):
    times = [int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()) for date in (last, first)]
    found, indices = periods([*times, None])
    assert (found[0], found[-1], len(found)) == names
    assert indices.tolist() == [len(found) - 1, 0, -1]


def test_a_turkish_capital_is_found_in_lower_case():
    assert len(find(Corpus.from_documents(["İstanbul için", "İçin istanbul"]), "istanbul")) == 2
