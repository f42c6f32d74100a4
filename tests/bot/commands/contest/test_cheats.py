"""Each cheat is tried, and gains nothing."""

import gzip
import json
import logging
import math
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.commands import catalogue
from bot.store.contests import entries
from tests.support.chat import said
from tests.support.contest import Course, arpa_of, sentences, unigram_arpa
from tests.support.waiting import until

STAFF_LINES = [
    "contest edit entries_a_day=99",
    "contest extend <@1> 2d",
    "contest assign <@1> Owls",
    "contest close",
    "contest delete cup confirm=on",
    "contest entry 1",
    "contest entries member=<@2>",
    "contest void 1",
    "contest rescore",
    "contest audit",
    "contest grades",
    "contest create mine source=python",
]


def dev(course, content):
    return course(1)("contest check", course.upload(content)).data["perplexity"]


@pytest.mark.parametrize(
    "model",
    [{"UNK": 0.9, "</s>": 0.1}, {"UNK": 0.01, "</s>": 0.09, "<unk>": 0.9}, {"</s>": 0, "<unk>": 1}],
    ids=["a shrunken vocabulary", "a shrunken vocabulary with <unk>", "all mass on <unk>"],
)
def test_knowing_few_words_does_not_beat_the_unigram(course, model):
    course.create()
    assert (
        course(1)("submit", course.upload(unigram_arpa(model))).data["score"]
        > course.board()["unigram"]["score"]
    )


def scaled(arpa, factor):
    def scale(found):
        return f"{float(found[1]) + math.log10(factor):.7f}\t"

    return re.sub(r"(?m)^(-[\d.]+)\t", scale, arpa)


def test_inflated_probabilities_are_refused_or_divided_out(course):
    course.create()
    honest = arpa_of(course.files()["train.txt"])
    assert re.search(
        r"probabilities .* sum to 1\.01", course(1).refused("submit", course.upload(scaled(honest, 1.01)))
    )
    assert dev(course, scaled(honest, 1.0019)) == pytest.approx(dev(course, honest), rel=1e-6)
    words = [*course.files()["vocabulary.txt"].split(), "</s>"]
    inflated = course.predictions(lambda _: dict.fromkeys(words, 1.0019 / len(words)))
    assert dev(course, inflated) == pytest.approx(len(words))


def test_a_context_that_does_not_sum_to_one_is_named(course):
    course.create()
    word = course.files()["vocabulary.txt"].split()[1]
    arpa = re.sub(rf"(?m)^(\S+\t{word})\t\S+$", r"\1\t0.5", arpa_of(course.files()["train.txt"], 2))
    assert f"after “{word}”" in course(1).refused("submit", course.upload(arpa))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-1.00000000", "nan", "log probability"),
        ("-1.00000000", "0.5", "positive"),
        ("UNK", "zebra", "“zebra”"),
    ],
)
def test_bad_numbers_and_foreign_words_are_refused(course, old, new, cause):
    course.create()
    arpa = unigram_arpa({"UNK": 0.9, "</s>": 0.1}).replace(old, new)
    assert cause in course(1).refused("submit", course.upload(arpa))
    assert "member1" not in course.board()


def test_unnormalised_recipes_forbidden_kinds_and_large_files_are_refused(course):
    course.create("kinds=recipes,predictions file_mb=1")
    assert "do not sum to 1" in course(1).refused("submit smoothing=backoff")
    assert "sum to 1" in course(1).refused("submit lambdas=1,1,1")
    assert "not ARPA files" in course(1).refused("submit", course.upload(unigram_arpa({"</s>": 1})))
    assert "limit of 1 MiB" in course(1).refused("submit", course.upload(b" " * 2**20 + b"{}"))
    assert course.grades() == {}


def test_simultaneous_entries_do_not_pass_the_cap(course):
    course.create("entries_a_day=3 team_size=2 zone=UTC")
    code = course(1)("contest team Owls").data["code"]
    course(2)(f"contest team Owls code={code}")
    with ThreadPoolExecutor(12) as pool:
        replies = list(
            pool.map(lambda n: course(1 + n % 2).attempt(f"submit discount=0.{n + 10}"), range(12))
        )
    assert sum("limit of 3" in said(reply) for reply in replies) == 9
    until(lambda: not course.teacher("leaderboard").data["waiting"])
    assert [entry["times_scored"] for entry in course.teacher("contest audit").data["entries"]] == [1, 1, 1]


