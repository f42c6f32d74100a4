import gzip
import io
import math
import random
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lm
from lm import NgramModel
from lm.text import Corpus
from tests.support.lines import tiny_corpora, zipf_lines

TRAIN, TEST = zipf_lines(400, types=60), [*zipf_lines(20, seed=1), "w1 new w2"]
EXPORTABLE = ["kneser-ney", "good-turing", "interpolation", "witten-bell", "absolute", "mle"]

# Pruned as SRILM may: "a b </s>" is there without "b </s>", and "b" has a weight but no bigrams.
SMALL = r"""
\data\
ngram 1=5
ngram 2=2
ngram 3=1

\1-grams:
-1	<unk>
-99	<s>	-0.079181
-0.698970	</s>
-0.397940	a	-0.243038
-5.22879e-1	b	0

\2-grams:
-0.301030	<s> a
-0.221849	a b	-0.903090

\3-grams:
-0.045757	a b </s>

\end\
"""


def arpa(model):
    file = io.BytesIO()
    model.save_arpa(file)
    return file.getvalue()


def textbook_scores(text, order, lines):
    """The format's definition, on a dict."""
    rows = [line.split("\t") for line in text.decode().split("\n") if "\t" in line]
    table = {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}

    def log10(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + log10(ngram[1:])

    for line in lines:
        words = ("<s>", *(word if (word,) in table else "<unk>" for word in line.split()), "</s>")
        for end in range(2, len(words) + 1):
            yield 10 ** log10(words[max(end - order, 0) : end])


@pytest.mark.parametrize("smoothing", EXPORTABLE)
@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_a_file_scores_as_its_model(smoothing, order):
    model = NgramModel.fit(TRAIN, order, smoothing, "whitespace")
    text, expected = arpa(model), pytest.approx(model.evaluate(TEST).probabilities, rel=2e-5)
    loaded = NgramModel.load_arpa(text)
    assert list(textbook_scores(text, order, TEST)) == expected
    assert loaded.evaluate(TEST).probabilities == expected
    assert loaded.normalized and loaded.generate("w1", seed=0).startswith("w1 w")


@given(tiny_corpora, st.integers(1, 8), st.sampled_from(EXPORTABLE), st.integers(1, 3), st.integers(7, 40))
def test_pruned_models_sum_to_one(lines, order, smoothing, min_count, max_ngrams):
    pruned = NgramModel.fit(lines, order, smoothing, "whitespace").pruned(min_count, max_ngrams)
    text = arpa(pruned)
    assert sum(b"\t" in line for line in text.split(b"\n")) <= max_ngrams
    for model in (pruned, NgramModel.load_arpa(text)):
        corpus = Corpus.from_documents([*lines, "a z b a"], "whitespace").under(model.vocabulary)
        assert model.normalized
        assert all(weights.sum() == pytest.approx(1, abs=1e-4) for weights in model.distributions(corpus))


def test_pruning_keeps_what_matters():
    model = NgramModel.fit(["a b c"] * 5 + ["a b d", "e"], 3, tokenizer="whitespace")
    for pruned in (model.pruned(min_count=2), model.pruned(max_ngrams=15)):
        assert b"a b c" in arpa(pruned) and b"b d" not in arpa(pruned)


@pytest.mark.parametrize("tokenizer", ["word", "whitespace", "character"])
def test_markers_and_spaces_in_users_text_survive(tokenizer, tmp_path):
    lines = ["<s> a </s> <unk> <UNK>", r"\<s> \\<unk> \ <U+0020> \<U+0020> \end\ ", "é\t😀\n\0"]
    model = NgramModel.fit(lines, 3, tokenizer=tokenizer)
    model.save_arpa(tmp_path / "model.arpa.gz")
    loaded = NgramModel.load_arpa(tmp_path / "model.arpa.gz")
    assert (loaded.tokenizer, loaded.vocabulary.words) == (tokenizer, model.vocabulary.words)
    assert loaded.evaluate(lines).probabilities == pytest.approx(
        model.evaluate(lines).probabilities, rel=1e-5
    )


@pytest.mark.parametrize(
    "options", [{"smoothing": "laplace"}, {"smoothing": "backoff"}, {"boundaries": False}]
)
def test_what_is_no_back_off_model_is_refused_before_writing(options, tmp_path):
    with pytest.raises(lm.Refusal, match="ARPA files hold"):
        NgramModel.fit(TRAIN, 2, **options).save_arpa(tmp_path / "model.arpa")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "data",
    [
        SMALL.encode(),
        gzip.compress(SMALL.encode()),
        SMALL.replace("\n", "\r\n").lstrip().encode("utf-8-sig"),
        SMALL.encode("utf-16"),
        SMALL.replace("\n", "\r").encode(),
        SMALL.replace("\t", "  ").replace("\n", " \n\n").encode(),
        f"Written by some tool\n{SMALL}".replace("<unk>", "<UNK>").rstrip().encode(),
        SMALL.replace("-99", "-inf")
        .replace("2=2", "2=3")
        .replace("2-grams:", "2-grams:\n-1 </s> <s>")
        .encode(),
    ],
)
def test_files_as_tools_write_them(data):
    model = NgramModel.load_arpa(data)
    assert model.normalized
    expected = [0.5, 0.6, 0.9, 0.5, 0.6, 0.125 * 0.1, 0.2]
    assert model.evaluate(["a b", "a b z"]).probabilities == pytest.approx(expected, rel=1e-5)


