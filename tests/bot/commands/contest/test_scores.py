import gzip
import json
import math
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from bot.contests.scoring import FLOOR
from tests.support.chat import said
from tests.support.contest import arpa_of, unigram_arpa


def perplexity(probabilities, outcomes):
    floored = [(1 - FLOOR) * p + FLOOR / outcomes for p in probabilities]
    return math.exp(-sum(map(math.log, floored)) / len(floored))


def by_the_arpa_rule(arpa, lines):
    """The format's own definition: use the n-gram if it is listed, else back off."""
    table = {}
    for fields in (line.split("\t") for line in arpa.splitlines() if "\t" in line):
        table[tuple(fields[1].split())] = float(fields[0]), float(fields[2]) if fields[2:] else 0

    def log_probability(ngram):
        if ngram in table:
            return table[ngram][0]
        return table.get(ngram[:-1], (0, 0))[1] + log_probability(ngram[1:])

    sentences = [("<s>", *line.split(), "</s>") for line in lines]
    return [10 ** log_probability(words[: end + 1]) for words in sentences for end in range(1, len(words))]


def final_score(course, content, board="models"):
    course(1)("submit", course.upload(content))
    course.teacher("contest close")
    return course.board(f"board={board}")["member1"]["score"]


def test_baselines_are_what_the_textbook_says(course):
    course.create()
    files = course.files()
    outcomes = len(files["vocabulary.txt"].split()) + 1
    train = [["<s>", *line.split(), "</s>"] for line in files["train.txt"].splitlines()]
    test = [["<s>", *line.split(), "</s>"] for line in course.hidden_lines("final")]
    words = Counter(word for line in train for word in line[1:])
    contexts = Counter(word for line in train for word in line[:-1])
    pairs = Counter(pair for line in train for pair in zip(line, line[1:], strict=False))  # noqa: RUF007
    events = [(line[index - 1], line[index]) for line in test for index in range(1, len(line))]
    assert all(row["baseline"] and row["rank"] is None for row in course.board().values())
    course.teacher("contest close")
    scores = {name: row["score"] for name, row in course.board().items()}
    assert list(scores) == ["Kneser-Ney trigram", "add-one bigram", "unigram", "uniform"]
    assert scores["uniform"] == pytest.approx(outcomes)
    assert scores["unigram"] == pytest.approx(
        perplexity([words[w] / words.total() for _, w in events], outcomes)
    )
    add_one = [(pairs[pair] + 1) / (contexts[pair[0]] + outcomes + 1) for pair in events]  # With <unk>.
    assert scores["add-one bigram"] == pytest.approx(perplexity(add_one, outcomes))


@pytest.mark.parametrize("order", [1, 2, 4])
def test_an_arpa_entry_scores_by_the_formats_rule_and_as_its_recipe(course, order):
    course.create()
    files = course.files()
    arpa = arpa_of(files["train.txt"], order)
    course(2)(f"submit order={order}")
    expected = perplexity(
        by_the_arpa_rule(arpa, course.hidden_lines("final")), course.contest.sizes["vocabulary"] + 1
    )
    assert final_score(course, gzip.compress(arpa.encode())) == pytest.approx(expected, rel=1e-5)
    assert course.board()["member2"]["score"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("options", ["-o 3", "-o 5 --prune 0 0 1"])
def test_a_file_from_lmplz_scores_as_in_kenlm(course, tmp_path, options):
    kenlm = pytest.importorskip("kenlm")
    if not shutil.which("lmplz"):
        pytest.skip("lmplz is not on PATH")
    course.create("vocabulary=90")
    path = tmp_path / "model.arpa"
    command = ["lmplz", "-S", "100M", "--discount_fallback", "--arpa", path, *options.split()]
    subprocess.run(command, input=course.files()["train.txt"].encode(), check=True, capture_output=True)
    peer = kenlm.Model(str(path))
    events = [10 ** event[0] for line in course.hidden_lines("final") for event in peer.full_scores(line)]
    assert final_score(course, path.read_bytes()) == pytest.approx(perplexity(events, 91), rel=1e-6)


def test_omitted_words_share_the_unknown_mass(course):
    course.create()
    _, known, *omitted = course.files()["vocabulary.txt"].split()
    events = [word for line in course.hidden_lines("final") for word in [*line.split(), "</s>"]]
    given = {known: 0.2, "</s>": 0.1}
    expected = perplexity([given.get(word, 0.7 / (len(omitted) + 1)) for word in events], len(omitted) + 3)
    assert final_score(course, unigram_arpa(given | {"<unk>": 0.7})) == pytest.approx(expected, rel=1e-6)


def test_predictions_spread_the_remainder_evenly(course):
    course.create()
    words = course.files()["vocabulary.txt"].split()
    given = dict.fromkeys([*words[1:40], "</s>"], 0.02)
    part = course.hidden("final", "predictions")
    answers = part.corpus.vocabulary.decode(part.answers.tolist())
    expected = perplexity([given.get(word, 0.2 / (len(words) - 39)) for word in answers], len(words) + 1)
    assert final_score(course, course.predictions(lambda prefix: given), "predictions") == pytest.approx(
        expected
    )
    assert "member1" not in course.board("board=models")


def test_predictions_as_people_save_them(course):
    course.create()
    word = course.files()["vocabulary.txt"].split()[1]
    lines = course.predictions(lambda prefix: {word: 0.25, "</s>": 0.125})
    records = [json.loads(line) for line in lines.splitlines()]
    rows = [(str(r["id"]), word, str(p)) for r in records for word, p in r["words"].items()]
    forms = [
        lines.replace("\n", "\r\n\r\n").encode("utf-16"),
        gzip.compress(lines.encode("utf-8-sig")),
        json.dumps(records, indent=2),
        json.dumps([{"ID": str(r["id"]), "Words": list(r["words"].items())} for r in records]),
        "id,word,probability\n" + "\n".join(map(",".join, reversed(rows))),
        "My run\n\nID;Word;Probability\n" + "\n;;\n".join(";".join(row).replace(".", ",") for row in rows),
        "\n".join(map("\t".join, rows)),
        ",prob,word,id\n" + "\n".join(",".join(["7", *reversed(row)]) for row in rows),
        lines.replace("0.25", '"0.25"'),
    ]
    scores = {course(1)("contest check", course.upload(form)).data["perplexity"] for form in [lines, *forms]}
    assert len(scores) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.rsplit("\n", 1)[0], "no prediction for id"),
        (lambda text: text + "\n" + text.split("\n")[0], "Id 1 comes twice"),
        (lambda text: text + '\n{"id": 99999, "words": {}}', "“99999” is not an id"),
        (lambda text: text.replace("UNK", "zebra"), "“zebra”, which is not in vocabulary.txt"),
        (lambda text: text.replace("UNK", "<unk>"), "“<unk>”, which is not"),
        (lambda text: text.replace("UNK", r"\ud800\u0000"), r"“\ud800\x00”"),
        (lambda text: text.replace("0.5", "NaN"), "probability nan"),
        (lambda text: text.replace("0.5", "-0.7"), "not a logarithm"),
        (lambda text: text.replace("0.5", "true"), "probability True"),
        (lambda text: text.replace("0.5", '0.5, "UNK": 0.5'), "lists “UNK” twice"),
        (lambda text: text.replace("0.5", '0.5, "</s>": 0.6'), "sum to 1.1"),
        (lambda text: text[:-9], "is not a prediction"),
        (lambda text: "[" * 9 + '{"id":' * 99_999, "Line 1 is not a prediction"),
        (lambda text: "id,word,probability\n1,,,0.5", "should have 3 columns"),
        (lambda text: "Dear teacher", "neither an ARPA model"),
        (lambda text: "", "neither an ARPA model"),
    ],
)
def test_bad_predictions_name_their_fault_and_cost_nothing(course, change, cause):
    course.create("entries_a_day=1")
    assert cause in course(1).refused(
        "submit", course.upload(change(course.predictions(lambda _: {"UNK": 0.5})))
    )
    assert course(1)("submit order=2").data["score"]


