import asyncio
import os
from urllib.parse import parse_qs, urlsplit

import discord
import pytest

from bot.instance import Instance
from bot.store.database import STORE_NAME, Store
from config.settings import load_settings, settings_file
from tests.support.standin import TOKEN, StandIn
from tests.support.standin.payloads import BOT

DEFAULTS = "\n" * 3  # The intent, learning and the contact.


@pytest.fixture
async def standin(monkeypatch):
    async with StandIn() as standin:
        monkeypatch.setattr(discord.http.Route, "BASE", f"{standin.url}/api")
        yield standin


@pytest.fixture
def run(shell, standin):
    return lambda *arguments, **piped: asyncio.to_thread(shell, *arguments, **piped)


async def faults(run):
    result = await run("--json", "doctor")
    found = [check["text"] for check in result.json["checks"] if check["verdict"] == "FAULT"]
    assert result.status == bool(found)
    return " ".join(found)


async def test_setup_from_nothing_satisfies_the_doctor(run):
    assert "DISCORD_TOKEN is not set" in await faults(run)
    result = await run("setup", piped=f"1234567\nnot.the.token\n 'Bot {TOKEN}'\n\n\nZoë's #1 desk\n")
    assert result.status == 0
    assert "three parts" in result.err
    assert "does not accept the token" in result.err
    assert "express" in result.err
    link = parse_qs(urlsplit(result.out.splitlines()[-1].split()[-1]).query)
    assert link["client_id"] == [str(BOT)]
    assert link["permissions"] == [
        "274878024704"
    ]  # View, send, send in threads, embed, attach, read history.
    settings = load_settings()
    assert (settings.discord_token.get_secret_value(), settings.contact) == (TOKEN, "Zoë's #1 desk")
    assert not settings.learn_from_messages
    assert len(settings.data_key.get_secret_value()) >= 43
    assert settings.data_key.get_secret_value() not in result.out + result.err
    assert os.name != "posix" or settings_file().stat().st_mode & 0o777 == 0o600
    assert not await faults(run)
    assert not settings.data_dir.exists()


async def test_setup_again_keeps_the_key_and_other_lines(run):
    settings_file().write_text("# Mine\nCHATTERGRAM_MODEL_CACHE_MB=99")
    await run("setup", piped=f"{TOKEN}\n{DEFAULTS}")
    first = load_settings()
    await run("setup", piped="\nn\ny\n\n")
    assert load_settings() == first.model_copy(update={"slash_only": True, "learn_from_messages": True})
    assert first.model_cache_mb == 99
    assert settings_file().read_text().startswith("# Mine\n")


async def test_setup_never_invents_a_key_for_an_encrypted_store(run):
    Store(load_settings().data_dir, "the-old-key").close()
    assert (await run("setup", piped=f"{TOKEN}\na-guess\n{DEFAULTS}")).status == 1
    assert not settings_file().exists()
    assert (await run("setup", piped=f"{TOKEN}\nthe-old-key\n{DEFAULTS}")).status == 0
    assert load_settings().data_key.get_secret_value() == "the-old-key"


async def test_setup_works_while_discord_is_down(run, standin):
    standin.rest.fail(503, "/users/@me")
    result = await run("setup", piped=f"MTIzNDU.a.b\n{DEFAULTS}")
    assert "unchecked" in result.err
    assert "client_id=12345&" in result.out


async def test_doctor_names_each_fault(run, standin, monkeypatch):
    await run("setup", piped=f"{TOKEN}\n{DEFAULTS}")
    settings = load_settings()
    Store(settings.data_dir, settings.data_key.get_secret_value()).close()
    assert not await faults(run)

    standin.content_intent = False
    settings_file().chmod(0o644)
    with (settings.data_dir / STORE_NAME).open("r+b") as store:
        store.seek(-100, os.SEEK_END)
        store.write(b"rot")
    found = await faults(run)
    assert "Message Content Intent" in found
    assert "damaged" in found
    assert os.name != "posix" or "chmod 600" in found

    monkeypatch.setenv("CHATTERGRAM_SLASHONLY", "true")
    assert "Did you mean CHATTERGRAM_SLASH_ONLY?" in (await run("doctor")).out


def test_health(shell):
    folder = load_settings().data_dir
    instance = Instance(folder)
    assert "No bot is running" in shell("health").err
    with instance.running():
        assert "not connected" in shell("health").err
        instance.beat()
        assert shell("health").status == 0
        os.utime(folder / "heartbeat", (0, 0))
        assert shell("health").status == 1
        instance.beat()
    assert shell("health").status == 1


def test_run_without_a_token_points_to_setup(shell):
    result = shell("run")
    assert (result.status, "chattergram setup" in result.err) == (1, True)
