"""The queue's rules, with work done on the job's own thread. Real processes are in tests/end_to_end."""

import threading

import pytest

from bot.jobs import queue as queue_module
from bot.jobs.executor import Cancelled, WorkerDied
from bot.jobs.queue import MAX_ATTEMPTS, AlreadyQueued, JobQueue
from bot.jobs.ticket import Kind
from bot.store import facts, jobs, places
from bot.store.database import Store
from lm.errors import Refusal
from tests.support.waiting import until

NORTH, SOUTH, EAST = 1, 2, 3  # Each is a server and its one channel.


class InPlace:
    def run(self, work, snapshot, progress, cancel):
        return work(snapshot, progress)

    def close(self):
        pass


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    with store.write() as db:
        for place in (NORTH, SOUTH, EAST):
            places.register(db, place, place)
    yield store
    store.close()


@pytest.fixture
def make_queue(store, monkeypatch):
    monkeypatch.setattr(queue_module, "TICK_SECONDS", 0.02)
    made = []

    def make(perform, serving=True, **others):
        kinds = [
            Kind(name, each, per_server=3, overall=6) for name, each in {"work": perform, **others}.items()
        ]
        made.append(JobQueue(store, InPlace(), kinds, 1, explain=lambda error: error))
        made[-1].serving = serving
        return made[-1]

    yield make
    for queue in made:
        queue.close()


def submit(queue, channel=NORTH, kind="work", attended=False, key=None, **options):
    return queue.submit(kind, channel, options, attended=attended, key=key)


def outcome(ticket):
    assert ticket.ended.wait(30)
    return ticket.outcome


def recorded(store, job_id):
    with store.read() as db:
        return jobs.get(db, job_id)


def until_cancelled(ticket):
    ticket.cancel.wait(30)
    raise Cancelled


def test_a_job_gets_its_options_and_keeps_none_when_done(make_queue, store):
    ticket = submit(
        make_queue(lambda ticket: ticket.execute(lambda n, _: n * 2, ticket.job.options["n"])), n=21
    )
    assert outcome(ticket) == 42
    assert (recorded(store, ticket.job.id).state, recorded(store, ticket.job.id).options) == ("done", {})


def test_servers_take_turns(make_queue):
    order = []
    queue = make_queue(lambda ticket: order.append(ticket.job.server_id), serving=False)
    tickets = [submit(queue, channel) for channel in (NORTH, NORTH, NORTH, SOUTH, SOUTH, EAST)]
    queue.serving = True
    for ticket in tickets:
        outcome(ticket)
    assert order == [NORTH, SOUTH, EAST, NORTH, SOUTH, NORTH]


def test_one_kind_does_not_wait_for_another(make_queue):
    queue = make_queue(until_cancelled, quick=lambda ticket: "scored")
    slow, behind = submit(queue), submit(queue, SOUTH)
    until(lambda: slow.running)
    assert outcome(submit(queue, kind="quick")) == "scored"
    assert not behind.running


def test_caps_and_keys(make_queue):
    queue = make_queue(until_cancelled, serving=False)
    first = submit(queue, key="a")
    with pytest.raises(AlreadyQueued, match=f"job {first.job.id}"):
        submit(queue, key="a")
    for channel in (NORTH, NORTH, SOUTH, SOUTH, SOUTH):
        submit(queue, channel)
    with pytest.raises(Refusal, match="This server's queue is full"):
        submit(queue)
    with pytest.raises(Refusal, match="The bot's queue"):
        submit(queue, EAST)
    assert queue.cancel(first.job.id)
    assert "cancelled" in str(outcome(first))
    assert submit(queue, key="a").job.state == "queued"


def test_a_submission_is_part_of_its_transaction(make_queue, store):
    queue = make_queue(lambda ticket: "ran")
    with store.write():
        kept = submit(queue)
        assert not kept.ended.wait(0.1)
    assert outcome(kept) == "ran"
    with pytest.raises(KeyError), store.write():
        undone = submit(queue)
        raise KeyError
    assert isinstance(outcome(undone), Refusal)