def test_the_weight_of_a_childless_context_counts_and_is_checked():
    model = NgramModel.load_arpa(SMALL.replace("b\t0", "b\t0.301030").encode())
    assert dict(model.next("z b"))["a"] == pytest.approx(0.8)
    assert model.notes == ("The probabilities after “b” sum to 2, not 1.",)
    with pytest.raises(lm.Refusal, match="do not sum to 1"):
        _ = model.evaluate("a").perplexity


def test_mass_cannot_hide_in_rounding_error():
    text = "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n0 </s>\n-25 a\n-99 <s> 25\n"
    text += "\\2-grams:\n0 <s> </s>\n\\end\\"
    assert not NgramModel.load_arpa(text.encode()).normalized


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.301030", "nan", "Line 15 .* log probability"),
        ("-0.301030", "0.3", "Line 15 .* positive"),
        ("-0.301030", "-0,3", "Line 15 .* log probability"),
        ("-0.903090", "inf", "Line 16 .* 2 word"),
        ("-0.903090", "1e99", "absurdly large"),
        ("<s> a", "<s>", "Line 15 .* 2 word"),
        ("<s> a", "<s> q", "not among the 1-grams"),
        ("<s> a", "a b", "listed twice"),
        ("a b </s>", "b a </s>", "context that is not among the 2-grams"),
        ("\t<unk>", "\ta", "repeats an earlier"),
        ("</s>", "end", "no </s>"),
        ("2=2", "2=999999999999", "announces 999,999,999,999"),
        ("2=2", "2=1", "one more 2-gram"),
        ("ngram 1=5\n", "", "header needs"),
        ("\\end\\", "", "cut short"),
        ("\\data\\", "", "not an ARPA file"),
        ("<unk>", "café", "not UTF-8"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(lm.Refusal, match=message):
        NgramModel.load_arpa(SMALL.replace(old, new).encode("latin-1"))


def test_unreadable_and_oversized_files_are_refused(tmp_path):
    with pytest.raises(lm.Refusal, match="over 1 MiB"):
        NgramModel.load_arpa(gzip.compress(bytes(20 << 20), 1), max_bytes=1 << 20)
    with pytest.raises(lm.Refusal, match="damaged"):
        NgramModel.load_arpa(gzip.compress(SMALL.encode())[:-12])
    with pytest.raises(lm.Refusal, match="cannot be read"):
        NgramModel.load_arpa(tmp_path / "missing.arpa")


def test_fuzzed_files_load_or_are_refused():
    generator, loaded = random.Random(0), 0
    pieces = [
        b"",
        b"",
        b"\n",
        b" ",
        b"\t",
        b"-",
        b"0",
        b"9",
        b"e9",
        b".",
        b"\\",
        b"\xff",
        b"\0",
        b"<s>",
        b"</s>",
        b"a",
    ]
    for _ in range(2500):
        data = bytearray(SMALL.encode())
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(data))
            data[at : at + generator.choice([0, 1, 1, 4, 15])] = generator.choice(pieces)
        try:
            model = NgramModel.load_arpa(bytes(data))
        except lm.Refusal:
            continue
        loaded += 1
        assert all(map(math.isfinite, model.evaluate("a b z a").probabilities))
        assert not model.normalized or sum(p for _, p in model.next("a b", None)) == pytest.approx(
            1, abs=0.003
        )
    assert loaded > 100


@pytest.mark.parametrize("order", range(2, 7))
def test_kenlm_reads_our_files_and_we_read_its(order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    if not shutil.which("lmplz"):
        pytest.skip("lmplz is not on PATH")

    def assert_same_scores(model, path):
        peer = kenlm.Model(str(path))
        expected = [10 ** event[0] for line in TEST for event in peer.full_scores(line)]
        assert model.evaluate(TEST).probabilities == pytest.approx(expected, rel=1e-4)

    path, ours = tmp_path / "model.arpa", NgramModel.fit(TRAIN, order, tokenizer="whitespace")
    for model in (ours, ours.pruned(min_count=2), NgramModel.fit(TRAIN, order, "good-turing", "whitespace")):
        model.save_arpa(path)
        assert_same_scores(model, path)
    for pruning in ([], ["--prune", "0", "1"]):
        command = ["lmplz", "-o", str(order), "-S", "200M", "--discount_fallback", "--arpa", path, *pruning]
        subprocess.run(command, input="\n".join([*TRAIN, ""]).encode(), check=True, capture_output=True)
        assert NgramModel.load_arpa(path).normalized
        assert_same_scores(NgramModel.load_arpa(path), path)
