"""`stats`, `collocations`, `concordance` and `cfd`."""

import math

import nltk
import pytest

from bot.commands.reply import Status
from bot.store import documents
from bot.store.document import Document
from tests.support.chat import said
from tests.support.subjects import BAKING, SAILING

PLOTS = ["words", "content", "zipf", "cumulative", "lengths"]


def test_the_figures(chat):
    chat.add(["The cat saw the cat.", "Dogs bark!"])
    data = chat("stats").data
    assert [data[key] for key in ("documents", "sentences", "tokens", "types", "hapaxes")] == [2, 2, 9, 8, 7]
    assert data["lexical_diversity"] == data["mattr"] == 8 / 9
    assert data["word_length"] == 23 / 7
    assert data["most_common"][0] == ("cat", 2)


@pytest.mark.parametrize("text", ["a", "!!! ???", "猫 🧠 $x$ 猫 🧠 $x$"])
def test_odd_corpora_get_an_answer_or_a_reason(chat, text):
    chat.add([text])
    word = text.split()[-1]
    lines = [f"stats plot={plot}" for plot in PLOTS] + [
        "stats compare=here",
        "collocations",
        "collocations 3",
        "cfd",
        "topics",
    ]
    for line in [*lines, f"stats {word}", f"cfd {word}", f"concordance {word}"]:
        reply = chat.attempt(line)
        assert "Something went wrong" not in said(reply), line
        assert reply.status is Status.DONE or line.startswith(("collocations", "topics")), line
        assert all(picture.alt and picture.draw() for picture in reply.pictures)


def test_two_corpora_side_by_side(chat):
    chat.add(BAKING, "baking")
    chat.add(SAILING, "sailing")
    data = chat("stats corpus=baking compare=sailing").data
    assert (data["keywords"][0], data["compared"]["documents"]) == ("flour", 20)
    assert data["compared"]["keywords"][0] in ("sail", "boat", "wind", "crew")


def test_one_word(chat):
    chat.add(SAILING)
    reply = chat("stats WIND")
    assert (reply.data["count"], reply.data["before"][0]) == (5, ("the", 2))
    assert chat.press(reply, "Concordance").data["count"] == 5
    assert "Did you mean “harbour”?" in said(chat("stats harbor"))


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])
def test_no_statistics_on_members(chat):
    chat.add(
        [Document("the dark tea is for Marisol", author_name=name) for name in ("Marisol", "The Dark One")],
        kind="export",
    )
    for line in (
        "stats marisol",
        "stats <@123456789012345678>",
        "cfd tea @Marisol",
        "cfd maris*",
        "concordance maris*",
        'concordance "Marisol is"',
    ):
        assert "no statistics on members" in chat.refused(line)
    assert chat("stats the").data["count"] == chat("concordance dark tea").data["count"] == 2


def test_the_concordance_is_paged_and_skips_deleted_text(chat):
    chat.add([f"line {number} has tea" for number in range(25)])
    second = chat.press(chat("concordance has tea"), "Next")
    assert second.data["lines"][0] == {"left": "line 10 ", "match": "has tea", "right": ""}
    assert "only 3 pages" in chat.refused("concordance tea page=4")
    with chat.app.store.write() as db:
        documents.delete(db, "text = ?", ("line 10 has tea",))
    assert "line 10" not in said(chat("concordance has tea page=2"))


def test_collocations_stay_within_sentences(chat):
    chat.add(["we saw New York", "Pizza in New York", "Pizza for the Bank of England", "the Bank of England"])
    reply = chat("collocations")
    assert [item["words"] for item in reply.data["collocations"]] == [("New", "York")]
    assert chat.press(reply, "Trigrams").data["collocations"][0]["words"] == ("Bank", "of", "England")


def test_cfd_by_source_with_phrases_prefixes_and_case(chat):
    chat.add(["Green tea, green teapots"], "a")
    chat.add(["green tea and green tea"], "b")
    reply = chat("cfd green tea, tea*")
    assert reply.data["counts"] == {"a": {"green tea": 0, "tea*": 2}, "b": {"green tea": 2, "tea*": 2}}
    assert "1 more" in said(reply)
    assert chat("cfd Green match_case=off only=A").data["counts"] == {"a": {"Green": 2}}
    assert "no source “c”" in chat.refused("cfd tea only=c")


def test_brown_news_equals_nltk(chat, data_folder):
    data = chat("stats corpus=brown/news").data
    assert (data["tokens"], data["types"]) == (100_554, 14_394)


def test_modals_by_genre_equal_nltk(chat, data_folder):
    modals = ["can", "could", "may", "might", "must", "will"]
    counts = chat(f"cfd {' '.join(modals)} corpus=brown").data["counts"]
    assert list(counts["news"].values()) == [93, 86, 66, 38, 50, 389]  # The NLTK book's table.
    assert set(counts) == set(nltk.corpus.brown.categories())
    for genre in ("religion", "science_fiction", "humor"):
        expected = nltk.FreqDist(nltk.corpus.brown.words(categories=genre))
        assert counts[genre] == {modal: expected[modal] for modal in modals}


def test_word_lengths_by_language_equal_nltk(chat, data_folder):
    files = {
        "chickasaw": "Chickasaw",
        "english": "English",
        "german": "German_Deutsch",
        "hungarian": "Hungarian_Magyar",
    }
    counts = chat(f"cfd corpus=udhr only={','.join(files)}").data["counts"]
    for language, file in files.items():
        expected = nltk.FreqDist(min(len(word), 15) for word in nltk.corpus.udhr.words(f"{file}-Latin1"))
        assert list(counts[language].values()) == [expected[length] for length in range(1, 16)]


def test_a_phrase_is_found_without_its_punctuation(chat):
    chat.add(["To be, or not to be.", "To be, or not?", "To be; or not", "It is to be", "or not", "go on"])
    reply = chat("concordance to be or not")
    assert "2 times: “to be, or not”" in said(reply)
    assert [line["match"] for line in reply.data["lines"]] == ["To be, or not"] * 2
    assert chat("stats to be or not").data["count"] == 2
    assert chat("stats to be; or not").data["count"] == chat("stats go, on!").data["count"] == 1
    assert chat("stats not go").data["count"] == 0


def test_a_star_finds_the_words_that_begin_so(chat):
    chat.add(["Love is loved by a lover.", "A glove is not."])
    assert [line["match"] for line in chat("concordance lov*").data["lines"]] == ["Love", "loved", "lover"]
    data = chat("stats lov*").data
    assert (data["count"], data["rank"]) == (3, None)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("size", [2, 3])
def test_a_word_beside_itself_has_a_finite_score(chat, size):
    chat.add(["spam spam spam spam"] * 30)
    (found,) = chat(f"collocations {size}").data["collocations"]
    assert math.isfinite(found["score"])


def test_a_tiny_corpus_gets_no_claim_that_it_cannot_bear(chat):
    chat.add(["we bake bread", "we bake pies"])
    assert "without a stop word at either end" in chat.refused("collocations")
    assert "bursts" not in said(chat("stats bake"))
    for line in ("cfd", "cfd cumulative=on"):
        assert [row[0] for row in chat(line).tables[0].rows] == ["1", "2", "3", "4", "5"]


@pytest.mark.parametrize("by", ["source", "category"])
def test_another_server_with_the_same_text_never_sees_our_names_for_it(chat, by):
    for place, name in ((chat, "layoffs"), (chat.but(server_id=2, channel_id=20), "mine")):
        place.add([Document("tea is ready", category="drinks")], "menu")
        place.add(["more tea"], name)
        assert list(place(f"cfd tea by={by}").data["counts"])[1] == name
