"""Hidden text that students could reach through a corpus or another contest."""

import pytest

from tests.support.contest import sentences


def essays(course, count):
    """From 200 titles on, whole titles are kept together, so fewer essays are split another way."""
    rows = [f"essay {number // 6},{line}" for number, line in enumerate(sentences()[: 6 * count])]
    return course.upload("\n".join(["title,text", *rows]), "essays.csv")


def test_a_corpus_added_just_before_closing_makes_it_practice(course):
    course.create()
    course(1)("contest join")
    course.teacher.add(sentences())
    course.teacher("contest close")
    assert course.grades()["member1"]["contest"] == "practice"


@pytest.mark.parametrize(("seconds_after", "expected"), [(-30, "practice"), (30, "graded")])
def test_only_a_corpus_from_before_the_end_counts(course, seconds_after, expected):
    course.create()
    course(1)("contest join")
    course.teacher("contest close")
    course.teacher.add(sentences())
    with course.app.store.write() as db:
        db.execute("UPDATE sources SET created_at = unixepoch() + ?", (seconds_after,))
    assert course.grades()["member1"]["contest"] == expected


def test_one_contest_does_not_hand_out_the_hidden_text_of_another(course):
    assert course.teacher("contest create trial", essays(course, 150)).data["split_by"] == "document"
    assert "still running" in course.teacher.refused("contest create real", essays(course, 200))
    course.teacher("contest close")
    created = course.teacher("contest create real", essays(course, 200)).data
    assert (created["split_by"], created["practice"]) == ("work", True)


def test_a_second_contest_on_the_same_text_is_graded(course):
    course.create(name="trial")
    assert not course.create().data["practice"]
