import csv
import hashlib
import io
import time

import pytest

from bot.commands.classroom import ClassroomHolder
from bot.commands.families.contest import marking, submitting, upkeep
from bot.commands.families.contest.clock import Clock
from bot.contests import scoring
from bot.contests.schedule import DAY, HOUR
from bot.jobs.executor import WorkerDied
from bot.store.contests import entries
from lm.errors import Refusal
from tests.support.chat import said
from tests.support.contest import unigram_arpa
from tests.support.waiting import until


class Discord:
    """The outbox and the classroom."""

    def __init__(self, app):
        app.outbox = app.service(ClassroomHolder).classroom = self
        self.posts, self.connected = [], True

    def post(self, place_id, reply):
        self.posts.append((place_id, reply))
        return len(self.posts)

    tell = post

    def is_connected(self):
        return self.connected


def settled(course):
    until(lambda: not course.teacher("leaderboard").data["waiting"])


def test_the_time_of_the_message_decides(course, clock):
    course.create("start=1h deadline=2h")
    assert all("starts at" in course(1).refused(line) for line in ("submit order=2", "contest data"))
    course(1)("contest join")
    deadline = course.contest.deadline
    clock.go_to(deadline + 20)
    assert "closed" in course(1, sent_at=deadline + 0.001).refused("submit order=2")
    assert "closed" in course(2).refused("contest join")
    assert course(1, sent_at=deadline)("submit order=2").data["state"] == "scored"


