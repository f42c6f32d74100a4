import gc
import json
import random
import time
import types
from contextlib import closing

import pytest

from bot.commands.app import App
from bot.commands.families.contest.upkeep import expire_contests
from bot.commands.families.play.upkeep import tidy_games
from bot.commands.jobs import app_jobs
from bot.corpora import forgetting, importing
from bot.store import compaction, privacy, trained
from bot.store.database import Store
from bot.store.document import Document
from tests.support.chat import Chat, said
from tests.support.exports import exported_message, exporter_json
from tests.support.heard import hear, listen, message, stored, upload
from tests.support.waiting import until

WORD = "zanzibarquux"
PHRASE = f"the {WORD} sails at dawn"
AUTHOR = 8
# Between them they fit every kind of model, and none of them names the word.
COMMANDS = [
    "generate seed=1 the",
    "generate order=2 smoothing=witten-bell unit=character seed=1",
    "generate model=mix seed=1",
    "generate model=gru seed=1 the",
    "generate blend=here,python seed=1",
    "reply what sails at dawn",
    "next the",
    "perplexity",
    "compare tokens=1000",
    "arpa export order=2",
    "topics 3",
    "stats",
    "collocations",
    "concordance sails",
    "cfd by=source",
    "corpus",
    "corpus export",
    "play real-or-fake",
]


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


def chatter(count, seed=0):
    chance = random.Random(seed)
    words = [
        "bread",
        "pies",
        "oven",
        "flour",
        "harbour",
        "boat",
        "tide",
        "gull",
        "rope",
        "rye",
        "crust",
        "anchor",
        "mast",
        "salt",
        "yeast",
        "deck",
    ]
    return [f"the {' '.join(chance.choices(words, k=chance.randint(4, 12)))}" for _ in range(count)]


def on_disk(folder, word=WORD):
    return any(word.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def in_memory(app):
    """Whether the word can be reached from the cache or from the corpora being served."""
    waiting, seen = [app.corpora], set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, type | types.ModuleType | types.FunctionType | Store):
            continue
        seen.add(id(value))
        if isinstance(value, str) and WORD in value:
            return True
        waiting += gc.get_referents(value)
    return False


def everything_in(reply):
    return f"{said(reply)} {reply.data} {[file.content for file in reply.files]}"


def has_gru(app):
    with app.store.read() as db:
        return trained.latest(db, 10, "gru") is not None


@pytest.fixture
def planted(chat, tmp_path):
    """The phrase, heard in one server and imported in two."""
    listen(chat)
    hear(chat, *(message(chat, text) for text in chatter(600)))
    hear(chat, *(message(chat, f"{PHRASE} {text}", AUTHOR) for text in chatter(200, 1)))
    others = [exported_message(number, text) for number, text in enumerate(chatter(1500, 2), 1)]
    export = exporter_json([exported_message(0, PHRASE, AUTHOR), *others])
    for each in (chat, chat.but(server_id=2, channel_id=20)):
        each("corpus add", upload(tmp_path, "old.json", export))
    return chat.but(route="terminal")


def test_an_erased_phrase_is_in_no_output_no_model_and_no_byte(app, chat, planted):
    planted("train 0.02")
    planted("contest create practice source=old.json")
    showing = [line for line in COMMANDS if WORD in everything_in(planted(line))]
    assert {"next the", "arpa export order=2", "concordance sails"} <= set(showing)
    assert has_gru(app) and in_memory(app) and on_disk(app.settings.data_dir)

    member = chat.member(AUTHOR)
    assert member.press(member.attempt("privacy erase"), "Erase everything").data["erased"] >= 202

    assert not (has_gru(app) or in_memory(app) or on_disk(app.settings.data_dir))
    assert [line for line in COMMANDS if WORD in everything_in(planted(line))] == []
    assert WORD not in everything_in(planted.attempt("contest data")) + everything_in(
        member("privacy export")
    )
    assert (len(stored(app)), stored(app, 20)) == (2100, chatter(1500, 2))
    assert not on_disk(app.settings.data_dir)


def test_an_erasure_during_training_publishes_nothing(app, chat, planted):
    ticket = app_jobs(app).submit("train", 10, {"minutes": 1}, attended=True)
    until(lambda: ticket.report[1] is not None)
    chat.member(AUTHOR)("privacy erase confirm=on")
    assert "thrown away" in said(app_jobs(app).wait(ticket))
    assert not (has_gru(app) or in_memory(app) or on_disk(app.settings.data_dir))


def test_an_erasure_during_an_import_holds_for_all_of_it(app, chat):
    lines = [Document(PHRASE, AUTHOR), Document("we bake", 7)] * importing.DOCUMENTS_PER_WRITE

    def stream():
        yield from lines
        assert on_disk(app.settings.data_dir)
        chat.member(AUTHOR)("privacy erase confirm=on")
        yield from lines

    chat("corpus")
    importing.attach(app.store, 10, importing.store_source(app.store, 10, "export", "big", stream()))
    assert stored(app) == ["we bake"] * 2 * importing.DOCUMENTS_PER_WRITE
    assert not on_disk(app.settings.data_dir)


def test_a_fresh_copy_of_a_file_never_gets_a_model_from_before_an_erasure(app, chat):
    lines = [Document(PHRASE, AUTHOR), Document("we bake", 7)]
    before = chat.add(lines)
    chat.member(AUTHOR)("privacy optout")
    assert chat.but(channel_id=11).add(lines).digest != before.digest


