"""Log lines that hold no message text and no secret."""

import logging
import re
import traceback
from collections.abc import Iterable
from typing import Any

# Interaction tokens stand in the paths of requests, which discord.py logs when it is rate limited.
_TOKEN_IN_PATH = re.compile(r"(/(?:webhooks|interactions)/\d+/)[^/\s?]+")


class DiscreetFormatter(logging.Formatter):
    """Shows where an exception happened and its type, but not its message, which may quote anything."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = [secret for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(record.__dict__ | {"exc_text": None})
        if record.name == "asyncio":  # Later lines hold the repr of tasks, with their results and errors.
            record.msg, record.args = re.split(r"[\n(]", record.getMessage())[0], None
        elif record.name == "py.warnings":  # Keep the place and the category.
            record.msg, record.args = re.split(r"(?<=Warning):|\n", record.getMessage())[0], None
        line = _TOKEN_IN_PATH.sub(r"\1…", super().format(record))
        for secret in self._secrets:
            line = line.replace(secret, "…")
        return line

    def formatException(self, exc_info: Any) -> str:
        parts, error, seen = [], exc_info[1], set()
        while error and id(error) not in seen:
            seen.add(id(error))
            frames = "".join(traceback.format_tb(error.__traceback__))
            parts.append(frames + getattr(error, "worker_frames", "") + kind_of(error))
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\nCaused by:\n".join(parts)


def kind_of(error: BaseException) -> str:
    """The error's type, with the system's or the server's number for it."""
    numbers = [
        f"{name} {value}"
        for name in ("errno", "status", "code")
        if type(value := getattr(error, name, None)) is int
    ]
    return type(error).__name__ + (f" ({', '.join(numbers)})" if numbers else "")


def log_to_stderr(level: str, secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter(secrets))
    # Other libraries stay at warnings whatever the level: discord.py's debug lines hold whole messages.
    logging.basicConfig(
        level=max(logging.WARNING, logging.getLevelName(level.upper())), handlers=[handler], force=True
    )
    for package in ("bot", "lm"):
        logging.getLogger(package).setLevel(level.upper())
    logging.captureWarnings(True)
