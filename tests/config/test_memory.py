from types import SimpleNamespace

import psutil
import pytest

from config import memory
from config.settings import load_settings


@pytest.mark.parametrize(
    ("machine_gb", "container", "megabytes"),
    [
        (3, None, 1024),
        (12, "max\n", 4096),
        (96, None, 8192),
        (96, f"{3 << 29}\n", 512),
        (3, str(1 << 62), 1024),
    ],
)
def test_models_may_take_a_third_of_the_memory(tmp_path, monkeypatch, machine_gb, container, megabytes):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=machine_gb << 30))
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [tmp_path / "limit"])
    if container:
        (tmp_path / "limit").write_text(container)
    assert load_settings().model_cache_mb == megabytes