def test_the_cap_renews_at_the_contests_midnight_and_repeats_are_free(course, clock):
    course.create("entries_a_day=1 zone=Asia/Kolkata")
    clock.go_to((time.time() // DAY + 1) * DAY + 18.5 * HOUR - 60)
    first = course(1)("submit order=2").data
    assert first["sha256"] == hashlib.sha256(b"order=2 smoothing=kneser-ney").hexdigest()
    assert course(1)("submit smoothing=kn order=2").data == first
    assert "00:00:00+05:30" in course(1).refused("submit order=3")
    clock.advance(61)
    assert course(1)("submit order=3").data["entry"] == 2


def test_an_outage_in_the_last_hour_gives_the_time_back(course, clock):
    course.create("deadline=3h")
    course.teacher("contest extend <@2> 1d")
    discord, deadline = Discord(course.app), course.contest.deadline

    def run_until(moment):
        while time.time() < moment:
            clock.advance(min(10, moment - time.time()))
            upkeep.keep_contest_time(course.app)

    upkeep.keep_contest_time(course.app)
    clock.go_to(deadline - HOUR - 30)  # This outage is too early to count.
    run_until(deadline - 3500)
    assert course.contest.deadline == deadline
    discord.connected = False
    run_until(deadline - 3200)
    discord.connected = True
    upkeep.keep_contest_time(course.app)
    assert course.contest.deadline == pytest.approx(deadline + 300, abs=2)
    assert course.contest.last_extension == deadline + DAY
    assert "after an outage of 5 min" in said(course.teacher("contest audit"))


def test_an_outage_across_the_deadline_reopens_before_any_final_score_shows(course, clock):
    course.create("deadline=10m")
    course.app.service(Clock).beat()
    clock.advance(5 * HOUR)
    assert not course.teacher.but(route="terminal")("leaderboard").data["final"]
    assert course(1)("leaderboard").data["state"] == "open"
    assert course.contest.deadline == pytest.approx(time.time() + 600, abs=5)
    course(1)("submit order=2")
    course.teacher("contest close")
    clock.advance(HOUR)
    course.app.service(Clock).beat()
    assert course(1)("leaderboard").data["final"]


def test_each_announcement_is_made_once(course, clock):
    course.create("start=1h deadline=3d")
    course(1)("contest join")
    course.teacher("contest extend <@1> 1d")
    discord = Discord(course.app)
    for hours in (0, 2, 1, 50, 18.5, 1, 1, 24, 24):
        clock.advance(hours * HOUR)
        upkeep.announce_contests(course.app)
        upkeep.announce_contests(course.app)
    titles = ["cup", "cup: the last day", "cup: the last hour", "cup: closed", "cup: final scores"]
    assert [(place, reply.title) for place, reply in discord.posts] == [(10, title) for title in titles]
    assert "hidden again" in said(course.teacher("contest edit deadline=2d"))
    upkeep.announce_contests(course.app)
    assert discord.posts[-1][1].title == "cup: new deadline" and not course(1)("leaderboard").data["final"]
    assert "reopened" in said(course.teacher("contest audit"))


def test_voiding_and_rescoring_are_logged(course):
    course.create()
    weak, good = (course(1)(f"submit order={order}").data["score"] for order in (1, 3))
    course.teacher("contest void 2 copied")
    assert course.board()["member1"]["score"] == weak and "copied" in said(course(1)("contest entries"))
    assert "voided" in said(course(1)("submit order=3"))
    assert "no valid entry" in course(1).refused("contest pick 2")
    course.teacher("contest void 2 undo=on")
    course.teacher("contest rescore")
    assert course.board()["member1"]["score"] == good
    upkeep.score_waiting_entries(course.app)
    settled(course)
    audit = course.teacher("contest audit").data
    assert course.board()["member1"]["score"] == good
    assert [entry["times_scored"] for entry in audit["entries"]] == [2, 2]
    assert [(record["by"], record["action"]) for record in audit["log"][1:]] == [
        ("mod", action) for action in ("voided entry 2", "restored entry 2", "rescored every entry")
    ]


def test_staff_can_merge_a_lone_student_into_a_locked_team(course):
    course.create("team_size=2")
    course(1)("contest team Owls")
    course(1)("submit order=2")
    better = course(2)("submit order=3").data["score"]
    course.teacher("contest assign <@2> owls")
    assert {name: row["score"] for name, row in course.board().items() if row["rank"]} == {"Owls": better}


def test_an_entry_outlives_a_cluster_that_is_down_but_cannot_hold_up_the_end(course, monkeypatch):
    course.create()

    def failing(error):
        def work(task, progress):
            raise error

        return work

    with monkeypatch.context() as patch:
        patch.setattr(scoring, "score", failing(Refusal("The cluster does not answer.")))
        assert "will be scored" in said(course(1)("submit order=2"))
        patch.setattr(scoring, "score", failing(WorkerDied()))
        assert "failed to score" in course(2).refused("submit order=2")
    assert course.teacher("contest close").data["state"] == "closed"
    upkeep.score_waiting_entries(course.app)
    settled(course)
    assert course.grades()["member1"]["rank"] == 1
    assert course.grades()["member2"]["flags"] == "entry 2 was not scored"
    course.teacher.but(route="terminal")("contest rescore 2")
    assert course.grades()["member2"]["rank"] == 1


def test_a_student_who_got_only_a_receipt_hears_that_the_entry_is_invalid(course, monkeypatch):
    course.create()
    discord, bad = Discord(course.app), unigram_arpa({"</s>": 0.5})
    course(1).refused("submit", course.upload(bad))
    with monkeypatch.context() as patch:
        patch.setattr(submitting, "WAITING_COMMANDS", 0)
        with course.app.store.writing:  # Keeps the job from starting before the receipt is written.
            receipts = [course(2)("submit", course.upload(bad)), course(3)("submit order=2")]
    assert all("waiting to be scored" in said(receipt) for receipt in receipts)
    settled(course)
    upkeep.tell_of_invalid_entries(course.app)
    upkeep.tell_of_invalid_entries(course.app)
    assert [(member_id, "sum to 0.5" in said(reply)) for member_id, reply in discord.posts] == [(2, True)]


def test_a_job_that_runs_twice_scores_once(course):
    course.create()
    course(1)("submit order=2")
    with course.app.store.read() as db:
        entry = entries.numbered(db, course.contest.id, 1)
    marking.enqueue(course.app, course.contest, entry.id, attended=True).ended.wait()
    assert course.teacher("contest audit").data["entries"][0]["times_scored"] == 1


def test_grades_are_safe_in_a_spreadsheet(course):
    course.create("deadline=1d zone=Asia/Tokyo")
    students = {
        812345678901234567: ("=HYPERLINK(1)", "00123"),
        2: ('@Zoë, "Z";+1', "12345678901234567890"),
        3: ("-", "20271234"),
        4: ("李", "20271234"),
    }
    for member_id, (name, student_id) in students.items():
        course(member_id, user_name=name)(f"contest join {student_id}")
    course(4, user_name="李")("submit order=3")
    course.teacher("contest close")
    (file,) = course.teacher("contest grades").files
    rows = list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"))))
    assert file.name == "cup-grades.csv" and file.content.startswith(b"\xef\xbb\xbf")
    assert [(row["name"], row["student_id"], row["discord_id"]) for row in rows] == [
        ("'-", "20271234", "3"),
        ("'=HYPERLINK(1)", "'00123", "'812345678901234567"),
        ("'@Zoë, \"Z\";'+1", "'12345678901234567890", "2"),
        ("李", "20271234", "4"),
    ]
    assert [rows[0][column] for column in ("entry", "final_score", "rank", "baselines_beaten")] == [
        "",
        "",
        "",
        "0",
    ]
    assert [rows[3][column] for column in ("entry", "rank", "baselines_beaten")] == ["1", "1", "3"]
    assert rows[3]["time"].endswith("+09:00") and rows[3]["flags"] == "another student gave the same id"


def test_the_board_is_paged_and_names_the_callers_rank(course):
    course.create()
    for member_id in range(1, 18):
        course(member_id)(f"submit order={1 if member_id == 17 else 3} discount=0.{member_id + 20}")
    first = course(17)("leaderboard")
    assert "member17 has rank 17 of 17" in said(first) and "Page 1 of 2" in first.footer
    second = course(17).press(first, "Next")
    assert second.replace and "▶17" in said(second) and not first.replace
    scores = [row["score"] for row in first.data["rows"]]
    assert len(scores) == 21 and scores == sorted(scores)
    assert first.pictures[0].draw().startswith(b"\x89PNG")


def test_which_contest_a_command_means(course):
    assert "no contest" in course(1).refused("submit order=2")
    course.create(name="one")
    course(1)("contest join")
    direct = course(1, server_id=30, channel_id=30, is_direct=True)
    assert direct("submit order=2").title == "one: entry 1"
    assert "contest join" in course(2, server_id=31, channel_id=31, is_direct=True).refused("submit order=2")
    assert "no contest" in course(2, channel_id=11).refused("leaderboard contest=one")
    assert course(1, channel_id=11)("leaderboard").private
    course.create(name="two")
    assert "one, two" in course(1).refused("submit order=3") and "one, two" in course.teacher.refused(
        "contest close"
    )
    course(1)("submit order=3 contest=TWO")
    course.teacher("contest close contest=one")
    assert direct("submit order=4").title == "two: entry 2"
    assert direct("leaderboard contest=one").data["final"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("contest create cup source=python", "has a contest of that name"),
        ("contest create new", "needs one text"),
        ('contest create new source=python deadline="2001-01-01 10:00 UTC"', "has passed"),
        ("contest create new source=python start=2d deadline=1d", "after the start"),
        ("contest create new source=python kinds=gru", "any of recipe"),
        ("contest edit staff_role=<@&1>", "@everyone"),
        ("contest edit", "Name what to change"),
        ("contest extend <@1> 2d", "no deadline"),
        ("contest void 9", "no entry 9"),
        ("contest team Owls", "no teams"),
        ("submit", "either a recipe"),
    ],
)
def test_mistakes_name_their_cause(course, line, cause):
    course.create()
    assert cause in course.teacher.refused(line)


def test_staff_get_commands_in_place_of_buttons_that_a_direct_message_would_refuse(course):
    course.create(name="Week 3")
    typing = course.teacher.but(route="message")
    asking = typing.attempt("contest delete Week 3")
    assert not asking.buttons and not typing("contest close").buttons
    line = said(asking).split("Delete it: type !")[1].removesuffix(" in the server.")
    assert typing(line).data == {"deleted": "Week 3"}
