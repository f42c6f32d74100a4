"""The record of jobs, which is also their queue."""

import json
import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from bot.store.database import Db

State = Literal["queued", "running", "done", "failed", "cancelled"]
KEPT_SECONDS = 24 * 3600


class Job(NamedTuple):
    id: int
    kind: str
    server_id: int
    channel_id: int
    state: State
    attempt: int  # 1 on the first run.
    attended: bool
    runner: str | None
    place_id: int | None
    message_id: int | None
    fraction: float | None
    note: str
    created_at: int
    options: Mapping[str, Any]


def _select(db: Db, condition: str, *values: Any) -> list[Job]:
    rows = db.execute(f"SELECT {', '.join(Job._fields)} FROM jobs WHERE {condition}", values)
    return [Job._make((*fields, json.loads(options))) for *fields, options in rows]


def _first(db: Db, condition: str, *values: Any) -> Job | None:
    return next(iter(_select(db, f"{condition} LIMIT 1", *values)), None)


def get(db: Db, job_id: int) -> Job | None:
    return _first(db, "id = ?", job_id)


def with_key(db: Db, kind: str, key: str) -> Job | None:
    """The unfinished job that has this key."""
    return _first(db, "finished_at IS NULL AND kind = ? AND key = ?", kind, key)


def taken(db: Db) -> list[Job]:
    """The unfinished jobs that some process answers for."""
    return _select(db, "finished_at IS NULL AND runner IS NOT NULL")


def unfinished_ids(db: Db) -> set[int]:
    query = "SELECT json_group_array(id) FROM jobs WHERE finished_at IS NULL"
    return set(json.loads(db.execute(query).get))


def count_unfinished(db: Db, kind: str, server_id: int | None = None) -> int:
    query = (
        "SELECT count(*) FROM jobs WHERE finished_at IS NULL AND kind = ? AND server_id = ifnull(?, "
        "server_id)"
    )
    return db.execute(query, (kind, server_id)).get


def of_server(db: Db, server_id: int | None) -> list[Job]:
    """The server's jobs, or everybody's: running, then queued, then the latest finished."""
    order = "state != 'running', finished_at IS NOT NULL, iif(finished_at IS NULL, id, -id)"
    if server_id is None:
        return _select(db, f"TRUE ORDER BY {order}")
    return _select(db, f"server_id = ? ORDER BY {order}", server_id)


def to_show(db: Db) -> list[Job]:
    """The started or finished jobs whose message does not yet say how they ended."""
    return _select(db, "place_id IS NOT NULL AND state != 'queued'")


def next_in_turn(db: Db, kind: str, runner: str, serving: bool) -> Job | None:
    """The oldest job of the server that has gone longest without a start. Only the bot is `serving`."""
    return _first(
        db,
        "finished_at IS NULL AND kind = ? AND state = 'queued' AND (runner = ? OR runner IS NULL "
        "AND ?) ORDER BY "
        "(SELECT max(started_at) FROM jobs AS own WHERE own.server_id = jobs.server_id "
        "AND own.kind = jobs.kind), id",
        kind,
        runner,
        serving,
    )


def add(
    db: Db,
    kind: str,
    channel_id: int,
    options: Mapping[str, Any],
    *,
    key: str | None,
    runner: str | None,
    place_id: int | None,
) -> Job:
    job_id = db.execute(
        "INSERT INTO jobs (kind, server_id, channel_id, options, key, attended, runner, place_id) "
        "VALUES (?1, (SELECT server_id FROM channels WHERE id = ?2), ?2, ?3, ?4, ?5 IS NOT NULL, "
        "?5, ?6) RETURNING id",
        (kind, channel_id, json.dumps(options), key, runner, place_id),
    ).get
    return _select(db, "id = ?", job_id)[0]


def start(db: Db, job: Job, runner: str) -> Job:
    db.execute(
        "UPDATE jobs SET state = 'running', attempt = attempt + 1, runner = ?, started_at = ? WHERE id = ?",
        (runner, time.time(), job.id),
    )
    return job._replace(state="running", attempt=job.attempt + 1, runner=runner)


def requeue(db: Db, job_id: int, attempts_used: int) -> bool:
    db.execute(
        "UPDATE jobs SET state = 'queued', attempt = ?, runner = iif(attended, runner, NULL), "
        "fraction = NULL "
        "WHERE id = ? AND finished_at IS NULL",
        (attempts_used, job_id),
    )
    return bool(db.changes())


def finish(db: Db, job_id: int, state: State, note: str = "") -> bool:
    """End the job, unless it has ended already or was purged."""
    db.execute(
        "UPDATE jobs SET state = ?, note = ?, options = '{}', key = NULL, finished_at = unixepoch() "
        "WHERE id = ? AND finished_at IS NULL",
        (state, note, job_id),
    )
    return bool(db.changes())


def set_fraction(db: Db, job_id: int, fraction: float | None) -> None:
    db.execute("UPDATE jobs SET fraction = ? WHERE id = ?", (fraction, job_id))


def set_message(db: Db, job_id: int, place_id: int | None, message_id: int | None) -> None:
    db.execute("UPDATE jobs SET place_id = ?, message_id = ? WHERE id = ?", (place_id, message_id, job_id))


def forget_old(db: Db) -> None:
    db.execute("DELETE FROM jobs WHERE finished_at < unixepoch() - ?", (KEPT_SECONDS,))
