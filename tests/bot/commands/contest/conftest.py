import time
from dataclasses import replace

import pytest

from bot.commands.families.contest import submitting
from bot.store.contests import contests
from tests.support.chat import Chat
from tests.support.contest import Course, InlineExecutor


@pytest.fixture
def course(chat, tmp_path, monkeypatch):
    """Its splits are the same in every run, and every `submit` waits for its score."""
    monkeypatch.setattr("bot.jobs.choice.executor_for", lambda settings: InlineExecutor())
    monkeypatch.setattr(contests, "secret", lambda db, server_id: b"fixed for tests")
    monkeypatch.setattr(submitting, "WAIT_SECONDS", 120)
    (tmp_path / "uploads").mkdir()
    return Course(chat, tmp_path / "uploads")


@pytest.fixture
def clock(monkeypatch):
    """Moves the wall clock, and with it the time of every later command."""

    class Clock:
        ahead = 0.0

        def advance(self, seconds):
            self.ahead += seconds

        def go_to(self, moment):
            self.advance(moment - time.time())

    clock, real_time, real_context = Clock(), time.time, Chat.context
    monkeypatch.setattr(time, "time", lambda: real_time() + clock.ahead)

    def context(chat, **changes):
        made = real_context(chat, **changes)
        if made.caller.sent_at != chat.caller.sent_at:
            made.caller = replace(made.caller, sent_at=time.time())
        return made

    monkeypatch.setattr(Chat, "context", context)
    return clock
