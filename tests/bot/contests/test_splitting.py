import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.contests.dataset import Dataset
from bot.contests.handout import handout
from bot.contests.splitting import split
from bot.store.document import Document
from lm.errors import Refusal
from tests.support.contest import sentences, unzipped


def lines_of(corpus):
    return [corpus.text(corpus.sentence(index).tolist()) for index in range(corpus.sentence_count)]


def sides(dataset):
    tests = {test: lines_of(dataset.parts["models", test].corpus) for test in ("dev", "public", "final")}
    return {"train": lines_of(dataset.train), **tests}


def split_lines(lines, secret=b"a", tokenizer="whitespace", size=1000):
    return split(map(Document, lines), tokenizer, size, secret)


def test_duplicates_go_and_no_line_is_in_two_parts():
    copies = [line.upper().replace(" ", " , ") for line in sentences()[:300]]
    result = split_lines([*sentences(), *sentences(), *copies])
    parts = sides(result.dataset)
    assert result.duplicates == 1500 and result.unit == "document"
    assert [len(lines) for lines in parts.values()] == [960, 60, 60, 60]
    assert max(Counter(line for lines in parts.values() for line in lines).values()) == 1


def test_the_secret_decides_the_split():
    first, again, other = (sides(split_lines(sentences(), secret).dataset) for secret in (b"a", b"a", b"b"))
    assert first == again and len(set(first["final"]) & set(other["final"])) < 15


def test_works_stay_whole_where_there_are_many():
    documents = [Document(line, title=str(number // 4)) for number, line in enumerate(sentences())]
    result, work = split(documents, "whitespace", 1000, b"a"), {d.text: d.title for d in documents}
    works = [{work[line] for line in lines} for lines in sides(result.dataset).values()]
    assert result.unit == "work" and sum(map(len, works)) == len(set().union(*works))


def test_one_long_document_is_split_by_passage_without_its_repeated_sentences():
    stated = [line.capitalize() + "." for line in sentences()]
    refrain = "This very same long sentence comes back in each paragraph."
    book = "\n\n".join(" ".join([*stated[at : at + 4], refrain]) for at in range(0, len(stated), 4))
    result = split_lines([book], tokenizer="word")
    assert (result.unit, result.duplicates) == ("passage", 299)
    prefixes = [result.dataset.parts["predictions", test] for test in ("public", "final")]
    assert [len(part.events) for part in prefixes] == [6, 9]  # One for each passage of the slice.


def test_prefixes_reveal_neither_their_answers_nor_the_other_tests():
    dataset = split_lines(sentences()).dataset
    rows = [json.loads(line) for line in unzipped(handout(dataset))["prefixes.jsonl"].splitlines()]
    assert [row["id"] for row in rows] == list(range(1, 121))
    assert ["answer" in row for row in rows] == [True] * 60 + [False] * 60
    used = {line for lines in sides(dataset).values() for line in lines}
    own = [f"<s> {line} </s> " for line in sentences() if line not in used]
    public, final = (dataset.parts["predictions", test] for test in ("public", "final"))
    for part in (public, final):
        for number, answer in zip(part.numbers, part.answers, strict=True):
            whole = f"{rows[number - 1]['prefix']} {dataset.vocabulary[answer]} "
            assert any(line.startswith(whole) for line in own)
    assert public.numbers.max() > final.numbers.min() and final.numbers.max() > public.numbers.min()


def test_the_vocabulary_is_the_training_texts_and_holds_no_marker():
    odd = ["<s>", "</s>", "<unk>", "<UNK>", "<U+0020>", "a\u2003b"]
    lines = [f"{line} {odd[number % 6]} once{number}" for number, line in enumerate(sentences())]
    files = unzipped(handout(split_lines(lines, size=50).dataset))
    words = files["vocabulary.txt"].split()
    assert len(words) == 50 and words[0] == "UNK" and not set(words) & set(odd)
    assert set(files["train.txt"].split()) == set(words) >= set(files["dev.txt"].split())


@given(st.integers(20, 260), st.sampled_from(["word", "whitespace"]), st.binary(min_size=1, max_size=4))
def test_any_size_fills_every_part_and_survives_storage(count, tokenizer, secret):
    dataset = split_lines(sentences()[:count], secret, tokenizer).dataset
    stored = Dataset.unpack(dataset.pack())
    assert handout(stored) and sides(stored) == sides(dataset) and min(dataset.sizes().values()) > 0
    for key, part in dataset.parts.items():
        assert np.array_equal(stored.parts[key].answers, part.answers)
        assert np.bincount(stored.parts[key].blocks).all()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [(["the same line"] * 500, "this text has 1"), ([f"w{n}" for n in range(50)], "twice")],
)
def test_too_little_text_is_refused(lines, cause):
    with pytest.raises(Refusal, match=cause):
        split_lines(lines)
