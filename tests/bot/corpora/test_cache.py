import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bot.corpora.cache import Cache, size_of
from bot.corpora.models import ModelChoice, ngram


def test_the_least_recently_used_go_past_the_bound():
    cache, built = Cache(250), []

    def get(key):
        return cache.get(("text", key), lambda: built.append(key) or np.zeros(100, np.uint8))

    for key in "abacab":
        get(key)
    assert built == list("abcb") and cache.used_bytes == 200


def test_concurrent_requests_share_one_build():
    cache, builds, all_asked = Cache(1000), [], threading.Barrier(4)

    def ask(_):
        all_asked.wait()
        return cache.get(("text", "key"), lambda: builds.append(threading.Event().wait(0.05)) or object())

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ask, range(4)))) == len(builds) == 1


def test_a_failed_build_is_not_kept():
    cache = Cache(1000)
    with pytest.raises(ZeroDivisionError):
        cache.get(("text", "key"), lambda: 1 / 0)
    assert cache.get(("text", "key"), lambda: 5) == 5


def test_discarding_spares_other_origins_and_wanted_names():
    cache, keys = Cache(1000), [(origin, name) for origin in "xy" for name in "ab"]
    for key in keys:
        cache.get(key, lambda: np.zeros(100, np.uint8))
    cache.discard("x", lambda name: name == "a")
    assert [cache.peek(key) is not None for key in keys] == [False, True, True, True]
    cache.discard("y")
    assert (cache.origins(), cache.used_bytes) == (["x"], 100)


def test_sizes_count_what_containers_hold():
    assert 1_000_000 < size_of({"texts": ["x" * 1000] * 1000}) < 1_200_000


def test_channels_with_the_same_text_share_a_model(chat, app):
    for channel_id in (10, 11):
        chat.but(channel_id=channel_id).add(["we bake bread"])
    assert ngram(app.corpora.of(10), ModelChoice()) is ngram(app.corpora.of(11), ModelChoice())