def test_another_process_can_cancel(make_queue, store):
    ticket = submit(make_queue(until_cancelled))
    until(lambda: ticket.running)
    shell = make_queue(until_cancelled, serving=False)
    shell.recover()
    assert recorded(store, ticket.job.id).state == "running"
    assert shell.cancel(ticket.job.id)
    assert "cancelled" in str(outcome(ticket))
    assert not shell.cancel(ticket.job.id)


@pytest.mark.parametrize("statement", ["UPDATE jobs SET finished_at = 1", "DELETE FROM servers"])
def test_a_cancelled_or_purged_job_publishes_nothing(make_queue, store, statement):
    def perform(ticket):
        with store.write() as db:
            db.execute(statement)
        with ticket.publishing() as db:
            facts.remember(db, "model", "published")

    assert isinstance(outcome(submit(make_queue(perform))), Refusal)
    with store.read() as db:
        assert facts.recall(db, "model") is None


def test_a_check_stops_a_report_from_being_shown(make_queue):
    def check():
        raise Refusal("Erased.")

    ticket = submit(
        make_queue(lambda ticket: ticket.execute(lambda _, progress: progress("a secret"), None, check))
    )
    assert str(outcome(ticket)) == "Erased."
    assert "secret" not in ticket.report[0]


@pytest.mark.parametrize(("deaths", "state"), [(MAX_ATTEMPTS - 1, "done"), (MAX_ATTEMPTS, "failed")])
def test_a_dead_worker_is_tried_again_but_not_for_ever(make_queue, store, deaths, state):
    def perform(ticket):
        if ticket.job.attempt <= deaths:
            raise WorkerDied

    ticket = submit(make_queue(perform))
    assert ("died" in str(outcome(ticket))) == (state == "failed")
    assert (recorded(store, ticket.job.id).state, recorded(store, ticket.job.id).attempt) == (
        state,
        MAX_ATTEMPTS,
    )


def test_a_clean_stop_costs_no_attempt(make_queue, store):
    first = make_queue(until_cancelled)
    ticket = submit(first)
    until(lambda: ticket.running)
    first.close()
    assert "runs when it is back" in str(outcome(ticket))
    make_queue(lambda ticket: None)
    until(lambda: recorded(store, ticket.job.id).state == "done")
    assert recorded(store, ticket.job.id).attempt == 1


@pytest.mark.parametrize(
    ("terminal", "attempts", "state"),
    [(None, 1, "done"), (None, MAX_ATTEMPTS, "failed"), ("dead", 1, "failed")],
)
def test_the_jobs_of_a_dead_process(make_queue, store, terminal, attempts, state):
    with store.write() as db:
        job = jobs.add(db, "work", NORTH, {}, key=None, runner=terminal, place_id=None)
        for _ in range(attempts):
            jobs.start(db, job, "dead")
    make_queue(lambda ticket: None)
    until(lambda: recorded(store, job.id).state in ("done", "failed"))
    assert recorded(store, job.id).state == state


def test_a_terminal_runs_its_own_jobs_and_no_others(make_queue, store):
    shell = make_queue(lambda ticket: "shell", serving=False)
    for_bot = submit(shell)
    assert outcome(submit(shell, attended=True)) == "shell"
    assert recorded(store, for_bot.job.id).state == "queued"


def test_the_bot_leaves_a_terminals_jobs_alone(make_queue):
    release = threading.Event()
    shell = make_queue(lambda ticket: release.wait(30) and "shell", serving=False)
    tickets = [submit(shell, attended=True) for _ in range(2)]
    assert outcome(submit(make_queue(lambda ticket: "bot"), SOUTH)) == "bot"
    release.set()
    assert [outcome(ticket) for ticket in tickets] == ["shell", "shell"]
