import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import nltk
import pytest
from nltk import downloader

from bot.corpora import library
from bot.corpora.library import download
from bot.corpora.library.parts import BOOKS, BROWN_GENRES, LANGUAGES
from lm.errors import Refusal
from lm.text import tokenize


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(download, "download_messages", lambda package: pytest.fail("tried to download"))


@pytest.fixture
def nltk_data(data_folder, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(data_folder / "nltk_data")])


def tokens_of(name):
    return [token for document in library.read(name) for token in tokenize(document.text)]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Brown/News", "brown/news"),
        (" brown/science fiction ", "brown/science_fiction"),
        ("brown/", "brown"),
        ("Hamlet", "shakespeare/hamlet"),
        ("shakespeare/r_and_j.xml", "shakespeare/romeo-and-juliet"),
        ("gutenberg/carroll-alice.txt", "gutenberg/carroll-alice"),
        ("moby dick", "gutenberg/melville-moby_dick"),
        ("udhr/German_Deutsch-Latin1", "udhr/german"),
    ],
)
def test_names_resolve_however_they_are_typed(typed, name):
    assert library.resolve(typed) == name


def test_a_file_name_is_not_a_library_name():
    assert not library.is_name("hamlet.txt")


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(Refusal, match="Did you mean `shakespeare`"):
        library.resolve("shakspear")


def test_completion_puts_whole_corpora_first_and_searches_titles():
    assert library.complete("")[:2] == ["python", "shakespeare"]
    assert library.complete("brown/ne") == ["brown/news"]
    assert library.complete("wonderland") == ["gutenberg/carroll-alice"]
    assert len(library.complete("udhr")) == 25


def test_the_catalogue_and_the_starter_need_no_heavy_import():
    code = (
        "import sys; from bot.corpora import library; library.catalogue(); list(library.read('python'));"
        "assert not {'nltk', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_starter_is_distinct_paragraphs_of_prose():
    texts = [document.text for document in library.read("python")]
    assert len(texts) == len(set(texts)) > 900
    assert not [text for text in texts if any(mark in text for mark in ("::=", "+---", "****", ">>>", "\n"))]


def test_brown_news_has_nltks_tokens(nltk_data):
    tokens = tokens_of("brown/news")
    assert (len(tokens), len(set(tokens))) == (100_554, 14_394)
    assert tokens == list(nltk.corpus.brown.words(categories="news"))


@pytest.mark.parametrize(
    "language",
    ["Chickasaw", "English", "German_Deutsch", "Greenlandic_Inuktikut", "Hungarian_Magyar", "Ibibio_Efik"],
)
def test_word_lengths_are_those_of_the_nltk_book(nltk_data, language):
    ours = Counter(map(len, tokens_of(f"udhr/{language}")))
    assert ours == Counter(map(len, nltk.corpus.udhr.words(f"{language}-Latin1")))


def test_a_word_is_found_in_japanese_which_has_no_spaces(nltk_data, chat):
    expected = nltk.corpus.udhr.raw("Japanese_Nihongo-UTF8").count("自由")
    assert chat("concordance 自由 corpus=udhr/japanese").data["count"] == expected > 0


def test_every_listed_part_exists(nltk_data):
    assert {document.category for document in library.read("udhr")} == set(LANGUAGES)
    assert list(BROWN_GENRES) == nltk.corpus.brown.categories()
    assert [f"{book}.txt" for book in BOOKS] == nltk.corpus.gutenberg.fileids()


def test_a_speech_is_its_speaker_and_lines_without_stage_directions(nltk_data):
    speeches = list(library.read("shakespeare"))
    assert "HAMLET:\nA little more than kin, and less than kind." in {speech.text for speech in speeches}
    assert len({speech.title for speech in speeches}) == 8


def test_addresses_have_dates_and_whole_characters(nltk_data):
    paragraphs = list(library.read("inaugural"))
    assert str(datetime.fromtimestamp(paragraphs[0].time, UTC).date()) == "1789-04-30"
    assert not [p.title for p in paragraphs if set(p.text) & set("\ufffdâ¡")]


def test_books_are_unwrapped_and_have_no_licence(nltk_data):
    assert next(d for d in library.read("alice") if "very tired" in d.text).text.count("\n") == 0
    assert not [d for d in library.read("gutenberg/chesterton-ball") if "Gutenberg" in d.text]


def test_a_missing_corpus_is_downloaded_once_with_progress(data_folder, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    asked, fractions = [], []

    def fetch(package):
        asked.append(package)
        yield downloader.ProgressMessage(40)
        nltk.data.path.append(str(data_folder / "nltk_data"))

    monkeypatch.setattr(download, "download_messages", fetch)
    for _ in range(2):
        assert list(library.read("udhr/english", lambda text, fraction=None: fractions.append(fraction)))
    assert asked == ["udhr"]
    assert 0.4 in fractions


def test_a_failed_download_is_explained(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(download, "download_messages", lambda _: [downloader.ErrorMessage(None, "no route")])
    with pytest.raises(Refusal, match=r"could not be downloaded.*no route"):
        list(library.read("brown"))