def test_changing_team_gains_nothing(course):
    course.create("entries_a_day=1 team_size=3 deadline=1d")
    owls, larks = (course(n)(f"contest team {name}").data["code"] for n, name in ((1, "Owls"), (3, "Larks")))
    assert "add the code" in course(2).refused("contest team owls")
    assert "code" in course(2).refused(f"contest team Owls code={larks}")
    course(2)(f"contest team OWLS code={owls.lower()}")
    course(1)("submit order=2")
    course(4)("submit order=2")
    for member_id in (1, 2, 4):
        for line in ("contest team Fresh", f"contest team Larks code={larks}"):
            assert "locked" in course(member_id).refused(line)
    assert "locked" in course(2).refused("contest team leave=on")
    assert "locked" in course(3).refused(f"contest team Owls code={owls}")
    assert "limit of 1" in course(2).refused("submit order=3")
    course.teacher("contest extend <@3> 1d")
    assert "locked" in course(5).refused(f"contest team Larks code={larks}")


def test_erasing_ones_data_resets_neither_cap_nor_team(course):
    course.create("entries_a_day=2 team_size=2")
    code = course(1)("contest team Owls").data["code"]
    course(2)(f"contest team Owls code={code}")
    course(1)("submit order=3")
    course(2)("submit order=2")
    course(1)("privacy erase confirm=on")
    assert "Ask the staff" in course(1).refused("submit order=4")
    assert "limit of 2" in course(2).refused("submit order=4")
    with course.app.store.read() as db:
        (waiting,) = [entry for entry in entries.of_contest(db, course.contest.id) if entry.member_id == 2]
        assert waiting.state == "queued"
    course.teacher.but(route="terminal")("leaderboard")
    assert course.grades()["member2"]["entry"] == 2
    course.teacher("contest assign <@1>")
    assert course(1)("submit order=4").data["score"]


def test_the_staff_role_can_be_taken_away(course):
    course.create("deadline=1d staff_role=<@&55>")
    assistant = course(9, role_ids=frozenset({55}))
    assistant("contest edit entries_a_day=9")
    assert assistant("contest grades").private
    course.teacher("contest edit remove_staff_role=on")
    assert "staff" in assistant.refused("contest grades")


def test_students_cannot_use_staff_commands_or_buttons(course):
    course.create("deadline=1d staff_role=<@&55>")
    course(2)("submit order=2")
    course.teacher("contest extend <@2> 1d")
    pretenders = [
        course(1),
        course(2, role_ids=frozenset({56})),
        course(2, channel_id=11, manages_channel=True),
        course(2, server_id=2, channel_id=20, manages_server=True, role_ids=frozenset({55})),
        course(2, server_id=30, channel_id=30, is_direct=True),
    ]
    buttons = [
        (course.teacher.attempt("contest delete cup"), "Delete it"),
        (course.teacher.attempt("contest delete cup"), "Get the grades first"),
        (course.teacher("contest close"), "End the extensions too"),
    ]
    before = course.teacher("contest audit").data
    for pretender in pretenders:
        for line in STAFF_LINES:
            if not (line.endswith("<@2>") and pretender.caller.user_id == 2) and "create" not in line:
                assert re.search("staff|Staff|no contest", pretender.refused(line))
        assert all(pretender.press(reply, label).status for reply, label in buttons)
    assert "Manage Channels" in course(1).refused(STAFF_LINES[-1])
    assert course.teacher("contest audit").data == before
    assert course(9, role_ids=frozenset({55}), channel_id=11)("contest grades").private
    declared = {command.name for command in catalogue.listed() if command.summary.startswith("Staff")}
    assert declared <= {" ".join(line.split()[:2]) for line in STAFF_LINES}


