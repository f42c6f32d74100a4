import random

import pytest

from bot.commands.options import Upload


@pytest.fixture
def lines():
    rng = random.Random(0)
    parts = [
        ["the owl", "the fox", "a mouse", "my aunt", "the old baker"],
        ["sees", "feeds", "paints", "follows"],
        ["the moon", "a pie", "the fox", "some bread", "my hat"],
        ["today", "again", "at night", "in town", "with care", "by the sea"],
    ]
    return [" ".join(map(rng.choice, parts)) for _ in range(400)]


@pytest.fixture
def upload(tmp_path):
    def make(name, content):
        (tmp_path / name).write_bytes(content)
        return Upload(name, lambda: tmp_path / name)

    return make
