import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

import click
import dotenv

from bot.commands.options import nearest
from bot.commands.text import counted
from bot.discord import account
from bot.instance import Instance
from bot.jobs.choice import cluster_for
from bot.store import compaction, copies
from bot.store.database import STORE_NAME
from bot.terminal.operator.common import answer, current_settings
from config.settings import ENV_PREFIX, Settings, settings_file
from lm.errors import Refusal

LOW_DISK_BYTES = 500_000_000


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAULT"]
    text: str


@click.command("doctor")
def command() -> None:
    """Check the settings, the store and the connection. It changes nothing, and exits with 1 on a fault."""
    settings = current_settings()
    checks = {
        "settings": _settings,
        "disk": _disk,
        "store": _store,
        "discord": _discord,
        "privacy": _privacy,
        "jobs": _jobs,
        "bot": _bot,
    }
    findings: list[tuple[str, Finding]] = []
    for subject, check in checks.items():
        try:
            for finding in check(settings):
                findings.append((subject, finding))
        except Refusal as refusal:
            findings.append((subject, Finding("FAULT", str(refusal))))
    sound = all(finding.verdict != "FAULT" for _, finding in findings)
    answer(
        "\n".join(f"{verdict:6}{subject:10}{text}" for subject, (verdict, text) in findings),
        sound=sound,
        checks=[{"subject": subject, **finding._asdict()} for subject, finding in findings],
    )
    click.get_current_context().exit(0 if sound else 1)


def _settings(settings: Settings) -> Iterator[Finding]:
    path = settings_file()
    yield Finding("ok", f"From the environment and {path}." if path.is_file() else "From the environment.")
    if path.is_file() and os.name == "posix" and path.stat().st_mode & 0o077:
        yield Finding("FAULT", f"Other users can read the secrets in it. Run: chmod 600 {path}")
    if path.is_file() and path.resolve().is_relative_to(settings.data_dir.resolve()):
        yield Finding(
            "FAULT", "The key lies in the data folder that it protects. Move the settings file out."
        )
    known = {f"{ENV_PREFIX}{name.upper()}" for name in [*Settings.model_fields, "settings", "test_data"]}
    for name in sorted({*os.environ, *dotenv.dotenv_values(path)}):
        if name.upper().startswith(ENV_PREFIX) and name.upper() not in known:
            near = nearest(name[len(ENV_PREFIX) :], Settings.model_fields)
            yield Finding(
                "note",
                f"{name} is no setting." + (f" Did you mean {ENV_PREFIX}{near.upper()}?" if near else ""),
            )
    if not settings.data_key:
        raise Refusal("CHATTERGRAM_DATA_KEY is not set, and `run` needs it. Run `chattergram setup`.")


def _disk(settings: Settings) -> Iterator[Finding]:
    folder = settings.data_dir.resolve()
    existing = next(each for each in [folder, *folder.parents] if os.path.exists(each))  # noqa: PTH110
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        raise Refusal(f"This user cannot write to {existing}. Change its owner, or set CHATTERGRAM_DATA_DIR.")
    free = shutil.disk_usage(existing).free
    if free < LOW_DISK_BYTES:
        raise Refusal(f"Only {free / 1e6:,.0f} MB is free for {folder}. Free some space.")
    yield Finding("ok", f"{free / 1e9:,.1f} GB is free for {folder}.")


def _store(settings: Settings) -> Iterator[Finding]:
    path = settings.data_dir / STORE_NAME
    if not os.path.exists(path) or not path.stat().st_size:  # noqa: PTH110
        yield Finding("ok", "There is none yet. The first command makes it.")
        return
    encrypted = copies.check(path, settings.store_key)
    size = sum(file.stat().st_size for file in settings.data_dir.glob(f"{STORE_NAME}*"))
    state = "encrypted" if encrypted else "not encrypted until its first use with a key"
    yield Finding("ok" if encrypted else "note", f"{size / 1e6:,.1f} MB, sound, {state}.")
    with copies.opened(path, settings.store_key) as (db, _):
        room = compaction.room_needed(db)
    if shutil.disk_usage(path.parent).free < room:
        raise Refusal(
            f"Rewriting it after an erasure takes {room / 1e6:,.0f} MB. Free that much on its disk."
        )


def _discord(settings: Settings) -> Iterator[Finding]:
    if not settings.discord_token:
        raise Refusal(account.NO_TOKEN)
    found = account.look_up(account.bare_token(settings.discord_token.get_secret_value()))
    yield Finding("ok", f"The token is that of {found.name}, which is in {counted(found.servers, 'server')}.")
    yield Finding("ok", f"Invite link: {account.invite_link(found.application_id)}")
    if not (settings.slash_only or found.content_intent):
        raise Refusal(account.NO_INTENT)
    yield Finding(
        "ok", "Slash commands only." if settings.slash_only else "The Message Content Intent is on."
    )


def _privacy(settings: Settings) -> Iterator[Finding]:
    if settings.learn_from_messages:
        yield Finding("note", "Learning from messages is on, which needs Discord's express permission.")
    else:
        yield Finding("ok", "Learning from messages is off.")
    if not settings.contact:
        yield Finding("note", "Members have no way to reach you about their data. Set CHATTERGRAM_CONTACT.")


def _jobs(settings: Settings) -> Iterator[Finding]:
    if not settings.scheduler:
        yield Finding("ok", f"They run on this machine, {settings.job_workers} of each kind at once.")
        return
    with contextlib.closing(cluster_for(settings)) as cluster:
        if not (workers := cluster.workers()):
            raise Refusal("The scheduler has no worker, so jobs would wait. Start one with `dask worker`.")
    yield Finding("ok", f"They run on the cluster, which has {counted(workers, 'worker')}.")


def _bot(settings: Settings) -> Iterator[Finding]:
    instance = Instance(settings.data_dir)
    if not instance.is_running():
        yield Finding("note", "It is not running.")
    elif instance.is_beating():
        yield Finding("ok", "It is running and connected.")
    else:
        yield Finding("note", "It is running but not connected. See its log.")
