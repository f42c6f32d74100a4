from contextlib import closing

import pytest

from bot.store import facts
from bot.store.database import Store
from lm.errors import Refusal


def remember(folder, key):
    with closing(Store(folder, key)) as store, store.write() as db:
        facts.remember(db, "name", "quokka parade")


def recall(folder, key):
    with closing(Store(folder, key)) as store, store.read() as db:
        return facts.recall(db, "name")


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_a_plain_store_is_encrypted_on_first_use_with_a_key(tmp_path):
    remember(tmp_path, None)
    assert b"quokka" in on_disk(tmp_path)
    assert recall(tmp_path, "it's a key") == "quokka parade"
    assert b"quokka" not in on_disk(tmp_path)


@pytest.mark.parametrize("key", [None, "wrong"])
def test_a_wrong_or_missing_key_is_refused_and_changes_nothing(tmp_path, key):
    remember(tmp_path, "right")
    before = on_disk(tmp_path)
    with pytest.raises(Refusal, match="CHATTERGRAM_DATA_KEY"):
        Store(tmp_path, key)
    assert on_disk(tmp_path) == before


def test_a_failed_transaction_leaves_nothing(tmp_path):
    with closing(Store(tmp_path)) as store, pytest.raises(ZeroDivisionError), store.write() as db:
        facts.remember(db, "name", "half")
        facts.remember(db, "other", 1 / 0)
    assert recall(tmp_path, None) is None
