import asyncio
import gc
import logging
import warnings

import pytest

from bot.logs import log_to_stderr

PRIVATE = "my " + "diary"  # Tracebacks quote source lines.


@pytest.fixture
def logged(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.getLogger("bot"), "handlers", [])

    def start():
        logging.root.handlers = []
        log_to_stderr("debug", ["s3cret"])
        return lambda: capsys.readouterr().err

    yield start
    logging.captureWarnings(False)
    for package in ("bot", "lm"):
        logging.getLogger(package).setLevel(logging.NOTSET)


def test_an_exception_shows_its_place_and_type_but_not_its_words(logged):
    read = logged()
    try:
        try:
            {}[PRIVATE]
        except KeyError as error:
            raise OSError(28, PRIVATE) from error
    except OSError:
        logging.getLogger("bot.x").exception("Failed")
    text = read()
    assert PRIVATE not in text
    assert all(part in text for part in ("Failed", "test_logs.py", "KeyError", "OSError (errno 28)"))


def test_libraries_do_not_leak_text_or_secrets(logged):
    read = logged()

    async def fail():
        raise ValueError(PRIVATE)

    async def forget_a_task():
        await asyncio.wait([asyncio.create_task(fail())])

    asyncio.run(forget_a_task())
    gc.collect()
    warnings.showwarning(PRIVATE, UserWarning, "stop_words.py", 1)
    logging.getLogger("discord.gateway").debug("Event: %s", PRIVATE)
    logging.getLogger("discord.http").warning("POST %s with s3cret", "/api/webhooks/1/the-token/messages")
    text = read()
    assert all(part in text for part in ("never retrieved", "UserWarning", "/webhooks/1/…/messages"))
    assert not [secret for secret in (PRIVATE, "s3cret", "the-token") if secret in text]
