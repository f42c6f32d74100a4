import time
from types import SimpleNamespace

import pytest

from bot.commands.app import App
from bot.commands.link import LinkHolder, Page
from bot.corpora import forgetting
from bot.corpora.blends import blended
from bot.corpora.corpora import Corpora
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.editions import (
    CHEAP_CHARACTERS,
    MAX_STALE_SECONDS,
    REFRESH_AFTER_SECONDS,
    SETTLED_SECONDS,
)
from bot.corpora.hearing import Sighting
from bot.corpora.models import ModelChoice
from bot.store import trained
from tests.support.chat import Chat, said
from tests.support.heard import hear, listen, message, stored
from tests.support.waiting import until


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


@pytest.fixture(autouse=True)
def listening(chat):
    listen(chat)


def edited(sighting, text, at):
    return sighting._replace(document=sighting.document._replace(text=text), changed_at=at)


def deleted(sighting):
    return Sighting.deleted(*sighting[:3])


def has_model(app):
    with app.store.read() as db:
        return trained.latest(db, 10, "gru") is not None


def publish(app):
    with app.store.write() as db:
        assert trained.publish(db, 10, "gru", b"weights", app.corpora.of(10).sources)


@pytest.mark.parametrize("one_batch", [True, False])
def test_events_may_come_twice_and_out_of_order(app, chat, one_batch):
    first, second, third = (message(chat, text) for text in ("one", "two", "three"))
    events = [first, first, second, edited(first, "uno", 5), edited(first, "ein", 4), first]
    events += [deleted(third), third]
    for batch in [events] if one_batch else [[event] for event in events]:
        hear(chat, *batch)
    assert app.corpora.of(10).texts() == ["uno", "two"]


def test_nothing_is_learned_elsewhere_or_once_it_is_off(app, chat):
    kept, changed, gone = hear(chat, *(message(chat, text) for text in ("kept", "changed", "gone")))
    hear(chat, message(chat.but(channel_id=11), "elsewhere"))
    assert "keeps 3 messages" in said(chat("listen off"))
    hear(chat, message(chat, "late"), edited(changed, "new", 5), deleted(gone), kept)
    assert (stored(app), stored(app, 11)) == (["kept"], [])


def test_a_heard_message_is_used_at_once_in_a_small_corpus(chat):
    hear(chat, message(chat, "we bake"))
    assert chat("stats").data["tokens"] == 2
    hear(chat, message(chat, "quokka parade today"))
    assert chat("stats").data["tokens"] == 5


def test_a_large_corpus_is_renewed_within_a_minute_and_never_quotes_deleted_text(app, chat):
    now = [0.0]
    corpora = Corpora(app.store, app.corpora.cache, True, lambda: now[0])
    secret, _ = hear(chat, message(chat, "secret"), message(chat, "x" * CHEAP_CHARACTERS))

    def size():
        return corpora.of(10).derived("size", lambda this: sum(map(bool, this.texts())), keep_warm=True)

    assert size() == 2
    hear(chat, deleted(secret))
    assert size() == 2
    assert corpora.of(10).quote([0]) == [None]
    now[0] = REFRESH_AFTER_SECONDS + 1
    until(lambda: size() == 1)
    hear(chat, message(chat, "new"))
    now[0] += MAX_STALE_SECONDS
    assert size() == 2
    corpora.close()


def test_a_deleted_message_leaves_a_trained_model_within_a_day(app, chat):
    first, _ = hear(chat, message(chat, "one"), message(chat, "two"))
    publish(app)
    forgetting.expire(app.corpora, 600, time.time() + 86_400)
    hear(chat, deleted(first))
    forgetting.expire(app.corpora, 600, time.time() + 3600)
    assert has_model(app)
    forgetting.expire(app.corpora, 600, time.time() + 85_000)
    assert not has_model(app)


def test_erasure_withdraws_a_model_that_knows_a_message_deleted_just_before(app, chat):
    mine, _ = hear(chat, message(chat, "mine", author=8), message(chat, "other"))
    publish(app)
    hear(chat, deleted(mine))
    chat.member(8)("privacy erase confirm=on")
    assert not has_model(app)


def test_retention_asks_first_and_then_holds(app, chat):
    hear(chat, message(chat, "old", days_ago=40), message(chat, "new", days_ago=20))
    question = chat.attempt("listen retention 30")
    assert "deletes 1 stored message" in said(question)
    assert len(stored(app)) == 2
    chat.press(question, "Delete them")
    hear(chat, message(chat, "older", days_ago=50)._replace(from_history=True))
    assert stored(app) == ["new"]
    assert "1 message stored. Messages are kept for 30 days" in said(chat("corpus"))
    forgetting.expire(app.corpora, 600, time.time() + 11 * 86_400)
    assert stored(app) == []


@pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True, "max_channel_tokens": 2}])
def test_a_full_corpus_pauses_and_says_so(app, chat):
    hear(chat, message(chat, "more than ten characters"))
    hear(chat, message(chat, "no room"))
    assert len(stored(app)) == 1
    assert "Paused: the corpus is full" in said(chat("corpus"))


