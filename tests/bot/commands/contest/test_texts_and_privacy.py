import json

import pytest

from bot.commands.families.contest import upkeep
from bot.contests import entering
from bot.contests.schedule import DAY
from bot.store.contests import contests
from tests.support.chat import said
from tests.support.contest import arpa_of, sentences
from tests.support.exports import exported_message, exporter_json


def test_a_library_corpus_makes_a_practice_contest(course):
    assert "Practice only" in said(course.teacher("contest create warm up source=python"))
    assert course(1)("leaderboard").title == "warm up (practice): leaderboard"


def export():
    lines = [f"{line} mail me at owl@example.org" for line in sentences()]
    return exporter_json([exported_message(n, line, 1000 + n % 3) for n, line in enumerate(lines)])


def test_messages_make_no_contest_without_the_operators_setting(course):
    attached = course.upload("\n".join(sentences()), from_message=True)
    for upload in (attached, course.upload(export(), "export.json")):
        assert "CHATTERGRAM_LEARN_FROM_MESSAGES" in course.teacher.refused("contest create cup", upload)
    assert "no contest" in course.teacher.refused("contest")


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])
def test_a_contest_on_messages_is_practice_and_honours_their_authors(course):
    course(1002)("privacy optout")
    assert course.teacher("contest create cup", course.upload(export(), "export.json")).data["practice"]
    train = course.files()["train.txt"]
    assert "example.org" not in train and any(line in train for line in sentences()[::3])
    assert not [line for line in sentences()[2::3] if line in train]
    course(1)("submit order=2")
    course(1000)("privacy erase confirm=on")
    assert "withdrawn" in course(1).refused("contest data") and "withdrawn" in course.teacher.refused(
        "contest edit deadline=1d"
    )
    assert course.grades()["member1"]["rank"] == 1
    posted = course.upload("\n".join(sentences()), from_message=True)
    assert course.teacher.but(route="message")("contest create seen", posted).data["practice"]


def test_export_and_erasure_cover_all_that_is_stored(course):
    course.create("deadline=1d")
    student = course(812345678901234567, user_name="Quillon")
    student("contest join S-77341")
    student(
        "submit", course.upload("# by Quillon\n" + arpa_of(course.files()["train.txt"], 2), "quillon.arpa")
    )
    course.teacher("contest extend <@812345678901234567> 1d")
    course.teacher("contest void 1 Quillon copied")
    exported = b"".join(file.content for file in student("privacy export").files)
    assert all(part in exported for part in (b"S-77341", b"quillon.arpa", b"gave an extension"))
    student("privacy erase confirm=on")
    with course.app.store.read() as db:
        tables = [
            row[0]
            for row in db.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'contest%'"
            )
        ]
        left = repr([db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]).lower()
    assert len(tables) > 5 and not [
        part for part in ("quillon", "77341", "812345678901234567") if part in left
    ]
    assert course.grades() == {} and "voided entry 1" in json.dumps(course.teacher("contest audit").data)


def test_files_and_then_the_contest_expire(course, clock, monkeypatch):
    course.create("deadline=1d")
    monkeypatch.setattr(entering, "FILE_BYTES_KEPT", 1)
    for order in (1, 2):
        course(1)("submit", course.upload(arpa_of(course.files()["train.txt"], order)))
    assert [len(course.teacher(f"contest entry {number}").files) for number in (1, 2)] == [0, 1]
    for days, files, kept in ((30, 1, 1), (2, 0, 1), (150, 0, 0)):
        clock.advance(days * DAY)
        upkeep.expire_contests(course.app)
        with course.app.store.read() as db:
            assert (db.execute("SELECT count(*) FROM contest_files").get, len(contests.every(db))) == (
                files,
                kept,
            )


def test_a_name_that_is_a_blocked_word_is_masked_on_the_board_but_not_for_staff(course):
    course.create()
    course.teacher("settings block baker")
    course(1, user_name="Ann Baker")("submit order=2")
    assert "Ann ▇▇▇▇▇" in course.board()
    assert "Ann Baker" in course.grades()
    assert course.teacher("contest entry 1").data["sender"] == "Ann Baker"
    assert course.teacher("contest audit").data["entries"][0]["sender"] == "Ann Baker"


@pytest.mark.parametrize("as_source", [False, True])
def test_a_contest_on_a_table_with_author_ids_honours_its_authors(course, as_source):
    first = 812345678901234560
    rows = [f"{first + n % 3},{line}" for n, line in enumerate(sentences())]
    table = course.upload("\n".join(["user_id,text", *rows]), "posts.csv")
    course(first + 2)("privacy optout")
    if as_source:
        course.teacher("corpus add posts", table)
        course.teacher("contest create cup source=posts")
    else:
        course.teacher("contest create cup", table)
    train = course.files()["train.txt"]
    course(first)("privacy erase confirm=on")
    assert "withdrawn" in course(1).refused("contest data")
    assert [any(line in train for line in sentences()[n::3]) for n in range(3)] == [True, True, False]
