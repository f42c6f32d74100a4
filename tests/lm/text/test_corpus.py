import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lm
from lm.held_out import LONGEST_PASSAGE
from lm.text import END, RESERVED, START, TOKENIZERS, UNKNOWN, Corpus, Tokenized, Vocabulary


def documents_of(corpus):
    return [corpus.vocabulary.decode(corpus.document(index)) for index in range(corpus.document_count)]


@given(st.lists(st.text("ab\0é😀 \t\n", max_size=30)))
def test_whitespace_and_characters_change_nothing(documents):
    assert documents_of(Corpus.from_documents(documents, "whitespace")) == [
        text.split() for text in documents
    ]
    assert documents_of(Corpus.from_documents(documents, "character")) == [list(text) for text in documents]


def test_many_long_and_short_words_keep_their_own_ids():
    words = [f"{'x' * (number % 12)}{number}" for number in range(20_000)]
    corpus = Corpus.from_documents(words * 2, "whitespace")
    assert corpus.vocabulary.words == words
    assert corpus.ids.tolist() == corpus.vocabulary.encode(words).tolist() * 2


def test_no_text_is_a_marker():
    corpus = Corpus.from_documents(["<s> </s> <unk>"], "whitespace")
    assert corpus.with_markers().tolist() == [START, RESERVED, RESERVED + 1, RESERVED + 2, END]
    assert Vocabulary(["a"]).id("</s>") == UNKNOWN


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_select_equals_encoding_those_documents(tokenizer):
    documents = ["One. Two.", "", "left out", "Three"]
    selected = Corpus.from_documents(documents, tokenizer).select([True, True, False, True]).compact()
    expected = Corpus.from_documents(["One. Two.", "", "Three"], tokenizer)
    assert documents_of(selected) == documents_of(expected)
    assert selected.sentence_offsets.tolist() == expected.sentence_offsets.tolist()
    assert sorted(selected.vocabulary.words) == sorted(expected.vocabulary.words)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_broken_surrogate_is_replaced(tokenizer):
    assert documents_of(Corpus.from_documents("\ud83d", tokenizer)) == [["?"]]


def test_bad_input_is_refused():
    with pytest.raises(lm.Refusal, match="word, whitespace, character"):
        Corpus.from_documents(["a"], "bpe")
    with pytest.raises(lm.Refusal, match="must be a string, not list"):
        Corpus.from_documents([["a", "b"]])


def test_a_model_can_go_to_another_process():
    model = lm.NgramModel.fit(["we bake bread", "we bake pies"])
    text = model.generate("Bake", seed=1)
    assert pickle.loads(pickle.dumps(model)).generate("Bake", seed=1) == text


def test_split_holds_out_a_tenth_by_content():
    lines = [f"line {number}" for number in range(5000)]
    train, held_out = lm.split(lines)
    assert 400 < len(held_out) < 600
    assert sorted(train + held_out) == sorted(lines)
    assert lm.split(f" {line.upper()}" for line in reversed(lines))[1] == [
        f" {line.upper()}" for line in reversed(held_out)
    ]
    assert 350 < len(lm.split(train, salt=1)[1]) < 550


@pytest.mark.parametrize("separator", ["\n\n", "\r\n\r\n", ".\n", "\n", " ", ""])
def test_split_cuts_long_documents_into_passages(separator):
    document = Tokenized(separator.join(f"word{number}" for number in range(20_000)))
    train, held_out = lm.split([document])
    assert held_out and len(train) > len(held_out)
    assert all(type(passage) is Tokenized and len(passage) <= LONGEST_PASSAGE for passage in train + held_out)
    assert sorted("".join("".join(train + held_out).split())) == sorted("".join(document.split()))


@pytest.mark.parametrize(("narrow", "wide"), [("on", "湯"), ("be", "敢"), (":&", "☺"), ("\uf600\x01", "😀")])
def test_tokens_that_are_the_same_bytes_in_memory_stay_apart(narrow, wide):
    both, one = Vocabulary([narrow, wide]), Vocabulary([narrow])
    assert both.encode([wide, narrow]).tolist() == [both.id(wide), both.id(narrow)] == [4, 3]
    assert (wide in one, one.other_cases(wide), one.translate(both)[4]) == (False, [], UNKNOWN)