def test_removing_the_chat_stops_the_listening(app, chat):
    hear(chat, message(chat, "one"))
    assert "stopped learning" in said(chat("corpus remove chat"))
    hear(chat, message(chat, "two"))
    assert stored(app) == []


def test_messages_are_withheld_once_the_operator_switches_learning_off(app, chat):
    hear(chat, message(chat, "one"))
    publish(app)
    later = App(app.settings.model_copy(update={"learn_from_messages": False}))
    hear(Chat(later), message(chat, "two"))
    forgetting.expire(later.corpora, 600)
    assert later.corpora.of(10).is_starter
    assert "not being used" in said(Chat(later)("corpus"))
    assert (stored(app), has_model(app)) == (["one"], False)
    later.close()


def test_a_deleted_message_leaves_its_own_servers_exports(app, chat):
    sent = message(chat, "regretted")
    for each in (chat, chat.but(server_id=2, channel_id=20)):
        each.add([sent.document, "kept"], kind="export")
    publish(app)
    hear(chat, deleted(sent))
    assert (stored(app), stored(app, 20), has_model(app)) == (["kept"], ["regretted", "kept"], False)


def test_history_can_be_cancelled_and_goes_on_from_there(app, chat):
    earlier = [message(chat, f"line {number}") for number in range(30)][::-1]
    asked = []

    def history(channel_id, before_id):
        asked.append(before_id)
        if len(asked) == 2:
            chat("jobs cancel")
        page = [each for each in earlier if before_id is None or each.message_id < before_id][:10]
        return Page(page, len(page) < 10)

    app.service(LinkHolder).link = SimpleNamespace(history=history)
    waiting = chat.but(route="terminal")
    waiting.refused("listen history")
    assert len(stored(app)) == 20
    assert waiting("listen history").data == {"read": 10, "messages": 30}
    assert len(asked) == len(set(asked))
    assert app.corpora.of(10).texts() == [f"line {number}" for number in range(30)]


def test_a_delete_is_followed_in_a_thread_whose_parent_is_unknown(app, chat):
    (sent,) = hear(chat, message(chat, "in an archived thread")._replace(thread_id=99))
    hear(chat, Sighting.deleted(sent.server_id, 99, sent.message_id))
    assert stored(app) == []


def test_a_busy_bot_keeps_statistics_for_some_minutes_but_not_past_a_removal(app, chat):
    now = [0.0]
    corpora = Corpora(app.store, app.corpora.cache, True, lambda: now[0])
    corpora.is_idle = lambda: False

    def size(corpus):
        return corpus.derived("size", lambda this: len(this.texts()))

    hear(chat, message(chat, "one"))
    assert size(corpora.settled(10, corpora.of(10))) == 1
    hear(chat, message(chat, "two"))
    now[0] = MAX_STALE_SECONDS
    assert (size(corpora.of(10)), size(corpora.settled(10, corpora.of(10)))) == (2, 1)
    now[0] = SETTLED_SECONDS
    assert size(corpora.settled(10, corpora.of(10))) == 2
    chat("corpus clear confirm=on")
    assert corpora.settled(10, corpora.of(10)).is_starter
    corpora.close()


def test_a_new_edition_reads_only_the_messages_that_changed(app, chat, monkeypatch):
    chat.add(["A file comes too.", "With two lines."])
    early, first, second, third = (message(chat, text) for text in ("early", "one", "two secret", "three"))
    hear(chat, first, second, third)
    app.corpora.of(10).encoded()
    hear(chat, deleted(second), edited(first, "uno dos", 5), early, message(chat, "four"))
    with monkeypatch.context() as patch:
        patch.delattr(ChannelCorpus, "texts")
        encoded = app.corpora.of(10).encoded()
    shown = [encoded.text(encoded.document(index)) for index in range(encoded.document_count)]
    assert shown == ["early", "uno dos", "three", "four", "A file comes too.", "With two lines."]
    assert "secret" not in encoded.vocabulary
    assert len(app.corpora.cache.origins()) == 1


def test_a_blend_of_the_chat_alone_is_not_that_of_the_whole_channel(app, chat):
    def blend(names):
        return blended(app.corpora, 10, names, ModelChoice()).fitted.model

    chat.add(["zeppelins float"])
    hear(chat, message(chat, "we bake bread"))
    assert "zeppelins" in blend("here,python").vocabulary
    assert "zeppelins" not in blend("chat,python").vocabulary
    before = app.corpora.cache.used_bytes
    for _ in range(3):
        hear(chat, message(chat, "we bake bread"))
        assert "zeppelins" in blend("here,python").vocabulary
    assert app.corpora.cache.used_bytes < 1.05 * before


def test_an_edition_stays_while_another_channel_holds_it(app, chat):
    hear(chat, message(chat, "one"))
    editions, first = app.corpora.editions, app.corpora.of(10)
    encoded = first.encoded()
    borrowed = editions.fresh(11, first.sources, idle=True)
    hear(chat, message(chat, "two"))
    assert app.corpora.of(10).encoded().document_count == 2
    assert borrowed.encoded() is encoded
    editions.drop(11)
    assert len(app.corpora.cache.origins()) == 1