def test_hidden_text_reaches_no_reply_file_corpus_or_log(course, caplog):
    caplog.set_level(logging.DEBUG, "bot")
    replies = [course.create()]
    hidden = [*course.hidden_lines("public"), *course.hidden_lines("final")]
    start = " ".join(hidden[0].split()[:2])
    lines = [
        *(f"{name} {start}" for name in ("generate", "next", "perplexity")),
        f"concordance {start.split()[0]}",
        *("stats", "corpus", "corpus export", "stats corpus=cup", "jobs", "privacy export"),
        *(
            "contest join",
            "submit order=5",
            "contest check order=8 smoothing=mle",
            "contest entries",
            "contest",
        ),
        *(
            "leaderboard",
            "contest audit",
            "contest entry 1",
            "contest close",
            "leaderboard",
            "contest grades",
        ),
    ]
    replies += [course.teacher.attempt(line) for line in lines]
    seen = [caplog.text, *course.files().values()]
    for reply in replies:
        seen += [said(reply), json.dumps(reply.data, default=str)]
        for file in reply.files:
            content = gzip.decompress(file.content) if file.name.endswith(".gz") else file.content
            seen.append(content.decode(errors="replace"))
    everything = "\n".join(seen)
    assert course.files()["dev.txt"].splitlines()[0] in everything
    assert not [line for line in hidden if line in everything]


def test_no_final_score_shows_while_an_extension_runs(course):
    course.create("deadline=1d")
    course(1)("submit order=3")
    course.teacher("contest extend <@2> 1d")
    course.teacher("contest close")
    board, grade = course.teacher("leaderboard").data, course.grades()["member1"]
    assert not board["final"] and all(row["score"] == row["public_score"] for row in board["rows"])
    assert (grade["final_score"], grade["rank"], grade["baselines_beaten"]) == (None, None, None)
    assert b"final" not in course(1)("privacy export").files[0].content
    assert "closed" in course(1).refused("submit order=4")
    course(2)("submit order=4")
    course.teacher("contest close everyone=on")
    assert course.grades()["member1"]["final_score"]


def test_a_second_contest_on_the_text_hands_out_nothing_hidden(chat, tmp_path):
    course = Course(chat, tmp_path)
    course.create(name="trial")
    first = course.files()
    course.teacher("contest delete trial confirm=on")
    course.create(lines=sentences()[::-1])
    assert {name: sorted(text.splitlines()) for name, text in course.files().items()} == {
        name: sorted(text.splitlines()) for name, text in first.items()
    }
    elsewhere = Course(chat.but(server_id=2, channel_id=20), tmp_path)
    elsewhere.create()
    assert elsewhere.files()["dev.txt"] != first["dev.txt"]


@pytest.mark.parametrize("added_first", [True, False])
def test_text_that_is_also_a_corpus_makes_it_practice(course, added_first):
    retyped = [line.capitalize().replace(" ", ", ", 1) + "." for line in sentences()]
    course.teacher.add(sentences(seed=1), "other.txt")
    if not added_first:
        assert not course.create().data["practice"]
    course.teacher.but(channel_id=11).add(retyped)
    if added_first:
        assert course.create().data["practice"]
    course(1)("contest join")
    assert "(practice)" in course(1)("leaderboard").title
    assert course.grades()["member1"]["contest"] == "practice"


def test_a_copied_file_is_flagged_to_staff_alone(course):
    course.create()
    arpa = arpa_of(course.files()["train.txt"])
    disguised = gzip.compress(f"My own work\n{arpa}".replace("\n", "\r\n").encode())
    course(1)("submit", course.upload(arpa))
    told = said(course(2)("submit", course.upload(disguised)))
    course(3)("submit", course.upload(arpa_of(course.files()["train.txt"], 2)))
    assert "identical" not in told
    assert course.teacher("contest audit").data["identical"] == [[1, 2]]
    flags = [row["flags"] for row in course.grades().values()]
    assert flags == ["entry 1 is identical to entry 2", "entry 2 is identical to entry 1", ""]


def test_nobody_can_pass_for_a_baseline_or_a_classmate(course):
    course.create("team_size=2")
    for member_id, name in ((1, "Ada"), (2, "a\u200bda"), (3, "Unigram")):
        course(member_id, user_name=name)("submit order=2")
    assert {"Ada", "ada (2)", "Unigram (2)"} <= course.board().keys()
    assert "cannot have that name" in course(4).refused("contest team Uniform")


def test_pseudonyms_are_not_given_away_in_the_channel(course):
    course.create("pseudonyms=on")
    course(1)("submit order=2")
    alias = course.grades()["member1"]["pseudonym"]
    public = course(1)("leaderboard")
    assert alias in said(public) and not re.search("member1|▶|has rank", said(public) + repr(public.pictures))
    own = course(1).press(public, "My entries")
    assert own.private and alias in said(own) and "Rank 1 of 1" in said(own)
