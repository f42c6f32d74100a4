import pytest

from bot.contests import dataset, scoring
from bot.contests.schedule import DAY
from bot.contests.times import written
from lm.errors import Refusal
from tests.support.chat import said


def final_entries(student):
    return [entry["entry"] for entry in student("contest entries").data["entries"] if entry["final_entry"]]


@pytest.mark.parametrize(
    ("team", "team_picks", "final"), [("none", False, 2), ("Owls", False, 2), ("Owls", True, 3)]
)
def test_a_moved_students_pick_gives_way_only_to_the_new_teams(course, team, team_picks, final):
    course.create("team_size=2")
    course(1)("submit order=3")
    course(1)("submit order=1")
    course(1)("contest pick 2")
    course(2)("contest team Owls")
    course(2)("submit order=2")
    if team_picks:
        course(2)("contest pick 3")
    course.teacher(f"contest assign <@1> {team}")
    assert final_entries(course(1)) == [final]


def test_quoted_names_find_the_team_and_the_contest(course):
    course.create("team_size=2", name="Week 3")
    course(1)("contest team Night Owls")
    assert course.teacher('contest assign <@2> "Night Owls"').data == {"team": "Night Owls", "members": 2}
    assert course.teacher('contest delete "Week 3" confirm=on').data == {"deleted": "Week 3"}


def test_a_team_sees_why_an_old_entry_was_voided(course):
    course.create("entries_a_day=20")
    for number in range(17):
        course(1)(f"submit order=1 k={number + 1}")
    course.teacher("contest void 1 copied from a friend")
    assert "Entry 1: Voided by the staff: copied from a friend" in said(course(1)("contest entries"))


def test_an_extension_counts_from_the_deadline(course, clock):
    course.create("deadline=2d")
    deadline = course.contest.deadline
    assert "not after the deadline" in course.teacher.refused(f"contest extend <@1> <t:{deadline - DAY:.0f}>")
    clock.go_to(deadline + DAY)
    assert course.teacher("contest extend <@1> 2d").data["deadline"] == written(deadline + 2 * DAY, "")
    refusal = course.teacher.refused("contest extend <@2> 1h")
    assert "has passed" in refusal and "from the deadline" in refusal


def test_a_rescore_that_finds_an_entry_invalid_is_logged(course, monkeypatch):
    def refuse(scorer, submission):
        raise Refusal("It is too odd.")

    course.create()
    score = course(1)("submit order=2").data["score"]
    monkeypatch.setattr(scoring.Scorer, "score", refuse)
    course.teacher.but(route="terminal")("contest rescore 1")
    last = course.teacher("contest audit").data["log"][-1]
    assert last["action"] == "found entry 1 invalid on rescoring, and kept its old scores"
    assert last["detail"] == "It is too odd." and course.board()["member1"]["score"] == score


def test_a_typed_create_spells_out_its_button(course):
    reply = course.teacher.but(route="message")("contest create cup source=python")
    assert not reply.buttons and "!contest data contest=cup" in said(reply)


def test_staff_see_the_staff_role(course):
    assert "Staff role: role 55" in said(course.create("staff_role=<@&55>"))
    assert "Staff role: role 56" in said(course.teacher("contest edit staff_role=<@&56>"))
    assert "Name what to change" in course.teacher.refused("contest edit remove_staff_role=off")
    assert "Staff role: none" in said(course.teacher("contest edit remove_staff_role=on"))


def test_text_in_an_unknown_format_is_not_misread_and_costs_no_entry(course, monkeypatch):
    course.create()
    monkeypatch.setattr(dataset, "FORMAT", dataset.FORMAT + 1)
    with pytest.raises(ValueError, match="format 1"):
        course.hidden("dev")
    assert course(1).attempt("submit order=2").data["state"] == "failed"
    monkeypatch.setattr(dataset, "FORMAT", dataset.FORMAT - 1)
    course.teacher.but(route="terminal")("contest rescore 1")
    assert final_entries(course(1)) == [1]
