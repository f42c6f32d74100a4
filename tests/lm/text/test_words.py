import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lm.text import Corpus, Tokenized, detokenize, natural_text, tokenize
from lm.text.spacing import SENTENCE_END, continue_text


def sentences(text):
    corpus = Corpus.from_documents([text])
    return [corpus.text(corpus.sentence(index)) for index in range(corpus.sentence_count)]


@pytest.mark.parametrize(
    "token",
    [
        *["don't", "it’s", "'tis", "apt-get", "--help", "3.14", "$1,000.50", "12:30", "C++", "e.g.", "Mr."],
        *["83.5%", "83,000", "xs.append", "xD", "8-)", "=3.5", "don`t", "```python"],
        *["https://a.org/x_(y)?q=1&r=2#s", "www.a.org", "a@b.org", "/etc/fstab", "~/.bashrc", "!help"],
        *["<@42>", "<@!42>", "<@&42>", "<#42>", "<:wave:42>", "<a:wave:42>", ":wave:", "@everyone", "<s>"],
        *["👨‍👩‍👧", "👍🏽", "🇫🇷", "1️⃣", "❤️", ":)", ":-D", "<3", "नमस्ते", "مرحبا", "привет", "안녕", "コーヒー"],
    ],
)
def test_stays_whole(token):
    assert tokenize(f"so {token} then") == ["so", token, "then"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("see https://a.org.", "see https://a.org ."),
        ("(ask <@1>, ok?)", "( ask <@1> , ok ? )"),
        ("(see chapter 8) (OS X)", "( see chapter 8 ) ( OS X )"),
        ("<30ms, <3.5 <33", "< 30ms , < 3.5 <33"),
        ("run `ls -l`, or (`--help`) `so' `f()`", "run ` ls -l ' , or ( ` --help ' ) ` so ' ` f ( ) '"),
        ("wow😂😂", "wow 😂 😂"),
        ("well--no...yes", "well -- no ... yes"),
        ('"Hi," she said', "`` Hi , '' she said"),
        ("我爱Python。", "我 爱 Python 。"),
        ("สวัสดี", "ส วั ส ดี"),
        ("a\u00a0b", "a b"),
    ],
)
def test_splits(text, tokens):
    assert tokenize(text) == tokens.split()


@pytest.mark.parametrize(
    "text",
    [
        "tea (green) wins",
        '"soup" is fine',
        "“Well,” he said—twice; why?!",
        "\"'No,' I said.\" The dogs' dinner [sic] cost 5%.",
        "¿Qué tal? ¡Bien!",
        "Он сказал: «да» — и ушёл.",
        "他说：“你好，世界！”然后走了。",
        "ha 😂😂 ok :)",
    ],
)
def test_spacing_comes_back(text):
    assert detokenize(tokenize(text)) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Él llegó. Ñandú corrió.", ["Él llegó.", "Ñandú corrió."]),
        ("Mr. J. Smith paid 3.50. ok then", ["Mr. J. Smith paid 3.50.", "ok then"]),
        ('"What?" he asked. "Go." She went.', ['"What?" he asked.', '"Go."', "She went."]),
        ("你好。再见！", ["你好。", "再见！"]),
        ("go for it. :)", ["go for it. :)"]),
        ("hello there\nhow are you", ["hello there", "how are you"]),
        ("A title\r\n\r\nThe text", ["A title", "The text"]),
        ("word " * 12 + "\nwrapped", ["word " * 12 + "wrapped"]),
        ("Tubal: it was my\nturquoise.", ["Tubal: it was my turquoise."]),
        ("To be\nOr not.", ["To be Or not."]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_accents_typed_either_way_are_one_token():
    assert tokenize(unicodedata.normalize("NFD", "Ñandú")) == ["Ñandú"]


def test_tokenized_documents_keep_their_tokens():
    brown = Tokenized("He said `` no , a,b '' ; ;\nthen left Mo. .")
    corpus = Corpus.from_documents(["a,b", brown])
    assert corpus.vocabulary.decode(corpus.ids) == ["a", ",", "b", *brown.split()]
    assert corpus.sentence_offsets.tolist() == [0, 3, 12, 16]
    assert natural_text(brown) == 'He said "no, a,b"; then left Mo.'


@given(st.text(st.characters(exclude_categories=["Cs", "M"], exclude_characters="\"'`")))
def test_no_character_is_lost(text):
    def visible(text):
        return "".join(unicodedata.normalize("NFD", text).split())

    assert visible("".join(tokenize(text))) == visible(text)


@pytest.mark.parametrize(
    ("prompt", "new", "text"),
    [
        ("", "tea ( green wins .", "tea (green wins)."),
        ("", "tea ) wins", "tea wins"),
        ("", "`` soup is fine .", '"soup is fine."'),
        ("", "Yes , '' he said .", '"Yes," he said.'),
        ("", "` No , ' he said , ' she said", "'No,' he said, she said"),
        ("", "a ( b [ c ) d", "a (b [c]) d"),
        ("", "he said ( ``", "he said"),
        ("", "¿ Qué tal .", "¿Qué tal?"),
        ("I  said (", "no ) .", "I  said (no)."),
        ("Well", ", '' he said", "Well, he said"),
        ("", "( a . [", "(a)."),
        ("trailing ", "space", "trailing space"),
        ("", "one | two . | Three", "one\ntwo. Three"),
    ],
)
def test_generated_marks_are_closed(prompt, new, text):
    tokens = [SENTENCE_END if token == "|" else token for token in new.split()]
    assert continue_text(prompt, tokenize(prompt), tokens, [0] * len(tokens)) == text


@settings(max_examples=600)
@given(st.sampled_from(["", "so", "(", "so."]), st.lists(st.sampled_from([*"()[]“”.,a\n", "``", "''"])))
def test_any_tokens_give_balanced_text(prompt, tokens):
    text = continue_text(prompt, tokenize(prompt), tokens, [0] * len(tokens))
    assert text.startswith(prompt)
    assert (text.count("("), text.count("["), text.count("“")) == tuple(map(text.count, ")]”"))
    assert text.count('"') % 2 == 0


@given(st.lists(st.sampled_from([*"()[]“”.a\n", "``", "''"])))
@example(["so", "sad", "("])
def test_unmended_text_has_just_its_own_brackets(tokens):
    text = continue_text("(", ["("], tokens, [0] * len(tokens), mend=False)
    assert [mark for mark in text if mark in "()[]"] == ["(", *(mark for mark in tokens if mark in "()[]")]