def test_the_starter_script_makes_two_valid_entries(course, tmp_path):
    course.create()
    for name, text in course.files().items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-I", "-S", tmp_path / "starter.py"], check=True, capture_output=True)
    for name, board in (("entry.arpa.gz", "models"), ("predictions.jsonl", "predictions")):
        score = course(1)("submit", course.upload((tmp_path / name).read_bytes(), name)).data["score"]
        assert score < course.board(f"board={board}")["unigram"]["score"]


def test_a_dev_check_is_free_and_agrees_with_the_entry(course):
    course.create("entries_a_day=1")
    checks = [course(1)(f"contest check order={order} smoothing=mle") for order in (1, 2, 3)]
    assert "Only the floor saves" in said(checks[2]) and math.isfinite(checks[2].data["perplexity"])
    assert course.grades() == {}
    entered = course(1).press(checks[1], "Submit it")
    assert entered.data["dev_perplexity"] == pytest.approx(checks[1].data["perplexity"])


@pytest.mark.parametrize(
    "recipe",
    [
        "smoothing=good-turing",
        "lambdas=0.1,0.3,0.6",
        "smoothing=interpolation",
        "k=0.01",
        "order=8 smoothing=witten-bell",
    ],
)
def test_every_kind_of_recipe_is_scored(course, recipe):
    course.create()
    assert course(1)(f"submit {recipe}").data["score"] < course.board()["unigram"]["score"]


def test_the_public_score_moves_only_on_a_real_gain(course):
    course.create()
    student = course(1)
    weak, good = student("submit order=1").data, student("submit order=3 discount=0.75").data
    probes = [student(f"submit order=3 discount={discount}").data for discount in (0.749, 0.751)]
    assert good["score"] < weak["score"] and good["score"] == float(f"{good['score']:.4g}")
    assert [(probe["score"], probe["real_gain"]) for probe in probes] == [(good["score"], False)] * 2
    assert [entry["public"] for entry in student("contest entries").data["entries"]][2:] == [None, None]


def test_final_scores_use_the_pick_and_mark_ties(course):
    course.create()
    for member_id, recipe in {1: "discount=0.75", 2: "discount=0.7501", 3: "order=2", 4: "order=1"}.items():
        course(member_id)(f"submit {recipe}")
    course(4)("submit order=3")
    course(4)("contest pick 4")
    assert "no valid entry 1" in course(4).refused("contest pick 1")
    course.teacher("contest close")
    board = course.board()
    places = [(board[f"member{n}"]["rank"], board[f"member{n}"]["tied"]) for n in (1, 2, 3, 4)]
    assert places == [(1, True), (1, True), (3, False), (4, False)]
    assert "closed" in course(4).refused("contest pick 5")
    grades = course.grades()
    assert (grades["member4"]["entry"], grades["member3"]["baselines_beaten"]) == (4, 3)
