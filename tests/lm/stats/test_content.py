import random
from itertools import compress

import pytest

from lm.stats.content import content_forms
from lm.stats.lexicon import lexicon_of
from lm.text import Corpus
from tests.support.subjects import planted


def content(texts, authors=None):
    corpus = Corpus.from_documents(texts)
    return set(compress(lexicon_of(corpus).forms, content_forms(corpus, authors)))


def test_links_mentions_numbers_and_filler_go():
    line = "lol I don’t think the Computer's fire is at https://example.org/a <@123456789012345678> 42 😀 mp3"
    assert content([line]) == {"computer's", "fire", "mp3"}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "Der Hund ist nicht mit der Katze in dem Garten, aber sie war auch dort.",
            {"hund", "katze", "garten"},
        ),
        ("El perro no está con los gatos porque ellos son muy tímidos.", {"perro", "gatos", "tímidos"}),
        (
            "Nous sommes dans le jardin avec les chiens et qu'il pleut pour eux.",
            {"jardin", "chiens", "pleut"},
        ),
        ("Она была в саду, но он не видел её и собаку.", {"саду", "собаку"}),
    ],
)
def test_the_stop_words_of_the_texts_own_language_go(text, kept):
    assert content([text]) == kept


def test_another_languages_stop_words_stay_in_english():
    assert content(["The war made them die of cold, and his hat was in the oven."]) >= {
        "war",
        "die",
        "hat",
        "oven",
    }


def test_a_language_without_a_list_loses_its_short_common_words():
    rng = random.Random(0)
    texts, _ = planted(4, 100, 6)
    lines = [f"ukq {text} {rng.choice(['zib', 'qof'])} rare{index}word" for index, text in enumerate(texts)]
    assert content(lines) >= set(" ".join(texts).split())
    assert not content(lines) & {"ukq", "zib", "qof"}


def test_names_go():
    texts = ["ask Marisol about Marisol's bread", "Quentin baked it", "zelda: bread again"]
    assert content(texts, ["marisol", "Quentin Blake", None]) == {"bread", "baked"}


def test_a_passing_nickname_does_not_take_an_ordinary_word_away():
    authors = ["kernel", *(f"guest{index}" for index in range(3000))]
    texts = [f"{author} broke the kernel" for author in authors]
    assert content(texts, authors) == {"broke", "kernel"}
