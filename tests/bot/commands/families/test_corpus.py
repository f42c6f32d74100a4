import subprocess
import sys
import threading

import pytest

from bot.corpora import importing
from bot.store import sources
from bot.store.document import Document
from tests.support.chat import said
from tests.support.exports import exported_message, exporter_json
from tests.support.heard import stored, upload

LEARNING = pytest.mark.parametrize("settings_overrides", [{"learn_from_messages": True}])


def rows_in_store(app):
    with app.store.read() as db:
        return db.execute("SELECT count(*) FROM documents").get


def test_adding_appends_and_reports_what_was_read(app, chat, tmp_path):
    reply = chat("corpus add", upload(tmp_path, "a.csv", "Report\nauthor;text\nowl;we bake\nfox;\n"))
    assert reply.data["format"] == "CSV"
    assert reply.data["skipped"] == {"rows above the table": 1, "without text": 1}
    assert "already has that text, as a.csv" in said(chat("corpus add", upload(tmp_path, "b.txt", "we bake")))
    assert chat("corpus add", upload(tmp_path, "a.csv", "we sail")).data["added"] == "a.csv (2)"
    assert stored(app) == ["we bake", "we sail"]
    assert rows_in_store(app) == 2


def test_only_the_terminal_may_name_a_path(app, chat, tmp_path):
    (tmp_path / "my notes.txt").write_text("we bake")
    assert "no corpus called" in chat.refused(f"corpus add {tmp_path}/my notes.txt")
    chat.but(route="terminal")(f"corpus add {tmp_path}/my notes.txt")
    assert stored(app) == ["we bake"]


def test_changes_need_a_moderator(chat):
    for line in ("corpus add python", "corpus remove a", "corpus clear", "corpus export", "listen on"):
        assert "Manage Channels" in chat.member(5).refused(line)


def test_remove_and_clear_delete_the_text(app, chat):
    for name in ("bread.txt", "pies.txt", "boats.txt"):
        chat.add([name], name)
    assert "Did you mean “bread.txt”" in chat.refused("corpus remove braed.txt")
    chat("corpus remove BREAD.txt")
    question = chat.attempt("corpus clear")
    assert stored(app) == ["pies.txt", "boats.txt"]
    chat.press(question, "Remove them")
    assert rows_in_store(app) == 0


def test_a_failure_late_in_a_file_changes_nothing(app, chat, tmp_path):
    chat.add(["before"])
    broken = "[" + '{"text": "we bake"},' * (2 * importing.DOCUMENTS_PER_WRITE + 2000)
    assert "cut short" in chat.refused("corpus add", upload(tmp_path, "a.json", broken))
    assert (stored(app), rows_in_store(app)) == (["before"], 1)


def test_a_killed_import_is_in_no_corpus_and_is_swept_away(app, chat, monkeypatch):
    chat.add(["before"])
    code = """if True:
        import os, pathlib, signal, sys
        from bot.corpora.importing import DOCUMENTS_PER_WRITE, store_source
        from bot.store.database import Store
        from bot.store.document import Document
        def stream():  # The third batch is read once the first is written.
            yield from [Document("half")] * 2 * DOCUMENTS_PER_WRITE
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        store_source(Store(pathlib.Path(sys.argv[1])), 10, "file", "big", stream())
    """
    assert subprocess.run([sys.executable, "-c", code, app.settings.data_dir]).returncode
    assert stored(app) == ["before"]
    assert (rows_in_store(app) - 1) / importing.DOCUMENTS_PER_WRITE in (1, 2)
    monkeypatch.setattr(sources, "ABANDONED_SECONDS", -5)
    importing.sweep(app.store)
    assert (stored(app), rows_in_store(app)) == (["before"], 1)