@pytest.mark.parametrize("quick_bytes", [compaction.QUICK_BYTES, 0])
def test_no_stale_copy_survives_in_pages_that_were_rearranged(app, chat, monkeypatch, quick_bytes):
    """SQLite's secure_delete alone leaves some."""
    monkeypatch.setattr(compaction, "QUICK_BYTES", quick_bytes)
    chance = random.Random(6)
    authors = [chance.randrange(1, 11) for _ in range(8000)]
    chat.add([Document(f"by{author}x {'y' * chance.randrange(500)}", author) for author in authors])
    for author in range(1, 9):
        chat.member(author)("privacy erase confirm=on")
    if not quick_bytes:
        assert any(on_disk(app.settings.data_dir, f"by{author}x") for author in range(1, 9))
        forgetting.wipe(app.store, patient=True)
    assert [on_disk(app.settings.data_dir, f"by{author}x") for author in range(1, 11)] == [False] * 8 + [
        True
    ] * 2


@pytest.mark.parametrize("settings_overrides", [{"data_key": "a key"}])
def test_an_encrypted_store_is_whole_and_encrypted_after_its_rewrite(app, chat):
    chat.add([Document(PHRASE, AUTHOR), Document("we bake", 7)])
    chat.member(AUTHOR)("privacy erase confirm=on")
    chat.add(["we sail"])
    with closing(App(app.settings)) as again, again.store.read() as db:
        assert (db.pragma("integrity_check"), db.pragma("journal_mode")) == ("ok", "wal")
        assert not compaction.is_due(db)
        assert stored(again) == ["we bake", "we sail"]
    assert not on_disk(app.settings.data_dir, "we bake")


def test_a_rewrite_gives_way_to_another_process_that_writes(app, chat, monkeypatch):
    is_due = compaction.is_due
    with closing(App(app.settings)) as other:
        with app.store.write() as db:
            compaction.request(db)
        monkeypatch.setattr(compaction, "is_due", lambda db: Chat(other).add(["just in"]) and is_due(db))
        assert not compaction.compact(app.store)
    assert stored(app) == ["just in"]


def test_privacy_shows_and_exports_only_the_callers_data_in_private(chat, planted):
    member = chat.member(AUTHOR)
    shown, export = member("privacy"), member("privacy export")
    assert shown.private and export.private
    assert shown.data["messages"] == 202
    assert {"Policy", "Contact"} <= {field.name for field in shown.fields}
    messages = json.loads(export.files[0].content)["messages"]
    assert len(messages) == 202
    assert all(WORD in each["text"] for each in messages)
    assert {each["server"] for each in messages} == {"1", "2"}


def test_an_opt_out_holds_for_what_was_written_before_opting_in_again(app, chat):
    listen(chat)
    member = chat.member(AUTHOR)
    member("privacy optout")
    (while_out,) = hear(chat, message(chat, "while out", AUTHOR, days_ago=0.001))
    member("privacy optin")
    hear(chat, while_out._replace(from_history=True), message(chat, "afterwards", AUTHOR, days_ago=-0.001))
    assert stored(app) == ["afterwards"]


def test_a_member_is_imitated_only_while_they_allow_it_in_this_server(chat, planted):
    member, line = chat.member(AUTHOR), f"generate as=<@{AUTHOR}> seed=1"
    member.but(server_id=2, channel_id=20)("privacy imitation on")
    assert "not opted in" in chat.refused(line)
    member("privacy imitation on")
    reply = chat(line)
    assert WORD in reply.data["text"]
    assert "Generated in the style of" in said(reply)
    assert "too little" in chat.but(server_id=2, channel_id=20).refused(line)
    member("privacy optout")
    assert "not opted in" in chat.refused(line)


def test_a_restored_backup_repeats_later_erasures(app, chat, tmp_path):
    with closing(App(app.settings.model_copy(update={"data_dir": tmp_path / "backup"}))) as backup:
        Chat(backup).add([Document(PHRASE, AUTHOR), Document("we bake", 7)])
        Chat(backup).member(7)("privacy imitation on")
        chat.member(AUTHOR)("privacy erase confirm=on")
        chat.member(AUTHOR)("privacy optin")
        with app.store.read() as current, backup.store.write() as restored:
            assert [privacy.carry_over(current, restored) for _ in range(2)] == [1, 0]
            assert privacy.imitable_in(restored, 7) == []
        assert stored(backup) == ["we bake"]


@pytest.mark.parametrize("settings_overrides", [{}])
@pytest.mark.parametrize("ending", ["erasure", "expiry"])
def test_by_default_entries_are_stored_until_they_expire_or_are_erased(app, chat, monkeypatch, ending):
    chat.add(chatter(1500))
    member = chat.member(AUTHOR, route="terminal")
    member.press(chat("play battle"), "Enter a prompt", prompt=PHRASE)
    chat("contest create practice source=notes.txt deadline=7d")
    member(f"contest join {WORD}")
    member("submit order=2")
    assert all(member("privacy").data["other"].values())
    assert member("privacy export").files[0].content.count(WORD.encode()) >= 2
    assert WORD not in app.corpora.of(10).encoded().vocabulary.words
    if ending == "erasure":
        member("privacy erase confirm=on")
        assert not on_disk(app.settings.data_dir)
    else:
        later = time.time() + 400 * 86_400
        monkeypatch.setattr(time, "time", lambda: later)
        tidy_games(app)
        expire_contests(app)
    assert not any(member("privacy").data["other"].values())
