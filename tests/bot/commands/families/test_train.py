import math
import time

import pytest

import lm
from bot.commands import jobs as job_commands
from bot.commands.families.train import retrain_outdated
from bot.corpora.hearing import Sighting
from bot.jobs import choice, gru_training
from bot.store import jobs, trained
from lm.gru.report import Check, Status
from tests.support.chat import Chat, said
from tests.support.gru import sentences
from tests.support.heard import hear, listen, message

TEXT = sentences()


class InThisProcess:
    """An executor that lets a test act at the first report, or after the last."""

    def __init__(self):
        self.meanwhile = self.afterwards = lambda: None
        self.snapshots, self.reports = [], []

    def run(self, work, snapshot, progress, cancel):
        def report(text, fraction=None):
            self.meanwhile()
            progress(text, fraction)
            self.reports.append(text)

        self.snapshots.append(snapshot)
        result = work(snapshot, report)
        self.afterwards()
        return result

    def close(self):
        pass


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


@pytest.fixture
def chat(app):
    return Chat(app).but(route="terminal")


@pytest.fixture
def worker(monkeypatch):
    """Training ends after a few passes, however slow the machine is."""
    executor, fit = InThisProcess(), lm.GruModel.fit
    monkeypatch.setattr(choice, "executor_for", lambda settings: executor)
    monkeypatch.setattr(
        lm.GruModel,
        "fit",
        lambda texts, _, seed, **rest: fit(texts, math.inf, seed, passes=2, threads=1, **rest),
    )
    return executor


def stored_model(app):
    with app.store.read() as db:
        return trained.latest(db, 10, "gru")


def heard(chat):
    listen(chat)
    return hear(chat, *(message(chat, text) for text in TEXT))


def test_a_real_worker_trains_the_model_that_commands_then_use(chat):
    chat.add(TEXT)
    assert "no GRU of its own" in said(chat("generate model=gru"))
    reply = chat("train 0.01")
    assert reply.data["bits_per_character"] == chat("perplexity model=gru").data["bits_per_character"]
    ngram = chat("perplexity unit=character").data["bits_per_character"]
    assert reply.data["ngram_bits_per_character"] == ngram
    assert f"{ngram:.3f}" in said(reply)
    assert reply.pictures[0].draw().startswith(b"\x89PNG")
    assert "no GRU of its own" not in said(chat.press(reply, "Generate"))


def test_progress_shows_the_time_left_the_score_and_a_sample(chat, worker):
    status = Status(0.5, 64.2, 1, Check(1, 1, 2, 2.345), "my owl")
    assert gru_training.describe(status) == "1:05 left · 2.35 bits per character\n\nmy owl"
    chat.add(TEXT)
    reply = chat("train")
    assert worker.snapshots[0].seconds == 60
    assert any(reply.data["sample"] in text and "left" in text for text in worker.reports)


def test_it_continues_from_the_last_model(chat, worker):
    chat.add(TEXT)
    assert "no GRU of its own to continue" in chat.refused("train continue=on")
    first = chat("train")
    more = next(button for button in first.buttons if button.label == "Train more")
    assert more.options == {"continue": True}
    second = chat("train continue=on")
    assert (first.data["continued"], second.data["continued"]) == (False, True)
    assert second.data["bits_per_character"] < first.data["bits_per_character"]


@pytest.mark.parametrize("settings_overrides", [{"max_train_minutes": 0.5}])
def test_rights_the_cap_and_too_little_text(chat, worker):
    assert "corpus add" in chat.refused("train")
    chat.add(["ok then"])
    assert "at least 2,000 characters" in chat.refused("train")
    chat.add(TEXT, "more.txt")
    assert "at most 0.5 minutes" in chat.refused("train 1")
    assert "Manage Channels" in chat.member(5, route="slash").refused("train")
    assert not worker.snapshots
    chat("train")
    assert worker.snapshots[0].seconds == 30


@pytest.mark.parametrize("when", ["meanwhile", "afterwards"])
@pytest.mark.parametrize("line", ["corpus remove notes.txt", "privacy erase confirm=on"])
def test_text_withdrawn_during_training_is_neither_shown_nor_published(chat, worker, when, line):
    chat.add(sentences(seed=1))
    heard(chat)
    setattr(worker, when, lambda: chat.but(user_id=7)(line))
    assert "thrown away" in chat.refused("train")
    assert stored_model(chat.app) is None
    assert bool(worker.reports) == (when == "afterwards")


def test_a_failure_leaves_the_last_model(chat, worker, monkeypatch):
    chat.add(TEXT)
    chat("train")
    good = stored_model(chat.app)
    monkeypatch.setattr("lm.gru.recipe._RATE", 1e4)
    assert "diverged" in chat.refused("train")
    assert stored_model(chat.app) == good


def test_a_model_that_knows_a_deleted_message_is_not_continued(chat, worker):
    first, second, *_ = heard(chat)
    hear(chat, Sighting.deleted(*first[:3]))
    chat("train")
    chat("train continue=on")
    hear(chat, Sighting.deleted(*second[:3]))
    assert "since been deleted" in chat.refused("train continue=on")


@pytest.mark.parametrize("change", ["nothing", "heard", "deleted"])
def test_changes_to_chat_reach_the_model_within_a_day(app, chat, worker, monkeypatch, change):
    def chore():
        retrain_outdated(app)
        queue = job_commands.app_jobs(app).queue
        for ticket in list(queue.tickets.values()):
            assert ticket.ended.wait(60)
        with app.store.read() as db:
            assert not jobs.count_unfinished(db, "train")
        return stored_model(app)

    first, *_ = heard(chat)
    chat("train")
    old = stored_model(app)
    if change != "nothing":
        hear(chat, message(chat, "quokka parade") if change == "heard" else Sighting.deleted(*first[:3]))
    assert chore() == old
    later = time.time() + 19 * 3600
    monkeypatch.setattr("bot.commands.families.train.time", type("Clock", (), {"time": lambda: later}))
    assert (chore() == old) == (change == "nothing")
    snapshot = worker.snapshots[-1]
    assert snapshot.start_from is None
    assert ("quokka parade" in snapshot.texts) == (change == "heard")
    assert snapshot.texts.count(TEXT[0]) == TEXT.count(TEXT[0]) - (change == "deleted")


def test_a_model_of_messages_is_set_aside_once_learning_is_off(app, chat, worker):
    chat.add(sentences(seed=1))
    heard(chat)
    chat("train")
    app.corpora.learn_from_messages = False
    assert "no GRU of its own" in chat.refused("train continue=on")
    assert "no GRU of its own" in said(chat("generate model=gru"))