def test_others_read_and_write_during_an_import(app, chat):
    chat.add(["we bake"])
    answers = []

    def meanwhile():
        answers.append(chat("stats").data["documents"])
        chat.but(channel_id=11).add(["we sail"])

    def stream():
        yield from [Document("bread")] * 2 * importing.DOCUMENTS_PER_WRITE
        other = threading.Thread(target=meanwhile)
        other.start()
        other.join(60)

    importing.attach(app.store, 10, importing.store_source(app.store, 10, "file", "big", stream()))
    assert (answers, stored(app, 11)) == ([1], ["we sail"])
    assert len(stored(app)) == 2 * importing.DOCUMENTS_PER_WRITE + 1


def test_a_long_import_shows_progress(chat, tmp_path):
    from bot.commands.families.corpus.add import add

    context, fractions = chat.context(), []
    context.progress = lambda text, fraction=None: fractions.append(fraction)
    chat("corpus")
    add(context, None, upload(tmp_path, "a.txt", "we bake bread and pies all day long\n" * 30_000), None)
    assert any(0 < fraction < 1 for fraction in fractions)


@pytest.mark.parametrize(
    ("settings_overrides", "setting"),
    [({"max_channel_tokens": 50_000}, "MAX_CHANNEL_TOKENS"), ({"max_server_mb": 1}, "MAX_SERVER_MB")],
)
def test_limits_name_their_setting_and_leave_nothing(app, chat, tmp_path, setting):
    assert setting in chat.refused("corpus add", upload(tmp_path, "a.txt", "we bake bread\n" * 30_000))
    assert rows_in_store(app) == 0


def test_message_content_is_refused_by_default_with_what_works(app, chat, tmp_path):
    export = upload(tmp_path, "a.json", exporter_json([exported_message(0, "we bake")]))
    assert "corpus library" in chat.refused("corpus add", export)
    assert "/corpus add" in chat.refused("corpus add", upload(tmp_path, "a.txt", "hi", from_message=True))
    for line in ("listen on", "listen history"):
        assert "/corpus add" in chat.refused(line)
    assert rows_in_store(app) == 0


@LEARNING
def test_an_export_is_treated_like_heard_chat(app, chat, tmp_path):
    chat.member(8)("privacy optout")
    texts = ["we bake", "!generate", "mail owl@example.org now", "owl@example.org"]
    messages = [exported_message(number, text) for number, text in enumerate(texts)]
    messages += [messages[0], exported_message(9, "opted out", author=8)]
    reply = chat("corpus add", upload(tmp_path, "a.json", exporter_json(messages)))
    assert stored(app) == ["we bake", "mail now"]
    assert sorted(reply.data["skipped"].values()) == [1, 1, 2]
    assert app.corpora.of(10).has_messages


@LEARNING
def test_an_export_comes_back_whole_and_erasable(app, chat, tmp_path):
    chat("corpus add", upload(tmp_path, "../a.json", exporter_json([exported_message(0, "we bake", 8)])))
    chat.add([Document("=two\nlines", None, "Zoë", -86_400, None, "food", "Menu")], "b.txt")
    other = chat.but(channel_id=11)
    reply = chat("corpus export")
    assert reply.private
    other("corpus add", upload(tmp_path, "corpus.zip", reply.files[0].content))
    assert app.corpora.of(11).quote([0, 1]) == app.corpora.of(10).quote([0, 1])
    assert app.corpora.of(11).has_messages


def test_a_share_follows_the_lender_and_is_not_lent_on(app, chat):
    first, second, third = (chat.but(route="terminal", channel_id=-(10**12) - n) for n in range(3))
    first.add(["one"], "a")
    second.add(["own"], "own")
    second(f"corpus use {first.caller.channel_id}")
    third(f"corpus use {second.caller.channel_id}")
    first.add(["two"], "b")
    first("corpus remove a")
    assert stored(app, second.caller.channel_id) == ["own", "two"]
    assert stored(app, third.caller.channel_id) == ["own"]
    assert "another channel's" in second.refused("corpus remove b")
    assert "no file to export" in second.refused("corpus export b")
    second("corpus clear confirm=on")
    assert [stored(app, each.caller.channel_id) for each in (first, second, third)] == [["two"], [], []]


def test_the_shell_cannot_share_into_a_discord_channel(chat):
    assert "only in Discord" in chat.but(route="terminal").refused("corpus use <#11>")
