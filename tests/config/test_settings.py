import re
from pathlib import Path

import pytest

from bot import instance
from bot.commands.catalogue import commands
from bot.commands.jobs import JOB_KINDS
from bot.discord import connection, gate, run
from bot.jobs import queue
from bot.store import jobs
from config.settings import ENV_PREFIX, Settings, load_settings, settings_file
from lm.errors import Refusal

PAGE = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")


def table_under(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    return [
        [cell.strip(" `") for cell in row.split("|")] for row in re.findall(r"^\|(.*)\|$", section, re.M)[2:]
    ]


def test_the_page_has_every_setting_as_it_is():
    rows = {name: (default, meaning) for name, default, meaning in table_under("Settings")}
    fields = {
        field.validation_alias or ENV_PREFIX + name.upper(): field
        for name, field in Settings.model_fields.items()
    }
    assert rows.keys() == fields.keys()
    for name, field in fields.items():
        default, meaning = rows[name]
        assert meaning.startswith(field.description)
        assert field.default_factory or default == str("" if field.default is None else field.default).lower()


def test_the_page_has_the_limits_as_they_are():
    commands()
    assert [float(value.replace(",", "")) for _, value in table_under("Fixed limits")] == [
        gate.MEMBER_BURST,
        gate.MEMBER_RATE,
        gate.MEMBER_PENDING,
        gate.SERVER_PENDING,
        gate.ALL_PENDING,
        gate.SERVER_THREADS,
        JOB_KINDS["train"].per_server,
        JOB_KINDS["train"].overall,
        queue.MAX_ATTEMPTS,
        jobs.KEPT_SECONDS / 3600,
        run.STOP_SECONDS,
        instance.SILENT_SECONDS,
        connection.SPARE_IDENTIFIES,
    ]


def test_arguments_beat_variables_which_beat_the_file(monkeypatch):
    settings_file().write_text(
        "CHATTERGRAM_CONTACT=file\nCHATTERGRAM_MAX_UPLOAD_MB=7\nCHATTERGRAM_PRIVACY_URL=kept"
    )
    monkeypatch.setenv("CHATTERGRAM_CONTACT", "variable")
    monkeypatch.setenv("CHATTERGRAM_PRIVACY_URL", "")
    settings = load_settings(data_dir="~/elsewhere", contact=None)
    assert (settings.contact, settings.max_upload_mb, settings.privacy_url) == ("variable", 7, "kept")
    assert settings.data_dir == Path.home() / "elsewhere"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfCHATTERGRAM_SLASH_ONLY=true\r\nCHATTERGRAM_DATA_KEY=k3y\r\n",
        b"# Mine\n\nexport CHATTERGRAM_SLASH_ONLY = Yes  \nchattergram_data_key='k3y' # Keep it",
        b'CHATTERGRAM_SLASH_ONLY=on\nCHATTERGRAM_DATA_KEY="k3y"\n',
    ],
)
def test_a_file_as_people_save_it(saved):
    settings_file().write_bytes(saved)
    settings = load_settings()
    assert (settings.slash_only, settings.data_key.get_secret_value()) == (True, "k3y")


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"CHATTERGRAM_MODEL_CACHE_MB=2GB", "CHATTERGRAM_MODEL_CACHE_MB is not valid"),
        (b"CHATTERGRAM_MAX_TRAIN_MINUTES=inf", "CHATTERGRAM_MAX_TRAIN_MINUTES is not valid"),
        ("CHATTERGRAM_CONTACT=Zoë".encode("utf-16"), "not in UTF-8"),
    ],
)
def test_a_bad_file_is_explained(saved, words):
    settings_file().write_bytes(saved)
    with pytest.raises(Refusal, match=words):
        load_settings()
